package tests

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// createRequiring adds a skill that requires another, and returns its id.
func createRequiring(c rig.Caller, collection, name, required string) string {
	c.Must(`mutation($in: String!, $skill: ImportSkillInput!) {
		importSkills(collection: $in, skills: [$skill]) { version } }`, rig.Vars{"in": collection, "skill": rig.Vars{
		"name": name, "description": "d", "body": "", "frontmatter": rig.Vars{"requires": []string{required}},
	}})
	return c.Must(`query($ref: String!) { findSkill(ref: $ref) { id } }`,
		rig.Vars{"ref": collection + ":" + name}).At("data.findSkill.id")
}

// inRepository returns the user in a new clone of a remote, whose folder has a name.
func (u *installUser) inRepository(name, remote string) *installUser {
	dir := filepath.Join(u.TempDir(), name)
	u.write(filepath.Join(dir, ".git", "config"), "[remote \"origin\"]\n\turl = "+remote+"\n")
	u.write(filepath.Join(dir, "skillgraph.yaml"), "")
	return u.in(dir)
}

func oneSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// reliedOn has a skill that one skill requires and one mentions, and that three projects name, pin and use.
func reliedOn(t *testing.T, c rig.Caller) (u *installUser, id string) {
	id = c.Create("deploy", "Ship a build.", "Ship.")
	createRequiring(c, "commons", "release", "deploy")
	c.Create("guide", "d", "Then use the `deploy` skill.")
	u = installLogin(t, c)
	u.inRepository("namer", "https://git.example/namer").must("use", "deploy")
	u.inRepository("pinner", "https://git.example/pinner").must("pin", "deploy")
	u.inRepository("taker", "https://git.example/taker").must("get", "deploy")
	u.inRepository("bystander", "https://git.example/bystander").must("pin", "guide")
	return u, id
}

func TestAnImpactHasTheSkillsAndProjectsThatRelyOnASkillInAnyState(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		u, id := reliedOn(t, s.Caller)
		for _, step := range []struct{ retired, mutation string }{
			{"", ""}, {"archived", "archiveSkill"}, {"deleted", "deleteSkill"}, {"purged", "purgeSkill"},
		} {
			if step.mutation != "" {
				s.Must(`mutation($id: ID!) { `+step.mutation+`(id: $id) { version } }`, rig.Vars{"id": id})
			}
			expect(t, s.Must(`{ skillImpact(skill: "deploy") { skillId retired people requiredBy { name }
				mentionedBy { name } projects { nodes { project named pinned taken } } } }`, nil),
				"data.skillImpact.skillId", id, "data.skillImpact.retired", step.retired,
				"data.skillImpact.people", "1", "data.skillImpact.requiredBy", `[{"name":"release"}]`,
				"data.skillImpact.mentionedBy", `[{"name":"guide"}]`,
				"data.skillImpact.projects.nodes", `[{"named":true,"pinned":0,"project":"namer","taken":0},`+
					`{"named":false,"pinned":1,"project":"pinner","taken":0},`+
					`{"named":false,"pinned":0,"project":"taker","taken":1}]`)
			assertContains(t, oneSpaced(u.must("usage", "deploy")), step.retired, "1 fetched", "taker 0 1 0")
			assertContains(t, s.Get("/usage?skill=deploy").Body, step.retired, "<b>pinner</b>", "Required by")
		}
	})
}

func TestArchiveMoveAndDeleteSayWhatReliesOnASkillBeforeTheyAct(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	u, id := reliedOn(t, s.Caller)
	u.must("collection", "create", "ops")
	said := []string{
		"required by 1 skill: release", "mentioned by 1 skill: guide", "namer: named", "pinner: pinned at revision 1",
		"taker: used once",
	}
	version := s.Version()
	assertContains(t, u.exits(1, "delete", "deploy"), append(said, "nothing was deleted")...)
	agent := mcpOverHTTP(t, s.Caller)
	for _, tool := range []string{"archive_skill", "delete_skill"} {
		assertContains(t, agent.call(tool, rig.Vars{"name": "deploy", "preview": true}),
			"Required by: release", "Mentioned by: guide", "pinner (pinned at revision 1)")
	}
	for _, verb := range []string{"archive", "move"} {
		page := postForm(s.Caller, "/skills/"+id+"/"+verb, url.Values{"collection": {"ops"}})
		assertContains(t, page, ">release</a>", ">guide</a>", "<b>namer</b>", `id="confirm"`)
		assertLacks(t, page, "bystander")
	}
	installSame(t, s.Version(), version)

	for _, command := range [][]string{{"move", id, "ops"}, {"move", id, "commons"}, {"archive", id}} {
		script := u.run("", command...) // it has no terminal, and is not asked
		installSame(t, script.code, 0)
		assertContains(t, script.err, said[2:]...)
		installSame(t, strings.Count(script.out, "\n"), 1)
	}
	assertContains(t, u.must("delete", id, "--yes"), said...)
	assertContains(t, u.exits(1, "delete", "release"), "No skill refers to it, and no project is known to use it.")
}

