package catalog

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// listed maps the name of each skill that a model sees to its digest.
func listed(v *View) map[string]string {
	digests := map[string]string{}
	for e := range v.Skills() {
		if !e.UserOnly {
			digests[e.Name] = e.Digest()
		}
	}
	return digests
}

func TestReplayingTheLogNamesEveryChangeToTheList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLibrary()
		l.put(drawWrite(t, l)...)
		before := listed(l.View(as("ada")))
		var log []skill.Change
		for range rapid.IntRange(1, 5).Draw(t, "writes") {
			earlier := maps.Clone(l.skills)
			written := drawWrite(t, l)
			for _, s := range written {
				if was := earlier[s.ID]; s.Owner != "bob" {
					log = append(log, skill.Change{
						Kind: skill.KindSkill, Key: s.ID, Location: s.Location, Was: was.Listing(),
					})
				}
			}
			l.put(written...)
		}
		if rapid.Bool().Draw(t, "tool") {
			l.refer(func(d *skill.Definitions) { d.Tools[0].CLICommand = "new" })
			log = append(log, skill.Change{Kind: skill.KindTool, Key: "search_nodes"})
		}
		after, change := listed(l.View(as("ada"))), l.View(as("ada")).Replay(log)
		if !slices.Equal(change.Added, newKeys(after, before)) ||
			!slices.Equal(change.Removed, newKeys(before, after)) {
			t.Fatalf("from %v to %v is not %+v", before, after, change)
		}
		for name, digest := range after {
			if old, ok := before[name]; ok && old != digest && !slices.Contains(change.Changed, name) {
				t.Fatalf("%s changed, and is not in %+v", name, change)
			}
		}
	})
}

func newKeys(now, old map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool { return old[name] != "" })
}

func TestReplayIsSilentAboutAShadowedSkill(t *testing.T) {
	l := newLibrary(stored("", "a"), stored("ada", "a"))
	log := []skill.Change{{Kind: skill.KindSkill, Key: "/a", Was: skill.Listing{Name: "a"}}}
	same(t, l.View(as("ada")).Replay(log).Changed, nil)
	same(t, l.View(as("")).Replay(log).Changed, []string{"a"})
}
