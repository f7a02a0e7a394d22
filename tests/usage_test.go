package tests

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func recordFetch(c rig.Caller, ref, project string) rig.Reply {
	return c.Ask(`mutation($ref: String!, $project: String!) { recordUse(use: {agent: "pi", project: $project}, events: [{kind: FETCHED, skill: $ref}]) }`,
		rig.Vars{"ref": ref, "project": project})
}

// prompts sends a prompt to the real hook, and returns its answer.
func (u *installUser) prompts(session, prompt string) string {
	u.Helper()
	return u.hears("claude-code", hookEvent("UserPromptSubmit", session, "prompt", prompt)).Body
}

func TestUsesAddUpAcrossReplicasAndOutliveAShutdownWithoutMovingTheLog(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		one, two := rig.Start(t, server.Config{DB: db}), rig.Start(t, server.Config{DB: db})
		ann, bob := one.User("ann", skill.Admin), two.User("bob", skill.Reader)
		mark := ann.Must(`{ changes(first: 1) { position } }`, nil).Body
		firstDay := skill.DayOf(time.Now()).String()
		var using sync.WaitGroup
		for _, c := range []rig.Caller{ann, ann, bob, bob} {
			using.Go(func() {
				for range 25 {
					expect(t, recordFetch(c, "release-notes", "shop"), "data.recordUse", "1")
				}
			})
		}
		using.Wait()
		installSame(t, bob.Metric(`skillgraph_skill_uses_total{kind="fetched"}`), 50)
		two.Stop()
		report := ann.Must(
			`{ usage { used { fetched people skill { name } } projects { key fetched } agents { key } days { key fetched } } }`,
			nil,
		)
		expect(t, report, "data.usage.used", `[{"fetched":100,"people":2,"skill":{"name":"release-notes"}}]`,
			"data.usage.projects", `[{"fetched":100,"key":"shop"}]`, "data.usage.agents.0.key", "pi")
		if day := report.At("data.usage.days.0.key"); day != firstDay && day != skill.DayOf(time.Now()).String() {
			t.Errorf("the uses were counted on %q", day)
		}
		installSame(t, ann.Must(`{ changes(first: 1) { position } }`, nil).Body, mark)
	})
}

func TestAReportHasNothingOfSkillsThatItsReaderDoesNotSee(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ann, bob, root := s.User("ann", skill.Editor), s.User("bob", skill.Editor), s.User("root", skill.Admin)
	ann.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	hidden, private := ann.Create("hidden", "d", "", "collection", "vault"),
		ann.Create("diary", "d", "", "layer", "PRIVATE")
	recordFetch(ann, private, "home")
	ann.Must(`mutation($id: ID!) { recordUse(use: {agent: "pi", project: "merger"}, notePins: true, events: [{kind: INVOKED, skill: "hidden"}],
		scope: {pins: [{skill: $id, revision: 1}]}) }`, rig.Vars{"id": hidden})
	ann.SetBody(hidden, "New.")
	expect(t, recordFetch(bob, hidden, "guess"), "data.recordUse", "0")

	const report = `{ usage { total { fetched invoked } used { skill { name } } unused { totalCount } projects { key } days { key } stalePins { project } } }`
	expect(t, bob.Must(report, nil), "data.usage",
		`{"days":[],"projects":[],"stalePins":[],"total":{"fetched":0,"invoked":0},"unused":{"totalCount":0},"used":[]}`)
	out := root.Must(report, nil).Body
	assertContains(t, out, "hidden", "merger")
	assertLacks(t, out, "diary", "home", "ann")
	assertContains(t, ann.Must(report, nil).Body, "diary", `"stalePins":[{"project":"merger"}]`)
	expectCode(t, bob.Ask(`{ usage(skill: "vault:hidden") { since } }`, nil), "NOT_FOUND")
	expectCode(t, recordFetch(ann, private, strings.Repeat("x", 101)), "INVALID")
}