func TestUsageShowsWhoHasYetToMoveUntilTheyHave(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		u, id := reliedOn(t, s.Caller)
		assertLacks(t, u.must("usage"), "Yet to move")
		u.must("archive", "deploy")
		late := u.inRepository("late", "https://git.example/late")
		late.must("get", id)
		namer := u.inRepository("namer", "git@git.example:namer.git")
		namer.write(filepath.Join(namer.project, "skillgraph.yaml"), "skills: [deploy]\n")
		namer.must("get", "guide") // a view leaves the archived skill out, and the project still names it

		for _, report := range []string{u.must("usage"), u.must("usage", "deploy")} {
			_, behind, _ := strings.Cut(oneSpaced(report), "Yet to move:")
			assertContains(t, behind, "late deploy (archived) used once", "namer deploy (archived) named",
				"pinner deploy (archived) pinned at revision 1")
			assertLacks(t, behind, "taker", "bystander")
		}
		assertContains(t, mcpOverHTTP(t, s.Caller).call("get_skill_usage", rig.Vars{"name": "deploy"}),
			"namer: deploy (archived) is named")
		namer.must("unuse", "deploy")
		u.must("delete", "deploy", "--yes")
		expect(t, s.Must(`{ usage { yetToMove { nodes { project retired } } } }`, nil),
			"data.usage.yetToMove.nodes", `[{"project":"pinner","retired":"deleted"}]`)
	})
}

func TestAnImpactHidesWhatItsReaderMayNotKnowOf(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ann, eve := s.User("ann", skill.Editor), s.User("eve", skill.Reader)
	ann.Must(`mutation { createCollection(name: "sec", input: {visibility: MEMBERS}) { name } }`, nil)
	ann.Create("deploy", "d", "")
	createRequiring(ann, "sec", "merger", "deploy")
	u := installLogin(t, ann).inRepository("takeover", "https://git.example/takeover")
	u.must("use", "sec")
	u.must("pin", "deploy", "merger")
	u.must("delete", "merger", "--yes")
	createRequiring(ann, "sec", "layoffs", "deploy")

	const report = `{ skillImpact(skill: "deploy") { requiredBy { name } projects { nodes { project pinned } } }
		usage { yetToMove { totalCount nodes { project skillName } } } }`
	assertContains(t, ann.Must(report, nil).Body, "takeover", "sec:merger", "layoffs")
	expect(t, eve.Must(report, nil), "data.skillImpact.requiredBy", "[]", "data.usage.yetToMove.totalCount", "0",
		"data.skillImpact.projects.nodes", `[{"pinned":1,"project":"(other)"}]`)
	expectCode(t, eve.Ask(`{ usage(skill: "sec:merger") { since } }`, nil), "NOT_FOUND")
}

