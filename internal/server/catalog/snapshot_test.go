package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestVersionAndDigestChangeExactlyWhenTheyShould(t *testing.T) {
	type write = func(*library)
	edit := func(edit func(*skill.Skill)) write { return func(l *library) { l.edit("/main", edit) } }
	put := func(s skill.Skill) write { return func(l *library) { l.put(s) } }
	refer := func(edit func(*skill.Definitions)) write { return func(l *library) { l.refer(edit) } }
	file := func(f skill.File) write { return edit(func(s *skill.Skill) { s.Files = []skill.File{f} }) }
	type changes struct{ Version, Digest bool }
	for want, writes := range map[changes]map[string]write{
		{true, true}: {
			"added": put(stored("", "new")), "own private added": put(stored("ada", "new")),
			"user-only added": put(stored("", "new", userOnly)),
			"archived":        edit(archived), "deleted": edit(func(s *skill.Skill) {
				s.State = skill.StateDeleted
			}), "unarchived": put(stored("", "retired")),
			"shadow lifted": put(stored("ada", "shared", archived)),
			"name":          edit(func(s *skill.Skill) { s.Name = "Main" }),
			"description":   edit(func(s *skill.Skill) { s.Description = "x" }),
			"not_for":       edit(func(s *skill.Skill) { s.NotFor = "x" }),
			"body":          edit(func(s *skill.Skill) { s.Body += " " }),
			"whitelist":     edit(func(s *skill.Skill) { s.ToolWhitelist = []string{"x"} }),
			"applies_to":    edit(func(s *skill.Skill) { s.AppliesTo = []string{"spec", "x"} }),
			"user_facing":   edit(func(s *skill.Skill) { s.UserFacing = true }),
			"user_only":     edit(func(s *skill.Skill) { s.UserOnly = true }),
			"slash":         edit(func(s *skill.Skill) { s.Slash = "x" }),
			"frontmatter":   edit(func(s *skill.Skill) { s.Frontmatter = `{"a":1}` }),
			"file path":     file(skill.File{Path: "b", Digest: "1"}),
			"file bytes":    file(skill.File{Path: "a", Digest: "2"}),
			"file run bit":  file(skill.File{Path: "a", Digest: "1", Executable: true}),
			"rule text":     refer(func(r *skill.Definitions) { r.Rules[0].Agent = "x" }),
			"rule deleted":  refer(func(r *skill.Definitions) { r.Rules = r.Rules[1:] }),
		},
		{false, true}: {
			"command":        refer(func(r *skill.Definitions) { r.Tools[0].CLICommand = "x" }),
			"tool archived":  refer(func(r *skill.Definitions) { r.Tools[0].Archived = true }),
			"rule's tool":    refer(func(r *skill.Definitions) { r.Tools[2].CLICommand = "x" }),
			"schema":         refer(func(r *skill.Definitions) { r.Schemas[0].Description = "x" }),
			"schema deleted": refer(func(r *skill.Definitions) { r.Schemas = nil }),
		},
		{false, false}: {
			"restart":            func(l *library) { l.Snapshot = l.restarted() },
			"same content":       edit(func(s *skill.Skill) { s.Number, s.Author = 9, "bob" }),
			"edited and undone":  func(l *library) { s := l.skills["/main"]; l.edit("/main", withBody("x")); l.put(s) },
			"other's private":    put(stored("bob", "main")),
			"shadowed edited":    put(stored("", "shared", withBody("x"))),
			"archived edited":    put(stored("", "retired", archived, withBody("x"))),
			"tool's description": refer(func(r *skill.Definitions) { r.Tools[0].Description = "x" }),
			"unused tool":        refer(func(r *skill.Definitions) { r.Tools[1].CLICommand = "x" }),
			"unused rule":        refer(func(r *skill.Definitions) { r.Rules[1].CLI = "y" }),
			"unused schema":      refer(func(r *skill.Definitions) { r.Schemas[1].Description = "x" }),
		},
	} {
		for name, write := range writes {
			l := newLibrary(stored("", "retired", archived), stored("", "shared"), stored("ada", "shared"),
				stored("", "main", withBody("search_nodes\n<!-- rule: tidy -->\n"), func(s *skill.Skill) {
					s.AppliesTo, s.Files = []string{"spec"}, []skill.File{{Path: "a", Digest: "1"}}
				}))
			before := l.View(as("ada"))
			write(l)
			after := l.View(as("ada"))
			if got := (changes{
				after.Version() != before.Version(), after.ContentDigest() != before.ContentDigest(),
			}); got != want {
				t.Errorf("%s: changed %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestSinceNamesWhatTheCallerSeesChange(t *testing.T) {
	l := newLibrary(stored("", "edited"), stored("", "gone"), stored("", "old"), stored("", "shadowed"),
		stored("", "tooled", withBody("search_nodes")))
	before := l.View(as("ada"))
	l.put(stored("", "edited", withBody("x")), stored("", "gone", archived), stored("ada", "shadowed"),
		stored("bob", "secret"))
	l.edit("/old", func(s *skill.Skill) { s.Name = "Old" })
	l.refer(func(r *skill.Definitions) { r.Tools[0].CLICommand = "x" })
	after := l.View(as("ada"))

	want := &ListChange{
		Version: after.Version(), ContentDigest: after.ContentDigest(),
		Added: []string{"Old"}, Changed: []string{"edited", "shadowed"}, Removed: []string{"gone", "old"},
	}
	same(t, after.Since(before.Stack, false), want)
	want.Changed = append(want.Changed, "tooled")
	same(t, after.Since(before.Stack, true), want)
}

// A sight is everything that one user can learn of a snapshot.
type sight struct {
	Version, Digest string
	Live, Archived  []string
	Counts          []int
	Fetched, Graph  []string
	Matches         []string
	Confidences     []float64
	Menu            []SlashCommand
}

var (
	users = []string{"", "ada", "bob"}
	words = []string{
		"deploy", "invoice", "kernel", "garden", "violin", "search_nodes", "old_tool", "../kernel/SKILL.md",
		"team:deploy", "\n<!-- rule: tidy -->\n",
	}
)

func sights(s *Snapshot) (all []sight) {
	for _, user := range users {
		v := s.View(as(user))
		seen := sight{
			Version: v.Version(), Digest: v.ContentDigest(), Menu: must(v.Chat().SlashCommands(nil)),
			Live:     pages(v, ListOptions{First: 2, IncludeUserOnly: true}),
			Archived: pages(v, ListOptions{First: 2, Archived: true}),
			Counts:   []int{v.Len(), must(v.List(ListOptions{})).TotalCount()},
		}
		for e := range v.Skills() {
			seen.Fetched = append(seen.Fetched,
				fmt.Sprint(e.ID, e.Digest(), e.Instructions(skill.CLI), e.ToolCommands, e.Schemas))
			seen.Graph = append(seen.Graph, references(v, e), ids(v.Graph().ReferencedBy(e)),
				fmt.Sprint(v.Definitions().ToolsOf(e)))
		}
		seen.Graph = append(seen.Graph, ids(v.Graph().Using(skill.KindTool, "old_tool")),
			ids(v.Graph().Using(skill.KindRule, "tidy")), ids(v.Graph().Using(skill.KindSchema, "spec")))
		for _, task := range []string{"deploy the kernel", "violin invoice garden"} {
			for _, m := range v.Ranking().Match(MatchOptions{Task: task, First: 10, MinConfidence: new(0.0)}) {
				seen.Matches, seen.Confidences = append(seen.Matches, m.Item.ID), append(seen.Confidences, m.Confidence)
			}
		}
		all = append(all, seen)
	}
	return all
}

// drawWrite returns skills to store together.
// Like the registry, it gives no two live skills of a layer one slug or token.
func drawWrite(t *rapid.T, l *library) (written []skill.Skill) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 1, 4), func(w []string) string {
		return strings.Join(w, " ")
	})
	sometimes := rapid.SampledFrom([]bool{false, false, false, true})
	for _, slot := range rapid.SliceOfNDistinct(rapid.IntRange(0, 11), 1, 4, rapid.ID).Draw(t, "slots") {
		s := stored(users[max(0, slot%4-1)],
			rapid.SampledFrom([]string{"deploy", "Deploy", "invoice", "kernel", "garden"}).Draw(t, "name"))
		s.ID, s.Description, s.Body = fmt.Sprint(slot), text.Draw(t, "description"), text.Draw(t, "body")
		s.UserFacing, s.Slash = rapid.Bool().Draw(t, "userFacing"),
			rapid.SampledFrom([]string{"", "go", "kernel"}).Draw(t, "slash")
		s.UserOnly, s.State = sometimes.Draw(t, "userOnly"), skill.StateLive
		if sometimes.Draw(t, "retired") {
			s.State = rapid.SampledFrom([]skill.State{
				skill.StateArchived, skill.StatePruned, skill.StateDeleted,
			}).Draw(t, "state")
		}
		if sometimes.Draw(t, "linked") {
			s.NotFor, s.AppliesTo, s.ToolWhitelist = "violin", []string{"spec"}, []string{"delete_node(x)"}
		}
		for _, other := range l.skills {
			if other.ID != s.ID && other.Owner == s.Owner && other.Live() &&
				(other.Slug() == s.Slug() || s.Command() != "" && other.Command() == s.Command()) {
				s.State = skill.StateArchived
			}
		}
		l.skills[s.ID], written = s, append(written, s)
	}
	return written
}

func TestASnapshotAdvancedEditByEditEqualsOneBuiltFromScratch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := newLibrary()
		for range rapid.IntRange(1, 20).Draw(t, "writes") {
			earlier, earlierSights := l.Snapshot, sights(l.Snapshot)
			if rapid.IntRange(0, 3).Draw(t, "kind") < 3 {
				l.put(drawWrite(t, l)...)
			} else {
				l.refer(func(r *skill.Definitions) {
					tool := &r.Tools[rapid.IntRange(0, len(r.Tools)-1).Draw(t, "tool")]
					tool.Archived = !tool.Archived
					if len(r.Tools) == 5 {
						r.Tools = append(r.Tools, skill.Tool{
							Name: rapid.SampledFrom([]string{"team:deploy", "violin", "SKILL.md"}).Draw(t,
								"new tool"),
							CLICommand: "new",
						})
					}
					r.Rules[0].CLI = rapid.SampledFrom(words).Draw(t, "rule")
					r.Rules[0].ID = rapid.SampledFrom([]string{"tidy", "renamed"}).Draw(t, "rule id")
					r.Schemas[0].Name = rapid.SampledFrom([]string{"spec", "renamed"}).Draw(t, "schema")
				})
			}
			if diff := cmp.Diff(sights(l.restarted()), sights(l.Snapshot), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
				t.Fatalf("(-from scratch +advanced)\n%s", diff)
			}
			if diff := cmp.Diff(earlierSights, sights(earlier)); diff != "" {
				t.Fatalf("advancing changed the earlier snapshot:\n%s", diff)
			}
			for _, user := range users {
				before, after := earlier.View(as(user)), l.View(as(user))
				change := after.Since(before.Stack, false)
				if named := slices.Concat(change.Added, change.Changed,
					change.Removed); (named == nil) != (before.Version() == after.Version()) {
					t.Fatalf("for %q the version and the change %+v disagree", user, change)
				}
			}
		}
	})
}
