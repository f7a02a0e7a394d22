package catalog

import (
	"fmt"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestAUsersSkillGetsTheCommandsOfToolsThatItNamesOrLists(t *testing.T) {
	const text = "First use search_nodes, then search_nodes again.\n"
	l := newLibrary(stored("", "mine", withBody(text), func(s *skill.Skill) {
		s.ToolWhitelist = []string{"create_relationship"}
	}))
	e := must(l.View(as("")).Find("mine"))
	same(t, e.ToolCommands, []skill.ToolCommand{
		{Tool: "create_relationship", Command: "nodespace relationship create"},
		{Tool: "search_nodes", Command: "nodespace query"},
	})
	same(t, []string{e.Body(), e.Instructions(skill.CLI), e.Instructions(skill.Agent)}, []string{text, text, text})
}

func TestArchivedUnknownAndCommandlessToolsAreLeftOut(t *testing.T) {
	l := newLibrary(stored("", "mine", withBody("old_tool, route_clarify, no_such_tool, mcp__other__search_nodes"),
		func(s *skill.Skill) {
			s.ToolWhitelist = []string{"old_tool", "route_clarify", "no_such_tool"}
		}))
	same(t, must(l.View(as("")).Find("mine")).ToolCommands, nil)

	l.refer(func(r *skill.Definitions) { r.Tools[3].Archived = false })
	same(t, must(l.View(as("")).Find("mine")).ToolCommands, []skill.ToolCommand{{Tool: "old_tool", Command: "old"}})
}

func TestARuleIsRenderedOnFetchAndItsCLIFormNamesTools(t *testing.T) {
	e := must(newLibrary(stored("", "mine", withBody("<!-- rule: tidy -->\n"))).View(as("")).Find("mine"))
	same(t, []string{e.Body(), e.Instructions(skill.Agent), e.Instructions(skill.CLI)},
		[]string{"<!-- rule: tidy -->\n", "Call create_relationship.\n", "Preview with delete_node.\n"})
	same(t, e.ToolCommands, []skill.ToolCommand{{Tool: "delete_node", Command: "nodespace node delete"}})
}

func TestASkillDeliversTheSchemasThatExist(t *testing.T) {
	l := newLibrary(stored("", "mine", func(s *skill.Skill) { s.AppliesTo = []string{"missing", "spec"} }))
	same(t, must(l.View(as("")).Find("mine")).Schemas, []skill.EntitySchema{{Name: "spec", Definition: "{}"}})
}

func TestToolUsageCoversMentionsAndWhitelistsOfTheCallersSkills(t *testing.T) {
	usage := newLibrary(
		stored("", "a", withBody("route_clarify")), stored("bob", "b", withBody("route_clarify")),
		stored("", "c", func(s *skill.Skill) { s.ToolWhitelist = []string{"Bash(ls)", "route_clarify"} }),
	).View(as("ada")).Graph().ToolUsage()
	same(t, []string{ids(usage["route_clarify"]), ids(usage["Bash"])}, []string{"/a /c", "/c"})
}

func TestANewToolReachesASkillThatNamesItInAnySection(t *testing.T) {
	l := newLibrary(stored("", "mine", withBody("## When not to use\nTo delete, call drop_table.\n")))
	l.refer(func(d *skill.Definitions) {
		d.Tools = append(d.Tools, skill.Tool{Name: "drop_table", CLICommand: "drop"})
	})
	same(t, must(l.View(as("")).Find("mine")).ToolCommands, []skill.ToolCommand{{Tool: "drop_table", Command: "drop"}})
}

func TestStoredAnalysesGiveTheEntriesThatTheBodiesGive(t *testing.T) {
	l := newLibrary()
	for i, body := range slices.Repeat([]string{
		"Names nothing.", "Use search_nodes.", "## When not to use\nTo call delete_node.", "<!-- rule: tidy -->",
		"<!-- rule: unknown -->", "Use the skill-1 skill.",
	}, 2) {
		l.put(stored("", fmt.Sprint("skill-", i), withBody(body)))
	}
	delta := skill.Delta{Analyses: map[skill.ContentID]skill.Analysis{}}
	for _, s := range l.skills {
		delta.Analyses[s.ContentID] = Analyze(&s.Content)
		s.Body = ""
		delta.Skills = append(delta.Skills, s)
	}
	loaded := l.Advance(delta)
	same(t, sights(loaded), sights(l.Snapshot))
	for e := range l.View(as("")).Skills() {
		same(t, must(loaded.View(as("")).ByID(e.ID)).Size(), e.Size())
	}
}
