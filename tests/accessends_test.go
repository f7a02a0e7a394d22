package tests

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A leaver is a person who has signed in, and has a token of their own making.
type leaver struct {
	*testing.T
	server   *rig.Server
	provider *rig.Provider
	root     rig.Caller
	// browser is the token of their sign-in, and agent one that they made with it.
	browser, agent rig.Caller
}

func (l leaver) signIn(groups ...string) rig.Caller {
	claims := rig.Vars{"preferred_username": "eve", "groups": append([]string{}, groups...)}
	_, eve := l.provider.SignIn(l.server.Caller, rig.Account{Subject: "1", Token: claims, UserInfo: rig.Vars{}})
	return eve
}

func newLeaver(t *testing.T, groups ...string) leaver {
	l := newEmployer(t, server.Config{})
	if err := l.arrive(groups); err != nil {
		t.Fatal(err)
	}
	return l
}

// newEmployer starts a server with a members-only skill. The leaver has yet to arrive.
func newEmployer(t *testing.T, config server.Config) leaver {
	recipe := providerRecipe{
		provider: &rig.Provider{Issuer: "https://id.corp.example"},
		grants:   "staff=reader;deals=member:vault;platform=admin",
	}
	config.SignOn, config.NoSeeds = recipe.options(t), true
	l := leaver{T: t, server: rig.Start(t, config), provider: recipe.provider}
	l.root = l.server.User("root", skill.Admin)
	l.root.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	l.root.Must(`mutation($text: String!, $data: Bytes!) { importSkills(collection: "vault", skills: [
		{name: "merger", description: $text, body: $text, userFacing: true, files: [{path: "terms.md", data: $data}]}
	]) { version } }`, rig.Vars{"text": membersText, "data": []byte(membersText)})
	return l
}

// arrive signs in, and makes the agent's token.
func (l *leaver) arrive(groups []string) error {
	l.browser = l.signIn(groups...)
	made := l.browser.Ask(`mutation($role: Role!) { t: createToken(user: "eve", readOnly: true, role: $role) { secret } }`,
		rig.Vars{"role": l.browser.Ask(`{ viewer { role } }`, nil).At("data.viewer.role")})
	if made.Code() != "" {
		return fmt.Errorf("the agent got no token: %s", made.Body)
	}
	l.agent = l.browser
	l.agent.Token = made.At("data.t.secret")
	return nil
}

// work arrives, gets the members-only skill on every surface and on a laptop, and subscribes to its changes.
func (l *leaver) work(groups []string, laptop *installUser) (*rig.Socket, error) {
	if err := l.arrive(groups); err != nil {
		return nil, err
	}
	var r installRun
	for _, args := range [][]string{
		{"login", l.agent.URL, "--token", l.agent.Token}, {"use", "vault"}, {"get", "merger"},
	} {
		if r = laptop.run("", args...); r.code != 0 {
			return nil, fmt.Errorf("%s failed: %s", args[0], r.err)
		}
	}
	gives := membersSurfaces(l.agent)
	gives["get"] = strings.Contains(r.out, membersText)
	for surface := range gives {
		if !gives[surface] {
			return nil, fmt.Errorf("%s gives nothing even before", surface)
		}
	}
	return l.agent.TrySubscribe(rig.Modern, `subscription { skillsChanged(scope: {collections: ["vault"]}) { version } }`)
}

// membersSurfaces returns, by name, whether each way to the members-only skill gives its text.
func membersSurfaces(c rig.Caller) map[string]bool {
	gives := map[string]bool{}
	const scope = `scope: {collections: ["vault"]}`
	for _, field := range []string{
		`findSkill(ref: "vault:merger") { body }`, `skills(` + scope + `) { nodes { description } }`,
		`skillMatch(task: "merger", ` + scope + `) { skill { body } }`, `skillDiff(skill: "vault:merger")`,
		`turn(message: "/vault:merger") { message }`,
	} {
		gives[field] = strings.Contains(c.Ask("{"+field+"}", nil).Body, membersText)
	}
	for _, path := range []string{
		"/skills/vault:merger", "/skills/vault:merger/history", "/files/vault:merger/terms.md",
		"/api/chat/commands?collections=vault", "/collections/vault/.well-known/skills/index.json",
	} {
		gives[path] = strings.Contains(c.Get(path).Body, membersText)
	}
	const call = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_skill", "arguments": {"name": "vault:merger"}}}`
	gives["MCP"] = strings.Contains(c.Send("POST", "/mcp", call, "Accept", "application/json, text/event-stream").Body,
		membersText)
	return gives
}

