package tests

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const auditSpan = 90 * 24 * time.Hour

// audited returns each USER@REVISION that a skill was delivered as, sorted.
func audited(admin rig.Caller, ref string) []string {
	admin.T.Helper()
	reply := admin.Must(`query($ref: String!) { skillAudit(skill: $ref, first: 1000) { nodes { user revision } } }`,
		rig.Vars{"ref": ref})
	var receipts []skill.ReceiptKey
	if err := json.Unmarshal([]byte(reply.At("data.skillAudit.nodes")), &receipts); err != nil {
		admin.T.Fatal(err)
	}
	var all []string
	for _, r := range receipts {
		all = append(all, fmt.Sprint(r.User, "@", r.Revision))
	}
	slices.Sort(all)
	return slices.Compact(all) // the hour may have turned
}

// askBy sends a request of the kind that its start shows: a path, an MCP method, a websocket's query, or a field.
func askBy(c rig.Caller, request string) string {
	if query, overSocket := strings.CutPrefix(request, "ws "); overSocket {
		socket := c.Connect(rig.Modern)
		socket.Run("1", "{"+query+"}")
		return socket.Next().Body
	}
	switch request[0] {
	case '/':
		return c.Get(request, "DNT", "1").Body
	case '"':
		return c.Send("POST", "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": `+request+`}`,
			"Accept", "application/json, text/event-stream", "DNT", "1").Body
	}
	return c.Must("{"+request+"}", nil).Body
}

func TestTheAuditRecordsEveryRouteThatDeliversAndNoListing(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, NoUsage: true, Audit: auditSpan})
	root := s.User("root", skill.Admin)
	for _, body := range []string{"One.", "Two."} {
		root.Must(`mutation($body: String!) { importSkills(skills: [{name: "kiln", description: "Fire the kiln.",
			body: $body, userFacing: true, files: [{path: "a.txt", data: "YQ=="}]}]) { version } }`,
			rig.Vars{"body": body})
	}
	id := root.Must(`{ skill(name: "kiln") { id } }`, nil).At("data.skill.id")
	createRequiring(root, "commons", "studio", "kiln")
	tool := func(name, arguments string) string {
		return `"tools/call", "params": {"name": "` + name + `", "arguments": {` + arguments + `}}`
	}
	requests := map[string][]string{
		"2": {
			`skill(name: "kiln") { body }`, `skill(name: "kiln") { instructions }`, `skills { nodes { markdown } }`,
			`skill(name: "studio") { requirements { body } }`, `skillMatch(task: "fire the kiln") { skill { body } }`,
			`skillFile(skill: "kiln", path: "a.txt") { data }`, `skillFiles(skill: "kiln") { data }`,
			`turn(message: "/kiln") { message }`, `turn(message: "fire the kiln") { learnedSkills }`,
			`ws skill(name: "kiln") { body }`, queryPath(`{ skill(name: "kiln") { body } }`),
			"/files/kiln/a.txt", "/collections/commons/plugin.zip", "/.well-known/agent-skills/kiln.zip",
			"/.well-known/skills/kiln/SKILL.md", "/.well-known/skills/kiln/a.txt",
			"/skills/kiln", "/skills/kiln/files/a.txt", "/skills/kiln/edit",
			tool("get_skill", `"name": "kiln"`), tool("get_skill", `"name": "kiln", "source": true`),
			tool("search_skills", `"task": "fire the kiln"`),
			tool("read_skill_file", `"name": "kiln", "path": "a.txt"`),
			tool("read_skill_file", `"name": "kiln", "path": "SKILL.md"`), `"prompts/get", "params": {"name": "kiln"}`,
			`"resources/read", "params": {"uri": "skill://kiln/SKILL.md"}`,
			`"resources/read", "params": {"uri": "skill://kiln/a.txt"}`,
		},
		"1": {
			`skill(name: "kiln", revision: 1) { body }`, "/files/kiln/a.txt?revision=1", "/skills/kiln?revision=1",
			`skill(name: "kiln", scope: {pins: [{skill: "` + id + `", revision: 1}]}) { body }`,
			`bundledFiles(of: [{skill: "` + id + `", revision: 1, paths: ["a.txt"]}]) { data }`,
			`skillDiff(skill: "kiln", to: 1)`,
		},
		"1 2": {
			`skillHistory(skill: "kiln") { revisions { markdown } }`, `skillDiff(skill: "kiln")`,
			"/skills/kiln/history",
		},
		"": {
			`skills { nodes { name description files { path digest } } }`, `turn(message: "fire the kiln") { message }`,
			`skillHistory(skill: "kiln") { name revisions { number } }`, "/", "/?q=kiln", "/skills/kiln/graph",
			"/.well-known/agent-skills/index.json", "/.well-known/skills/index.json",
			tool("list_skills", ""), `"skills/list"`, `"resources/list"`, `"prompts/list"`,
		},
	}
	made := 0
	for revisions, all := range requests {
		for _, request := range all {
			made++
			var want []string
			for _, user := range []string{fmt.Sprint("a", made), fmt.Sprint("b", made)} { // the second meets the cache
				answer := askBy(s.User(user, skill.Reader), request)
				if revisions == "" {
					assertContains(t, answer, "kiln")
				}
				for revision := range strings.FieldsSeq(revisions) {
					want = append(want, user+"@"+revision)
				}
			}
			got := slices.DeleteFunc(audited(root, id), func(receipt string) bool {
				return !strings.HasPrefix(receipt[1:], fmt.Sprint(made, "@"))
			})
			if !slices.Equal(got, want) {
				t.Errorf("%s: the audit has %q, not %q", request, got, want)
			}
		}
	}
	if root.Metric("skillgraph_cache_hits_total") < 4 {
		t.Error("the repeated queries did not come from the cache")
	}
}

func TestTheAuditSeesThroughProposalsAndConflictsAndPassesOverOffersThatWereOnlyDescribed(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, Audit: auditSpan})
	root, ann, bob := s.User("root", skill.Admin), s.User("ann", skill.Reader), s.User("bob", skill.Editor)
	id := root.Create("kiln", "d", "One.")
	offer := ann.Must(`mutation($id: ID!) { changeSkill(id: $id, files: [{path: "a", data: "YQ=="}]) { proposal { id } } }`,
		rig.Vars{"id": id}).At("data.changeSkill.proposal.id")
	installSame(t, audited(root, id), nil)
	ann.Must(`query($id: ID!) { skill(id: $id) { body } }`, rig.Vars{"id": offer})
	root.Must(`query($id: ID!) { proposal(id: $id) { review { diff } } }`, rig.Vars{"id": offer})
	root.SetBody(id, "Two.")
	expectCode(t, bob.Ask(`mutation($id: ID!) { changeSkill(id: $id, baseRevision: 1,
		markdown: "---\nname: kiln\ndescription: d\n---\nThree.") { version } }`, rig.Vars{"id": id}), "CONFLICT")
	installSame(t, audited(root, id), []string{"ann@1", "bob@2", "root@1"})

	long := root.Create("glaze", "Glaze the pots.", strings.Repeat("Dip. ", 20_000))
	assertContains(t, askBy(ann, `turn(message: "glaze the pots") { learnedSkills }`), "Glaze the pots.")
	assertContains(t, mcpOverHTTP(t, ann).call("search_skills", rig.Vars{"task": "glaze the pots"}), "Glaze the pots.")
	installSame(t, audited(root, long), nil)
}

func TestTheAuditJoinsReplicasAndOutlivesAStopAPurgeAndARestartWithoutIt(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		config := server.Config{DB: db, NoSeeds: true, Audit: auditSpan, PublicRead: true}
		one := rig.Start(t, config)
		root, ann := one.User("root", skill.Admin), one.User("ann", skill.Reader)
		id := root.Create("kiln", "d", "Hot.")
		diary := root.Create("diary", "d", "Dear.", "layer", "PRIVATE")
		askBy(root, `skill(name: "diary") { body }`)
		two := rig.Start(t, config)
		annAtTwo := ann
		annAtTwo.URL = two.URL
		for _, c := range []rig.Caller{ann, annAtTwo, two.Caller, two.User("bob", skill.Reader)} {
			askBy(c, `skill(name: "kiln") { body }`)
		}
		two.Stop()
		root.Must(`mutation($id: ID!) { purgeSkill(id: $id) { version } }`, rig.Vars{"id": id})
		installSame(t, audited(root, "kiln"), []string{"@1", "ann@1", "bob@1"})
		expectCode(t, root.Ask(`{ skillAudit(skill: "diary") { totalCount } }`, nil), "INVALID")
		installSame(t, storedReceipts(t, db, diary), 0)
		one.Stop()

		root.URL = rig.Start(t, server.Config{DB: db, NoSeeds: true}).URL
		u := installLogin(t, root)
		assertContains(t, u.must("usage", "kiln", "--who"), "the audit is off", "(anonymous)", ann.TokenID, "bob")
		root.Create("wheel", "d", "Spin.")
		u.must("get", "wheel")
		assertContains(t, u.exits(1, "usage", "wheel", "--who"), "the audit is off", "--audit")
		assertLacks(t, u.must("doctor")+root.Get("/").Body, "audit:", "audit is on")
	})
}

func storedReceipts(t *testing.T, location, id string) int {
	db, err := store.Open(context.Background(), location)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	count, err := store.Get(t.Context(), db, func(db *store.Reader) (int, error) {
		return db.Usage.CountReceipts(id, time.Time{})
	})
	if err != nil {
		t.Fatal(err)
	}
	return count
}

func TestEveryoneIsToldOfTheAuditAndOnlyAdminsReadItInPages(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true, Audit: auditSpan})
		root, ann := s.User("root", skill.Admin), s.User("ann", skill.Editor)
		id := root.Create("kiln", "d", "Hot.")
		reader := installLogin(t, ann)
		assertContains(t, reader.must("usage", "--off"), "audit")
		reader.must("get", "kiln")
		assertContains(t, reader.must("doctor"), "audit: ON", "90 days")
		assertContains(t, ann.Get("/").Body, "The audit is on", "90 days")
		assertContains(t, reader.exits(1, "usage", "kiln", "--who"), "admin role")

		const earlier = skill.MaxPage + 50
		addEarlierReceipts(t, db, id, earlier)
		admin := installLogin(t, root)
		var all struct {
			TotalCount int
			Nodes      []skill.Receipt
		}
		admin.check(json.Unmarshal([]byte(admin.must("usage", "kiln", "--who", "--json")), &all))
		users := map[string]bool{}
		for _, r := range all.Nodes {
			users[r.User] = true
		}
		installSame(t, []int{all.TotalCount, len(all.Nodes), len(users)}, []int{earlier + 1, earlier + 1, earlier + 1})
		installSame(t, all.Nodes[0].TokenID, ann.TokenID)
		lately := admin.must("usage", "kiln", "--who", "--since", "12h")
		assertContains(t, lately, "ann")
		assertLacks(t, lately, "earlier")
		assertContains(t, root.Get("/skills/kiln/audit").Body, ann.TokenID, "1051 in all", `id="older"`)
		expectCode(t, root.Ask(`{ skillAudit(skill: "kiln", after: "x") { totalCount } }`, nil), "INVALID")
		admin.exits(2, "usage", "--who")
	})
}

// addEarlierReceipts stores some of 40 days ago, all with one time, and one that has expired.
func addEarlierReceipts(t *testing.T, location, id string, count int) {
	db, err := store.Open(context.Background(), location)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	receipt := func(user string, age time.Duration) skill.Receipt {
		at := time.Now().Add(-age).Truncate(time.Hour)
		return skill.Receipt{ReceiptKey: skill.ReceiptKey{Skill: id, Revision: 1, User: user}, FirstAt: at, LastAt: at}
	}
	receipts := []skill.Receipt{receipt("expired", auditSpan)}
	for i := range count {
		receipts = append(receipts, receipt(fmt.Sprint("earlier", i), 40*24*time.Hour))
	}
	_, err = db.Write(t.Context(), "test", func(tx *store.Tx) error {
		return tx.Usage.AddReceipts(receipts, auditSpan)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDeliveriesDuringAnOutageAreAuditedAfterIt(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	s := rig.Start(t, server.Config{DB: cluster.URL, NoSeeds: true, Audit: auditSpan})
	root, ann := s.User("root", skill.Admin), s.User("ann", skill.Reader)
	id := root.Create("kiln", "d", "Hot.")
	cluster.Stop("immediate")
	assertContains(t, askBy(ann, `skill(name: "kiln") { body }`), "Hot.")
	const report = `{ skillAudit(skill: "kiln") { totalCount } }`
	expectCode(t, root.Ask(report, nil), "UNAVAILABLE")
	cluster.Start()
	rig.Eventually(t, "the receipt", func() bool {
		return root.Ask(report, nil).At("data.skillAudit.totalCount") == "1"
	})
	installSame(t, audited(root, id), []string{"ann@1"})
}
