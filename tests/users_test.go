package tests

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func newToken(c rig.Caller, arguments string) rig.Caller {
	c.T.Helper()
	made := c.Must("mutation { t: createToken("+arguments+") { secret token { id } } }", nil)
	c.Token, c.TokenID = made.At("data.t.secret"), made.At("data.t.token.id")
	return c
}

func TestDisablingAUserEndsAllTheirTokensAndSocketsOnEveryReplica(t *testing.T) {
	t.Parallel()
	config := server.Config{DB: storetest.Postgres(t), NoSeeds: true}
	here, there := rig.Start(t, config), rig.Start(t, config)
	admin := installLogin(t, here.User("root", skill.Admin))
	spare, laptop, desk := here.User("ann", skill.Reader), here.User("ann", skill.Editor),
		there.User("ann", skill.Reader)
	socket := desk.Subscribe(rig.Modern, rig.Changes)
	socket.Next()

	assertContains(t, admin.must("token", "revoke", spare.TokenID), "ann still has 2 other tokens", "user disable ann")
	admin.must("user", "disable", "ann")
	expectCode(t, laptop.Ask(versionQuery, nil), "UNAUTHENTICATED")
	for socket.Next().Status != 4403 { //nolint:revive // it may be told why first
	}
	expectCode(t, desk.Ask(versionQuery, nil), "UNAUTHENTICATED")
	assertContains(t, admin.exits(1, "token", "create", "--user", "ann"), "disabled")

	admin.must("user", "enable", "ann")
	expectCode(t, laptop.Ask(versionQuery, nil), "UNAUTHENTICATED")
	admin.must("token", "create", "--user", "ann")
}

func TestTheLastAdminIsNotLockedOutByAccident(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	root := s.User("root", skill.Admin)
	newToken(root, `user: "root", role: ADMIN, readOnly: true`)
	admin := installLogin(t, root)
	admin.must("token", "create", "--user", "root", "--role", "admin", "--expires", "1h")
	for _, command := range []string{
		"token revoke " + root.TokenID, "user disable root", "user set root --role editor",
	} {
		assertContains(t, admin.exits(1, strings.Fields(command)...), "no admin", "--force")
	}
	admin.must("user", "disable", "root", "--force")
	admin.must("user", "enable", "root", "--db", s.DB)
	assertContains(t, admin.must("user", "list", "--db", s.DB), "root  none")
}

func TestPeopleSeeAndRevokeOnlyTheirOwnTokens(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	bob, old := s.User("bob", skill.Editor), s.User("ann", skill.Reader)
	ann := installLogin(t, s.User("ann", skill.Reader))
	out := ann.must("token", "list")
	assertContains(t, out, old.TokenID)
	assertLacks(t, out, "bob")
	ann.exits(1, "token", "revoke", bob.TokenID)
	ann.must("token", "revoke", old.TokenID)
	expectCode(t, old.Ask(versionQuery, nil), "UNAUTHENTICATED")
	expectCode(t, bob.Ask(versionQuery, nil), "")
}

func TestANarrowedTokenKeepsToItsPlaceAndCannotApprove(t *testing.T) {
	t.Parallel()
	team := newReviewTeam(t, server.Config{})
	team.root.Must(
		`mutation { a: createCollection(name: "ci") { name } b: createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`,
		nil,
	)
	private := team.root.Create("diary", "d", "", "layer", "PRIVATE")
	p := proposeEdit(team.rae, team.kiln, "Other words.")
	readOnly, ci := newToken(team.root, `user: "root", role: ADMIN, readOnly: true`),
		newToken(team.root, `user: "root", role: ADMIN, collection: "ci"`)
	ci.Create("built", "d", "", "collection", "ci")
	for _, narrowed := range []rig.Caller{
		readOnly, ci, newToken(team.mia, `user: "mia", role: EDITOR, collection: "commons"`),
	} {
		expect(t, narrowed.Must(`{ skill(name: "kiln") { name } }`, nil), "data.skill.name", "kiln")
		expectCode(t, approve(narrowed, p), "FORBIDDEN")
		for _, field := range []string{
			`createToken(user: "root", role: READER, readOnly: true) { secret }`,
			`updateCollection(name: "commons", input: {review: false}) { name }`,
			`createSkill(input: {name: "n", description: "d", body: "", layer: PRIVATE}) { version }`,
			`putRule(input: {id: "r", agent: "a", cli: "c"}) { id }`,
			`addMember(collection: "commons", user: "u") { name }`, `createCollection(name: "more") { name }`,
			`revokeToken(id: "` + team.root.TokenID + `") { id }`,
			`purgeUser(user: "root") { bytes }`,
		} {
			expectCode(t, narrowed.Ask("mutation { "+field+" }", nil), "FORBIDDEN")
		}
	}
	expectCode(t, readOnly.Ask(`mutation($id: ID!) { proposeRetirement(id: $id) { id } }`, rig.Vars{"id": team.kiln}),
		"FORBIDDEN")
	out := mcpJSON(mcpOverHTTP(t, readOnly).tools())
	assertContains(t, out, `"get_skill"`)
	assertLacks(t, out, `"save_skill"`)
	team.root.Must(`query($id: ID!) { skill(id: $id) { name } }`, rig.Vars{"id": private}) // so that a cache holds it
	expectCode(t, ci.Ask(`query($id: ID!) { skill(id: $id) { name } }`, rig.Vars{"id": private}), "NOT_FOUND")
	expectCode(t, ci.Ask(`{ collection(name: "vault") { name } }`, nil), "NOT_FOUND")
}

func TestTheHookSaysOnceHowToLogIn(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	root, ann := s.User("root", skill.Admin), s.User("ann", skill.Reader)
	missing, ended := hookOpen(t, s.Caller, "codex"), hookOpen(t, ann, "claude-code")
	assertContains(t, missing.start("startup"), "skillgraph login "+s.URL)
	ended.start("startup")
	root.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": ann.TokenID})
	answer, _ := ended.hook.Run(t.Context(),
		strings.NewReader(hookEvent("UserPromptSubmit", ended.id, "prompt", "hello")))
	assertContains(t, rig.Reply{Body: string(answer)}.At("systemMessage"), "skillgraph login "+s.URL)
	for _, c := range []hookConversation{missing, ended} {
		if again, _ := c.hook.Run(t.Context(),
			strings.NewReader(hookEvent("UserPromptSubmit", c.id, "prompt", "hello"))); again != nil {
			t.Errorf("it is said again: %s", again)
		}
	}
}