func TestUsageAnswersWhatIsUsedPassedOverUnusedAndPinnedOld(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	kiln := s.Create("kiln-firing", "Fire stoneware in the kiln.", "Hot.", "userFacing", true, "slash", "fire")
	s.Create("wheel-throwing", "Throw clay on the wheel.", "Spin.")
	u := installLogin(t, s.Caller)
	u.write(filepath.Join(u.project, "skillgraph.yaml"), "name: studio\n")
	u.must("pin", "kiln-firing")
	s.SetBody(kiln, "Hotter.")
	for range 2 {
		u.prompts("one", "throw clay on the wheel") // a conversation hears of it once
		u.must("get", "kiln-firing")
	}
	u.prompts("one", "/fire mugs")
	mcpConnect(t, &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp"}).call("get_skill",
		rig.Vars{"name": "kiln-firing"})

	report := strings.Join(strings.Fields(u.must("usage")), " ")
	assertContains(t, report, "1 suggested, 3 fetched, 1 invoked", "PEOPLE kiln-firing 0 3 1 1",
		"seldom taken: SKILL SUGGESTED FETCHED INVOKED PEOPLE wheel-throwing 1 0 0 0", "studio kiln-firing 1 2")
	assertContains(t, strings.Join(strings.Fields(u.must("usage", "kiln-firing")), " "), "1 0 2 1 2 0 1 0",
		"studio 0 2 1", "cli 0 2 0", "claude-code 0 0 1", "mcp 0 1 0")
	s.Create("Zinc Glaze", "Glaze.", "")
	unused := u.must("usage", "--unused")
	assertContains(t, unused, "wheel-throwing")
	assertLacks(t, unused, "kiln")
	installSame(t, strings.Index(unused, "wheel") < strings.Index(unused, "Zinc"), true)
	u.must("update")
	assertLacks(t, u.must("usage"), "old revision")

	u.must("usage", "--off")
	u.must("get", "kiln-firing")
	u.prompts("two", "throw clay on the wheel")
	assertContains(t, u.must("usage"), "1 suggested, 3 fetched")
	assertContains(t, u.must("doctor"), "yours is not counted")
}

func TestAServerWithoutUsageCountsNothing(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoUsage: true})
	u := installLogin(t, s.Caller)
	u.must("get", "release-notes")
	assertContains(t, u.must("usage"), "0 fetched", "--no-usage")
}

func TestAFetchInAnOutageIsCountedLater(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	u := installLogin(t, s.Caller)
	u.must("path", "release-notes")
	s.Stop()
	assertContains(t, u.must("get", "release-notes"), "cached copy")
	s = rig.Start(t, server.Config{DB: s.DB, Addr: strings.TrimPrefix(s.URL, "http://")})
	u.prompts("one", "hello")
	rig.Eventually(t, "the count", func() bool {
		return s.Must(`{ usage { total { fetched } } }`, nil).At("data.usage.total.fetched") == "1"
	})
}

func TestDescriptionsGoToTheProjectsOwnAndTheMostUsedSkills(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	hookFill(s.Caller, 0, 150, strings.Repeat("Mix a glaze. ", 30))
	s.Must(`mutation { createCollection(name: "studio") { name } }`, nil)
	s.Create("zinc", "Ours.", "", "collection", "studio")
	recordFetch(s.Caller, "glaze-recipe-0140", "")
	s.Must(`{ usage { since } }`, nil) // which writes the counts
	c := hookOpen(t, s.Caller, "codex")
	c.hook.Client = c.hook.Client.In(&skill.Scope{Collections: []string{"studio"}})
	out := c.start("startup")
	assertContains(t, out, "- zinc: Ours.", "- glaze-recipe-0140: Mix", "glaze-recipe-0139")
	assertLacks(t, out, "- glaze-recipe-0139:")
}

func TestTheHookHintsAtWeakMatchesUnlessTheManifestRaisesTheFloor(t *testing.T) {
	t.Parallel()
	u := installLogin(t, rig.Start(t, server.Config{}).Caller)
	u.prompts("one", "hello")
	assertContains(t, u.prompts("one", "write the release notes"), `follow it.\n- release-notes: `,
		`yourself:\n- Writing a Spec: `)
	installSame(t, u.prompts("one", "yes go on"), "")
	u.write(filepath.Join(u.project, "skillgraph.yaml"), "min_confidence: 0.5\n")
	out := u.prompts("two", "write the release notes")
	assertContains(t, out, "may fit")
	assertLacks(t, out, "Weak matches")
	u.write(filepath.Join(u.project, "skillgraph.yaml"), "min_confidence: 50%\n")
	assertContains(t, u.exits(1, "match", "x"), "skillgraph.yaml:1", "from 0 to 1")
}

