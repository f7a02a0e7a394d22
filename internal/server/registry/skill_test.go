package registry

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestAWriteIsSeenByTheNextReadAndSurvivesARestart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := local(t, location)
		earlier := must(s.Renew())
		content := skill.Content{
			Name: "写 Spec", Description: "d", NotFor: "n", Body: "b\r\n", ToolWhitelist: []string{"z", "a"},
			AppliesTo:  []string{"spec"},
			UserFacing: true, UserOnly: true, Slash: "go", Frontmatter: `{"nul":"\u0000","v":1.10}`,
		}
		saved := must(s.create(t.Context(), Target{}, content))
		for _, view := range []*catalog.View{s.View(), local(t, location).View()} {
			same(t, must(view.Find("写-spec")).Content(), &content)
			same(t, must(view.Find("写-spec")).Skill, saved.Skill.Skill)
			same(t, view.Version(), saved.Version)
		}
		same(t, earlier.View().Len(), 0)
	})
}

func TestAWriteThatChangesNothingLeavesNoTrace(t *testing.T) {
	s, ctx := local(t, storetest.SQLite(t)), t.Context()
	id := create(t, s, skill.Commons, sample("a", "1\n"))
	rule, command := &skill.Rule{ID: "r", CLI: "x"}, func(tool *skill.Tool) { tool.CLICommand = "run" }
	same(t, s.Definitions().PutRule(ctx, rule), nil)
	must(s.define(ctx, PutTool("t", command)))
	position := s.Position()

	must(s.update(ctx, id, nil, func(c *skill.Content) { c.Name = " a " }))
	must(s.edit(ctx, id, nil, "---\r\ndescription: About a.\r\n---\r\n1"))
	must(s.do(ctx, skill.Unarchived, id))
	must(s.restore(ctx, id, 1, nil))
	must(s.define(ctx, PutTool("t", command)))
	same(t, s.Definitions().PutRule(ctx, rule), nil)
	same(t, s.Position(), position)
}

func TestALayersLiveSkillsShareNoSlugOrToken(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		ctx := t.Context()
		command := func(name string) skill.Content {
			return skill.Content{Name: name, Description: "d", UserFacing: true, Slash: "Go"}
		}
		first := create(t, s, skill.Commons, command("Web Research"))
		other := create(t, s, skill.Commons, sample("other", ""))
		refused(t, failure(s.create(ctx, Target{}, sample("web_research", ""))), skill.Conflict, `"Web Research"`,
			`"web_research"`)
		refused(t, failure(s.create(ctx, Target{}, command("second"))), skill.Conflict, "/go", `"Web Research"`)
		refused(t, failure(s.update(ctx, other, nil, func(c *skill.Content) { c.Name = "web-research" })),
			skill.Conflict)
		create(t, s, skill.Private, command("Web Research"))

		must(s.do(ctx, skill.Archived, first))
		second := create(t, s, skill.Commons, command("web-research"))
		refused(t, failure(s.do(ctx, skill.Unarchived, first)), skill.Conflict)
		must(s.remove(ctx, second, nil))
		same(t, must(s.do(ctx, skill.Unarchived, first)).Skill.Live(), true)
		refused(t, failure(s.do(ctx, skill.Unarchived, second)), skill.NotFound)
	})
}

func TestAStaleRevisionIsAConflictAndChangesNothing(t *testing.T) {
	s, ctx, stale := local(t, storetest.SQLite(t)), t.Context(), new(1)
	id := create(t, s, skill.Commons, sample("a", "1"))
	must(s.update(ctx, id, stale, withBody("2")))
	for _, err := range []error{
		failure(s.update(ctx, id, stale, withBody("3"))), failure(s.edit(ctx, id, stale, "3")),
		failure(s.remove(ctx, id, stale)), failure(s.restore(ctx, id, 1, stale)),
	} {
		refused(t, err, skill.Conflict, "revision 2", "local")
	}
	same(t, listing(s), map[string]string{"a": "2"})
}

func TestEditingTheTextKeepsTheFilesAndRefusesWithALine(t *testing.T) {
	s, ctx := local(t, storetest.SQLite(t)), t.Context()
	b := bundle("a", "1", "run.sh", "ls")
	importAll(t, s, ImportOptions{}, b)
	refused(t, failure(s.edit(ctx, idOf(s, "a"), nil, "---\nname: b\nuser_only: maybe\n---\n")), skill.Invalid,
		"line 3")
	saved := must(s.edit(ctx, idOf(s, "a"), nil, "---\nname: b\ndescription: New.\n---\n2\n"))
	same(t, saved.Skill.Content(), &skill.Content{Name: "b", Description: "New.", Body: "2\n", Files: b.Files})
}

