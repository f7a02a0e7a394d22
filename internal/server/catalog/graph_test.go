package catalog

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// references writes each as name>id, with ! after a required one.
func references(v *View, e *Entry) string {
	var all []string
	for _, r := range v.Graph().References(e) {
		text := r.Name + ">"
		if r.Skill != nil {
			text += r.Skill.ID
		}
		if r.Required {
			text += "!"
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func frontmatter(json skill.JSON) func(*skill.Skill) {
	return func(s *skill.Skill) { s.Frontmatter = json }
}

func TestAReferenceLeadsToWhatTheCallerWouldFetch(t *testing.T) {
	l := newLibrary(
		stored("", "main", frontmatter(`{"requires":["shared","secret"]}`),
			withBody("See team:shared, team:secret and the `main` skill.")),
		stored("", "shared"), stored("ada", "shared"), stored("ada", "secret", withBody("../main/SKILL.md")),
	)
	main := must(l.View(as("")).Find("main"))
	same(t, references(l.View(as("bob")), main), "shared>/shared! secret>!")
	same(t, references(l.View(as("ada")), main), "shared>ada/shared! secret>ada/secret!")
	same(t, ids(l.View(as("bob")).Graph().ReferencedBy(main)), "")
	same(t, ids(l.View(as("ada")).Graph().ReferencedBy(main)), "ada/secret")
	same(t, ids(l.View(as("ada")).Graph().ReferencedBy(must(l.View(as("ada")).ByID("/shared")))), "")
}

func TestAWholeNameWinsOverItsPartAfterTheColon(t *testing.T) {
	l := newLibrary(stored("", "main", withBody("Use ce:review.")), stored("", "review"))
	same(t, ids(l.View(as("")).Graph().ReferencedBy(must(l.View(as("")).Find("review")))), "/main")
	l.put(stored("", "ce:review"))
	same(t, references(l.View(as("")), must(l.View(as("")).Find("main"))), "ce:review>/ce:review")
	same(t, ids(l.View(as("")).Graph().ReferencedBy(must(l.View(as("")).Find("review")))), "")
}

func TestASkillThatIsGoneKeepsItsDependents(t *testing.T) {
	l := newLibrary(stored("", "main", withBody("Run ../lib/util.py.")), stored("", "lib"),
		stored("", "old", archived, withBody("../lib/SKILL.md")))
	same(t, ids(l.View(as("")).Graph().Dependents(skill.Location{}, "lib")), "")
	l.edit("/lib", archived)
	v := l.View(as(""))
	same(t, []string{
		ids(v.Graph().Dependents(skill.Location{}, "lib")), ids(v.Graph().ReferencedBy(must(v.ByID("/lib")))),
	}, []string{"/main", "/main"})
	same(t, references(v, must(v.Find("main"))), "lib>!")
}

func TestTheUsersOfAToolComeInPagesAndFollowANewTool(t *testing.T) {
	l := newLibrary(stored("", "b", withBody("new_tool")), stored("", "a", userOnly, withBody("new_tool")),
		stored("", "c", withBody("new_tool")), stored("bob", "d", withBody("new_tool")))
	l.refer(func(r *skill.Definitions) { r.Tools = append(r.Tools, skill.Tool{Name: "new_tool"}) })
	first := must(l.View(as("ada")).Graph().ListUsing(skill.KindTool, "new_tool", 2, ""))
	second := must(l.View(as("ada")).Graph().ListUsing(skill.KindTool, "new_tool", 2, *first.PageInfo().EndCursor))
	same(t, []any{first.TotalCount(), ids(first.Nodes()), ids(second.Nodes()), second.PageInfo().HasNextPage},
		[]any{3, "/a /b", "/c", false})
	same(t, must(l.View(as("")).Graph().ListUsing(skill.KindTool, "unused", 2, "")).TotalCount(), 0)
}

func TestAfterAPurgeTheSnapshotHoldsNoEarlierRevision(t *testing.T) {
	var skills []skill.Skill
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") { // so many that one removal compacts nothing
		skills = append(skills, stored("", name))
	}
	l := newLibrary(skills...)
	leaked := weak.Make(must(l.View(as("")).Find("a")).Skill)
	l.edit("/a", withBody("clean"))
	l.Snapshot = l.Advance(skill.Delta{Purged: true, Skills: []skill.Skill{l.skills["/a"]}})
	runtime.GC()
	if leaked.Value() != nil {
		t.Error("the first revision is still in memory")
	}
	runtime.KeepAlive(l)
}

func TestAReplacedBodyLeavesItsSlabAndItsNeighboursWhole(t *testing.T) {
	var skills []skill.Skill
	for i := range 500 {
		skills = append(skills, stored("", fmt.Sprint("s", i), withBody("leaked")))
	}
	l := newLibrary(skills...)
	old := weak.Make(must(l.View(as("")).Find("s0")).body)
	if !old.Value().inSlab {
		t.Fatal("the body is in no slab")
	}
	l.edit("/s0", withBody("clean"))
	l.Snapshot = l.Advance(skill.Delta{Purged: true, Skills: []skill.Skill{l.skills["/s0"]}})
	runtime.GC()
	same(t, old.Value() == nil, true)
	same(t, must(l.View(as("")).Find("s1")).Body(), "leaked")
}