func TestAccessEndsOnEverySurfaceAndInTheCacheHoweverItIsEnded(t *testing.T) {
	t.Parallel()
	member, admin := []string{"staff", "deals"}, []string{"staff", "platform"}
	asRoot := func(mutation string) func(leaver) {
		return func(l leaver) { l.root.Must("mutation { "+mutation+" }", nil) }
	}
	for name, way := range map[string]struct {
		groups []string
		// end is nil where the sign-in runs out.
		end func(leaver)
	}{
		"revoked": {groups: member, end: func(l leaver) {
			id := l.root.Must(`{ users { tokens { id } } }`, nil).At("data.users.0.tokens.0.id")
			l.root.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": id})
		}},
		"disabled": {
			groups: member, end: asRoot(`updateUser(name: "eve", input: {disabled: true}) { name }`),
		},
		"unlinked": {
			groups: admin, end: asRoot(`updateUser(name: "eve", input: {subject: ""}) { name }`),
		},
		"expired":          {groups: admin},
		"left the group":   {groups: member, end: func(l leaver) { l.signIn("staff") }},
		"left the admins":  {groups: admin, end: func(l leaver) { l.signIn("staff") }},
		"left every group": {groups: admin, end: func(l leaver) { l.signIn() }},
		"removed from a collection": {
			groups: member, end: asRoot(`removeMember(collection: "vault", user: "eve") { name }`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var l leaver
			var laptop *installUser
			var socket *rig.Socket
			setUp := func(lifetime time.Duration) (err error) {
				l, laptop = newEmployer(t, server.Config{SignInLifetime: lifetime}), installLoggedOut(t)
				socket, err = l.work(way.groups, laptop)
				return err
			}
			var due time.Duration
			if way.end == nil {
				due = rig.BeforeExpiry(t, setUp)
			} else if err := setUp(0); err != nil {
				t.Fatal(err)
			} else {
				way.end(l)
			}

			if last := socket.NextAfter(due); last.At("payload.data.skillsChanged") != "" ||
				last.Status == websocket.CloseAbnormalClosure {
				t.Errorf("the subscription did not end: %+v", last)
			}
			for _, c := range []rig.Caller{l.browser, l.agent} {
				for surface, gives := range membersSurfaces(c) {
					if gives {
						t.Errorf("%s still gives the skill", surface)
					}
				}
			}
			assertLacks(t, laptop.exits(1, "list"), membersText)
			l.server.Stop()
			assertLacks(t, laptop.exits(1, "get", "merger"), membersText)
			installSame(t, laptop.holding(membersText), nil)
		})
	}
}

func TestARoleThatIsSetByHandLastsUntilGroupsAreAskedAgain(t *testing.T) {
	t.Parallel()
	l := newLeaver(t, "staff")
	admin := installLogin(t, l.root)
	roleOf := func(c rig.Caller) string { return c.Ask(`{ viewer { role } }`, nil).At("data.viewer.role") }
	assertContains(t, admin.must("user", "set", "eve", "--role", "editor"), "editor, set by hand")
	installSame(t, []string{roleOf(l.signIn("staff")), roleOf(l.signIn("platform")), roleOf(l.agent)},
		[]string{"EDITOR", "EDITOR", "READER"})
	installSame(t, roleOf(l.signIn()), "")

	fixed := l.signIn("staff")
	admin.must("user", "set", "eve", "--role", "groups")
	installSame(t, []string{roleOf(fixed), roleOf(l.signIn("staff"))}, []string{"", "READER"})
}

func TestWhatASignedInAdminMakesForThemselvesFollowsTheSignInAndIsNeverRaised(t *testing.T) {
	t.Parallel()
	l := newLeaver(t, "platform")
	own, ci := newToken(l.browser, `user: "eve", role: READER`), newToken(l.browser, `user: "ci", role: EDITOR`)
	l.browser.Must(`mutation { createWebhook(url: "http://127.0.0.1:1/hook") { secret } }`, nil)
	l.signIn("platform")
	expect(t, own.Must(`{ viewer { role } }`, nil), "data.viewer.role", "READER")

	l.signIn()
	expectCode(t, own.Ask(versionQuery, nil), "UNAUTHENTICATED")
	expect(t, ci.Must(`{ tokens { expiresAt createdBy } }`, nil), "data.tokens",
		`[{"createdBy":"eve","expiresAt":null}]`)
	expect(t, l.root.Must(`{ webhooks { stopped } }`, nil), "data.webhooks.0.stopped", "true")
}

func TestRevokingATokenEndsThoseThatWereMadeWithIt(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	root, leaked, other := s.User("root", skill.Admin), s.User("eve", skill.Editor), s.User("eve", skill.Editor)
	made := newToken(leaked, `user: "eve", role: READER, readOnly: true`)
	kept := newToken(other, `user: "eve", role: READER, readOnly: true`)
	first := other.Must(`{ tokens { id } }`, nil).At("data.tokens.0.id")
	root.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": first})
	expectCode(t, made.Ask(`{ viewer { user } }`, nil), "UNAUTHENTICATED")
	expectCode(t, kept.Ask(`{ viewer { user } }`, nil), "")
}

func TestATokenThatKeepsItsRoleCannotLogInATerminal(t *testing.T) {
	t.Parallel()
	l := newLeaver(t, "staff", "platform")
	const page, refusal = "/device?code=BCDF-GHJK", "cannot log in a terminal"
	assertContains(t, newToken(l.browser, `user: "eve", role: READER`).Get(page).Body, refusal)
	assertContains(t, l.browser.Get(page).Body, "terminal is waiting with that code")
}