func TestPromotingSharesASkillWholeAndArchivesThePrivateCopy(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r, ctx := start(t, location, Options{}), t.Context()
		ada, bob := signIn(t, r, "ada", skill.Editor), signIn(t, r, "bob", skill.Editor)
		b := bundle("a", "mine", "run.sh", "ls")
		b.UserFacing, b.Slash = true, "go"
		importAll(t, ada, ImportOptions{Target: Target{Private: true}}, b)
		private := idOf(ada, "a")

		shared := must(ada.Promote(ctx, private, Promotion{})).Skill
		same(t, shared.Content(), &b.Content)
		same(t, must(ada.View().ByID(private)).Archived(), true)
		must(bob.update(ctx, shared.ID, nil, withBody("bob's")))
		same(t, listing(ada), map[string]string{"a": "bob's"})
		same(t, string(must(bob.File(ctx, must(bob.View().Find("a")), "run.sh")).Data), "ls")
		same(t, actions(t, bob, "a"), "PROMOTED UPDATED")
		refused(t, failure(ada.Promote(ctx, private, Promotion{})), skill.Invalid)
		refused(t, failure(ada.Promote(ctx, shared.ID, Promotion{})), skill.Invalid)

		must(bob.remove(ctx, shared.ID, nil))
		same(t, actions(t, must(ada.Renew()), "a"), "PROMOTED UPDATED DELETED")
	})
}

func TestPromotingOverADifferentSkillNeedsForce(t *testing.T) {
	s, ctx := local(t, storetest.SQLite(t)), t.Context()
	shared := create(t, s, skill.Commons, sample("a", "team's"))
	must(s.Promote(ctx, create(t, s, skill.Private, sample("a", "team's")), Promotion{}))

	private := create(t, s, skill.Private, sample("a", "mine"))
	refused(t, failure(s.Promote(ctx, private, Promotion{})), skill.Conflict, "forcing")
	same(t, idOf(s, "a"), private)
	must(s.Promote(ctx, private, Promotion{Force: true}))
	same(t, []string{idOf(s, "a"), listing(s)["a"], actions(t, s, "a")}, []string{shared, "mine", "CREATED PROMOTED"})
}

func TestSomeoneElsesPrivateSkillIsAsIfItDidNotExist(t *testing.T) {
	r, ctx := start(t, storetest.SQLite(t), Options{}), t.Context()
	ada := signIn(t, r, "ada", skill.Reader)
	importAll(t, ada, ImportOptions{Target: Target{Private: true}}, bundle("secret", "", "f", "x"))
	id, admin := idOf(ada, "secret"), signIn(t, r, "root", skill.Admin)
	for _, err := range []error{
		failure(admin.update(ctx, id, nil, withBody("x"))), failure(admin.remove(ctx, id, nil)),
		failure(admin.Promote(ctx, id, Promotion{Force: true})),
		failure(admin.restore(ctx, id, 1, nil)), failure(admin.do(ctx, skill.Reset, id)),
		failure(admin.Fetch(ctx, id, new(1))), failure(admin.FetchByID(ctx, id, new(1))),
		failure(admin.History(ctx, id, 1, 0)), failure(admin.History(ctx, "secret", 1, 0)),
		failure(admin.Diff(ctx, id, nil, nil)),
	} {
		refused(t, err, skill.NotFound)
	}
	var logged []string
	for _, change := range must(admin.Changes(ctx, 10, 0)) {
		logged = append(logged, change.Name)
	}
	same(t, logged, []string{"root", "ada"})
}

func TestAChangeToAToolRuleOrSchemaReachesTheSkillsThatUseIt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		ctx, content := t.Context(), sample("a", "<!-- rule: r -->")
		content.AppliesTo = []string{"spec"}
		create(t, s, skill.Commons, content)
		fetched := func() []any {
			e := must(s.View().Find("a"))
			return []any{e.Instructions(skill.CLI), len(e.ToolCommands), len(e.Schemas)}
		}
		same(t, s.Definitions().PutRule(ctx, &skill.Rule{ID: "r", CLI: "Use `tidy`."}), nil)
		same(t, failure(s.define(ctx, PutSchema(skill.EntitySchema{Name: "spec", Definition: "{}"}))), nil)
		must(s.define(ctx, PutTool("tidy", func(tool *skill.Tool) { tool.CLICommand = "make tidy" })))
		same(t, fetched(), []any{"Use `tidy`.", 1, 1})

		must(s.define(ctx, ArchiveTool("tidy")))
		must(s.define(ctx, DeleteSchema("spec")))
		same(t, fetched(), []any{"Use `tidy`.", 0, 0})
		must(s.define(ctx, PutTool("tidy", func(*skill.Tool) {})))
		same(t, fetched(), []any{"Use `tidy`.", 1, 0})
		must(s.Definitions().DeleteRule(ctx, "r"))
		same(t, fetched(), []any{content.Body, 0, 0})

		refused(t, failure(s.Definitions().DeleteRule(ctx, "r")), skill.NotFound)
		refused(t, failure(s.define(ctx, ArchiveTool("a\x00"))), skill.Invalid)
	})
}
