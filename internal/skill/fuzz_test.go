package skill

import (
	"slices"
	"testing"
)

// Whatever a skill says, its references are bounded and lead elsewhere, and its paths lie in order in its text.
func FuzzReferences(f *testing.F) {
	f.Add("Use the `review` skill, superpowers:brainstorming and ../other/a.md.\n<!-- rule: r -->", `{"requires":["a",{"b":1}]}`)
	f.Add(`Run "${CLAUDE_PLUGIN_ROOT:-.}"/x.sh in {baseDir}/../.. now.`,
		`{"metadata":{"depends_on":"a, b>=1","related_skills":[1]}}`)
	f.Fuzz(func(t *testing.T, body, frontmatter string) {
		c := &Content{Name: "own", Body: body, Frontmatter: JSON(frontmatter)}
		references := c.SkillReferences(nil)
		isOwn := func(r Reference) bool { return Slug(r.Name) == "own" || Slug(r.Name) == "" }
		if len(references) > MaxReferences || slices.ContainsFunc(references, isOwn) {
			t.Fatalf("its references are %v", references)
		}
		c.Declared()
		end := 0
		for m := range Paths(body) {
			if !slices.IsSorted([]int{end, m.Start, m.Middle, m.End, len(body)}) {
				t.Fatalf("after %d comes %+v", end, m)
			}
			end = m.End
		}
		c.Flatten(body, "dir")
		if filled := (Folder{Dir: "/d", PluginRoot: "/p"}).Fill(body); (filled != body) != HasPlaceholders(body) {
			t.Fatalf("it is filled as %q", filled)
		}
		if ref := ParseRef(body).Canonical(); ParseRef(ref.String()).Canonical() != ref && ref.Name != "" {
			t.Fatalf("%+v does not read back", ref)
		}
	})
}
