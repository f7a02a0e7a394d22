package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const membersText = "TEXT FOR MEMBERS"

// holding names the files in the user's home that have a text.
func (u *installUser) holding(text string) (paths []string) {
	for path, have := range u.files(u.home) {
		if strings.Contains(have, text) {
			paths = append(paths, path)
		}
	}
	return paths
}

// A cachingMember has a collection's skill in the cache in every way: in a project and outside it, for each audience,
// beside a skill that requires it, and in two plugins.
type cachingMember struct {
	*installUser
	server  *rig.Server
	admin   *installUser
	tokenID string
	// outside is the same user in a folder with no project.
	outside *installUser
}

func newCachingMember(t *testing.T) cachingMember {
	s := rig.Start(t, server.Config{NoSeeds: true})
	admin, eve := installLogin(t, s.User("root", skill.Admin)), s.User("eve", skill.Reader)
	m := cachingMember{installUser: installLogin(t, eve), server: s, admin: admin, tokenID: eve.TokenID}
	m.outside = new(*m.installUser)
	m.outside.project = t.TempDir()

	admin.must("collection", "create", "vault", "--members-only")
	admin.must("collection", "create", "open")
	admin.must("collection", "add", "vault", "eve")
	for path, text := range map[string]string{
		"vault/merger/SKILL.md": "---\nname: merger\ndescription: Merge.\n---\n" + membersText,
		"vault/merger/terms.md": membersText,
		"open/deal/SKILL.md":    "---\nname: deal\ndescription: Deal.\nrequires: [vault:merger]\n---\nGo.",
		"open/lunch/SKILL.md":   "---\nname: lunch\ndescription: Eat.\n---\nEat well.",
	} {
		admin.write(filepath.Join(admin.project, path), text)
	}
	admin.must("import", "vault", "--collection", "vault")
	admin.must("import", "open", "--collection", "open")

	m.must("use", "vault")
	m.must("get", "merger")
	m.outside.must("get", "vault:merger", "--audience", "agent")
	m.outside.must("get", "open:deal")
	m.outside.must("get", "open:lunch")
	m.must("plugin", "vault")
	m.must("plugin", "open")
	return m
}

func (m cachingMember) leave() { m.admin.must("collection", "remove", "vault", "eve") }

// assertEvicted stops the server, and checks that nothing is left of the collection.
func (m cachingMember) assertEvicted() {
	m.Helper()
	rig.AwaitPrefetch(m.T, m.home)
	m.server.Stop()
	installSame(m.T, m.holding(membersText), nil)
	m.exits(1, "get", "merger")
	m.exits(1, "plugin", "vault")
}

func TestTheCacheGivesUpACollectionHoweverAccessToItEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(cachingMember){
		"leaving it": cachingMember.leave,
		"its closing": func(m cachingMember) {
			m.admin.must("collection", "set", "vault", "--members-only=false")
			m.leave()
			m.must("list")
			m.admin.must("collection", "set", "vault", "--members-only")
		},
		"its deletion":    func(m cachingMember) { m.admin.must("collection", "delete", "vault", "--force", "--yes") },
		"a revoked token": func(m cachingMember) { m.admin.must("token", "revoke", m.tokenID) },
		"a disabled user": func(m cachingMember) { m.admin.must("user", "disable", "eve") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newCachingMember(t)
			end(m)
			m.exits(1, "list")
			m.assertEvicted()
		})
	}
}

func TestTheCacheGivesUpACollectionWhoeverHearsThatItIsGone(t *testing.T) {
	t.Parallel()
	overMCP := func(tool string, arguments rig.Vars) func(cachingMember) {
		return func(m cachingMember) {
			mcpConnect(m.T, &mcp.CommandTransport{Command: m.command("mcp")}).call(tool, arguments)
		}
	}
	for name, hear := range map[string]func(cachingMember){
		"get, in another project": func(m cachingMember) { m.outside.exits(1, "get", "vault:merger") },
		"history":                 func(m cachingMember) { m.outside.exits(1, "history", "vault:merger") },
		"collection list":         func(m cachingMember) { m.outside.must("collection", "list") },
		"watch":                   func(m cachingMember) { m.exits(1, "watch") },
		"the hook":                func(m cachingMember) { m.hookSays("SessionStart", "source", "startup") },
		"the bridge's own tool":   overMCP("get_skill", rig.Vars{"name": "merger"}),
		"a tool that it forwards": overMCP("list_skills", rig.Vars{}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newCachingMember(t)
			m.leave()
			hear(m)
			m.assertEvicted()
			assertContains(t, m.outside.must("get", "open:lunch"), "Eat well.")
		})
	}
}