func TestPromptsAreKeptOnlyIfServerAndProjectAgreeAndChangeNothingUntilAccepted(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, KeepPrompts: 48 * time.Hour})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	ann.Create("kiln", "Fire stoneware.", "Hot.")
	u, editor := installLogin(t, bob), installLogin(t, ann)
	u.prompts("one", "unagreed question about llamas")
	assertContains(t, u.must("doctor"), "none is stored from here")
	u.write(filepath.Join(u.project, "skillgraph.yaml"), "keep_prompts: true\n")
	assertContains(t, u.must("doctor"), "STORED for 2 days")
	for _, prompt := range []string{
		"rotate the vpn certificate, password=hunter2", "renew the vpn certificate", "yes go on",
		"my mugs came out cracked", "ok",
	} {
		u.prompts("one", prompt)
	}
	u.must("get", "kiln")
	u.prompts("one", "bowls warped again")
	u.must("get", "kiln")

	out := editor.must("usage", "--misses")
	assertContains(t, out, "(2 prompts)", "password=[masked]")
	assertLacks(t, out, "hunter2", "llamas", "yes go", "mugs")
	assertContains(t, u.exits(1, "usage", "--misses"), "editor")
	assertLacks(t, u.must("usage"), "mugs")
	assertContains(t, editor.must("usage"), "Suggested examples", "my mugs came out cracked", "bowls warped again")
	assertLacks(t, u.must("match", "my mugs came out cracked", "--brief"), "kiln")
	editor.must("teach", "kiln", "my mugs came out cracked")
	editor.must("unteach", "kiln", "bowls warped again")
	assertContains(t, u.must("match", "my mugs came out cracked", "--brief"), "kiln")
	assertLacks(t, editor.must("usage"), "Suggested examples")

	admin, backup := installLogin(t, s.User("root", skill.Admin)), filepath.Join(t.TempDir(), "backup.db")
	admin.must("purge", "kiln", "--yes")
	admin.must("backup", backup, "--db", s.DB)
	out = admin.read(backup)
	assertContains(t, out, "vpn certificate")
	assertLacks(t, out, "mugs came out")

	s.Stop()
	s = rig.Start(t, server.Config{DB: s.DB, NoSeeds: true})
	rig.Eventually(t, "the prompts to be erased", func() bool {
		data, err := os.ReadFile(s.DB)
		return err == nil && !strings.Contains(string(data), "vpn certificate")
	})
}

func TestKeptPromptsOfAMembersOnlyProjectAreForItsMembers(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, KeepPrompts: time.Hour})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Editor)
	ann.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	ann.Must(
		`{ suggestions(prompt: "price the merger", use: {agent: "pi", keepTask: true}, scope: {collections: ["vault"]}) { confidence } }`,
		nil,
	)
	const misses = `{ usage { misses { tasks } } }`
	expect(t, ann.Must(misses, nil), "data.usage.misses.0.tasks.0", "price the merger")
	expect(t, bob.Must(misses, nil), "data.usage.misses", "[]")
}

func TestFeaturedSkillsComeFromTheCacheUntilACountChanges(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Create("ash", "Ash.", "")
	s.Create("zinc", "Zinc.", "")
	const query, writeCounts = `{ featuredSkills(first: 1) { name } }`, `{ usage { since } }`
	for hits, first := range []string{"ash", "zinc"} {
		for range 2 {
			expect(t, s.Must(query, nil), "data.featuredSkills.0.name", first)
		}
		installSame(t, int(s.Metric("skillgraph_cache_hits_total")), hits+1)
		recordFetch(s.Caller, "zinc", "")
		s.Must(writeCounts, nil)
	}
}