func TestRepositoriesWithOneNameKeepTheirOwnPinsAndClonesShareTheirs(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id := s.Create("deploy", "d", "One.")
	u := installLogin(t, s.Caller)
	s.Must(`mutation($id: ID!) { recordUse(use: {agent: "pi", project: "api"}, notePins: true,
		events: [{kind: FETCHED, skill: "deploy"}], scope: {pins: [{skill: $id, revision: 1}]}) }`, rig.Vars{"id": id})
	const report = `{ usage(skill: "deploy") { stalePins { project } projects { key fetched } } }`
	s.Must(report, nil)
	payments := u.inRepository("api", "https://ann:secret@git.example/payments/api.git")
	payments.must("pin", "deploy")
	u.inRepository("api-hotfix", "git@git.example:payments/api").must("pin", "deploy")
	s.SetBody(id, "Two.")
	payments.must("get", "deploy")
	expect(t, s.Must(report, nil), "data.usage.stalePins", `[{"project":"api"}]`,
		"data.usage.projects", `[{"fetched":2,"key":"api"}]`)

	shop := u.inRepository("api", "https://git.example/shop/api.git")
	shop.must("get", "deploy")
	label := func(u *installUser) string {
		return regexp.MustCompile(`api#\w{6}`).FindString(u.run("", "doctor").out)
	}
	both := s.Must(report, nil)
	expect(t, both, "data.usage.stalePins", `[{"project":"`+label(payments)+`"}]`)
	assertContains(t, both.Body, `{"key":"`+label(payments)+`","fetched":1}`, `{"key":"`+label(shop)+`","fetched":1}`)
	expectCode(t, s.Ask(`mutation { recordUse(use: {agent: "a", project: "p", projectKey: "https://x"}, events: []) }`,
		nil), "INVALID")
}

func TestASkillThatAUsedOneRequiresIsNotUnused(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Must(`mutation { createCollection(name: "ops") { name } }`, nil)
	createRequiring(s.Caller, "commons", "base", "middle") // a cycle
	createRequiring(s.Caller, "commons", "middle", "base")
	createRequiring(s.Caller, "commons", "idle", "idle-base")
	s.Create("idle-base", "d", "")
	recordFetch(s.Caller, createRequiring(s.Caller, "ops", "top", "middle"), "")
	for _, report := range []string{`usage`, `usage(collection: "commons")`} {
		expect(t, s.Must(`{ `+report+` { unused { nodes { name } } } }`, nil),
			"data.usage.unused.nodes", `[{"name":"idle"},{"name":"idle-base"}]`)
	}
}

func TestProjectsHaveYetToMoveFromADeprecatedSkillAndFromWhatWasRecalled(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	u, id := reliedOn(t, s.Caller)
	change := func(mutation string) {
		s.Must(`mutation($id: ID!) { `+mutation+` { version } }`, rig.Vars{"id": id})
	}
	behind := func(retired string, projects ...string) {
		t.Helper()
		var rows []string
		for _, project := range projects {
			rows = append(rows, `{"project":"`+project+`","retired":"`+retired+`"}`)
		}
		for _, report := range []string{`usage`, `usage(skill: "deploy")`} {
			expect(t, s.Must(`{ `+report+` { yetToMove { nodes { project retired } } } }`, nil),
				"data.usage.yetToMove.nodes", "["+strings.Join(rows, ",")+"]")
		}
	}
	change(`deprecateSkill(id: $id, reason: "Slow.")`)
	behind("deprecated", "namer", "pinner")
	u.inRepository("late", "https://git.example/late").must("get", "deploy")
	behind("deprecated", "late", "namer", "pinner")

	change(`liftDeprecation(id: $id)`)
	s.SetBody(id, "Ship with care.")
	change(`recallSkill(id: $id, revision: 1, reason: "Unsafe.")`)
	behind("partly recalled", "pinner")

	for _, step := range []struct{ retired, mutation string }{
		{"recalled", `recallSkill(id: $id, reason: "Unsafe.")`}, {"purged", `purgeSkill(id: $id)`},
	} {
		change(step.mutation)
		project := step.retired
		s.Must(`mutation($id: ID!, $project: String!) { recordUse(use: {agent: "pi", project: $project}, events: [],
			notePins: true, scope: {pins: [{skill: $id, revision: 1, name: "commons:deploy"}]}) }`,
			rig.Vars{"id": id, "project": project + "-pin"})
		s.Must(`mutation($project: String!) { recordUse(use: {agent: "pi", project: $project}, events: [],
			notePins: true, scope: {skills: ["deploy"]}) }`, rig.Vars{"project": project + "-name"})
		assertContains(t, oneSpaced(u.must("usage", "deploy")), project+"-name deploy ("+project+") named",
			project+"-pin deploy ("+project+") pinned at revision 1", "required by 1 skill: release")
	}
}