func TestTheCacheGivesUpASkillThatMovedOutOfSight(t *testing.T) {
	t.Parallel()
	m := newCachingMember(t)
	m.admin.must("collection", "create", "inner", "--members-only")
	m.admin.must("move", "vault:merger", "inner")
	m.exits(1, "file", "merger", "terms.md")
	m.assertEvicted()
}

func TestAnOutageEvictsNothing(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Must(`mutation { createCollection(name: "vault") { name } }`, nil)
	s.Create("merger", "Merge.", membersText, "collection", "vault")
	failures := make(chan rig.Reply, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := s.Send(http.MethodPost, "/graphql", string(body))
		select {
		case reply = <-failures:
		default:
		}
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Body)
	}))
	defer proxy.Close()
	u := installLogin(t, rig.Caller{T: t, URL: proxy.URL})
	u.must("get", "vault:merger")
	before := u.files(u.cacheRoot())

	const coded = `{"errors": [{"message": "no", "extensions": {"code": %q}}]}`
	for _, failure := range []rig.Reply{
		{Status: http.StatusOK, Body: fmt.Sprintf(coded, "UNAVAILABLE")},
		{Status: http.StatusInternalServerError, Body: fmt.Sprintf(coded, "INTERNAL")},
		{Status: http.StatusTooManyRequests, Body: fmt.Sprintf(coded, "RATE_LIMITED")},
		{Status: http.StatusTooManyRequests},
		{Status: http.StatusBadGateway},
		{Status: http.StatusNotFound},
	} {
		for _, args := range [][]string{{"collection", "list"}, {"path", "vault:merger"}} {
			failures <- failure
			u.run("", args...)
			installSame(t, u.files(u.cacheRoot()), before)
		}
	}
}

func TestNoProcessStoresASkillAfterALogout(t *testing.T) {
	t.Parallel()
	for _, writer := range []string{"get", "plugin", "the prefetch"} {
		t.Run(writer, func(t *testing.T) {
			t.Parallel()
			d := syncStart(t)
			syncPublish(d.server.Caller, "diary", membersText, "day.md", membersText)
			// The logout comes after the server has sent the text, and before the writer has it.
			loggedOut := make(chan installRun, 1)
			d.must("login", "--token", "", d.mock(func(operation, answer string) string {
				if operation == "GetSkill" || operation == "FetchSkills" {
					loggedOut <- d.run("", "logout")
				}
				return answer
			}))
			switch writer {
			case "get":
				assertContains(t, d.must("get", "diary"), "you have logged out")
			case "plugin":
				assertContains(t, d.exits(1, "plugin", "commons"), "you have logged out")
			default:
				d.awaitDescendants(hookEvent("SessionStart", "s", "source", "startup"), "hook", "codex")
			}
			installSame(t, (<-loggedOut).code, 0)
			installSame(t, d.holding(membersText), nil)
		})
	}
}

// awaitDescendants runs a command, and waits for the processes that it leaves behind, which inherit a pipe.
func (u *installUser) awaitDescendants(input string, args ...string) {
	u.Helper()
	read, write, err := os.Pipe()
	u.check(err)
	defer read.Close()
	command := u.command(args...)
	command.Stdin, command.ExtraFiles = strings.NewReader(input), []*os.File{write}
	u.check(command.Run())
	u.check(write.Close())
	_, err = io.ReadAll(read)
	u.check(err)
}

func TestADeletedSkillLeavesEveryScopeAndOneThatIsOnlyOutOfScopeStays(t *testing.T) {
	t.Parallel()
	m := newCachingMember(t)
	m.outside.exits(1, "get", "merger")
	if m.holding(membersText) == nil {
		t.Error("a skill that another project still has was evicted")
	}
	m.admin.must("delete", "vault:merger", "--yes")
	m.outside.exits(1, "get", "merger")
	m.assertEvicted()
}
