package tests

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/seeds"
	"github.com/skillgraph/skillgraph/tests/rig"
)

type mcpSession struct {
	t *testing.T
	*mcp.ClientSession
}

type mcpDial func(*testing.T, rig.Caller) mcpSession

func mcpConnect(t *testing.T, transport mcp.Transport) mcpSession {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport,
		nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return mcpSession{t, session}
}

func mcpOverHTTP(t *testing.T, c rig.Caller) mcpSession {
	remote, err := client.New(c.URL, c.Token)
	if err != nil {
		t.Fatal(err)
	}
	return mcpConnect(t, &mcp.StreamableClientTransport{Endpoint: c.URL + "/mcp", HTTPClient: remote.HTTP()})
}

func mcpOverStdio(t *testing.T, c rig.Caller) mcpSession {
	return mcpConnect(t, &mcp.CommandTransport{Command: installLogin(t, c).command("mcp")})
}

func mcpEachTransport(t *testing.T, test func(*testing.T, mcpDial)) {
	t.Run("HTTP", func(t *testing.T) { test(t, mcpOverHTTP) })
	t.Run("stdio", func(t *testing.T) { test(t, mcpOverStdio) })
}

// call returns a tool's text, after "failed: " or "refused: " if it or the protocol said no.
func (s mcpSession) call(tool string, arguments rig.Vars) string {
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "refused: " + err.Error()
	}
	text, ok := result.Content[0].(*mcp.TextContent)
	if !ok {
		return mcpJSON(result.Content[0])
	} else if result.IsError {
		return "failed: " + text.Text
	}
	return text.Text
}

func (s mcpSession) tools() *mcp.ListToolsResult {
	list, err := s.ListTools(s.t.Context(), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	return list
}

// mcpJSON writes a value with its keys sorted.
func mcpJSON(value any) string {
	data, _ := json.Marshal(rig.Vars{"value": value}) // it came as JSON
	return rig.Reply{Body: string(data)}.At("value")
}

func TestMCPServesExactlyTheBuiltInTools(t *testing.T) {
	t.Parallel()
	mcpEachTransport(t, func(t *testing.T, dial mcpDial) {
		s := dial(t, rig.Start(t, server.Config{NoSeeds: true}).Caller)
		own, err := seeds.OwnTools()
		if err != nil {
			t.Fatal(err)
		}
		want, got := map[string]string{}, map[string]string{}
		for _, tool := range own {
			want[tool.Name] = tool.Description + mcpJSON(json.RawMessage(tool.ParameterSchema))
		}
		for _, tool := range s.tools().Tools {
			got[tool.Name] = tool.Description + mcpJSON(tool.InputSchema)
		}
		installSame(t, got, want)
		installSame(t, s.tools().CacheScope, "private")
		assertContains(t, s.InitializeResult().Instructions, "search_skills", "grants no permission")
	})
}

func TestMCPDeliversSkillsForTheAgentAudience(t *testing.T) {
	t.Parallel()
	mcpEachTransport(t, func(t *testing.T, dial mcpDial) {
		registry := rig.Start(t, server.Config{})
		syncPublish(registry.Caller, "kiln", "Hot.", "notes.md", "100% sure", "cone.bin", "\x00\xff")
		s := dial(t, registry.Caller)
		fetched := s.call("get_skill", rig.Vars{"name": "Retiring Skills"})
		found := s.call("search_skills", rig.Vars{"task": "retire an outdated skill", "first": 1})
		for _, text := range []string{fetched, found} {
			assertContains(t, text, "BEGIN SKILL", "Call archive_skill")
			assertLacks(t, text, "skillgraph archive", "Tool commands")
		}
		assertContains(t, found, "Match 1")
		assertLacks(t, found, "Match 2")
		installSame(t, s.call("search_skills", rig.Vars{"task": "zanzibar"}), "No skill fits this task.")
		assertContains(t, s.call("get_skill", rig.Vars{"name": "kiln"}), "notes.md")
		assertContains(t, s.call("read_skill_file", rig.Vars{"name": "kiln", "path": "notes.md"}),
			"\n100% sure\n=== END SKILL")
		assertContains(t, s.call("read_skill_file", rig.Vars{"name": "kiln", "path": "cone.bin"}), `"blob":"AP8="`)
	})
}

func TestMCPListsAPageAtATime(t *testing.T) {
	t.Parallel()
	mcpEachTransport(t, func(t *testing.T, dial mcpDial) {
		registry := rig.Start(t, server.Config{NoSeeds: true})
		hookFill(registry.Caller, 0, 101, "Mix.")
		s := dial(t, registry.Caller)
		first, cursor, _ := strings.Cut(s.call("list_skills", nil), "call again with after: ")
		assertContains(t, first, "101 skills, list version "+registry.Version(), "- glaze-recipe-0099: Mix.")
		assertLacks(t, first, "recipe-0100")
		out := s.call("list_skills", rig.Vars{"after": strings.TrimSpace(cursor)})
		assertContains(t, out, "recipe-0100")
		assertLacks(t, out, "recipe-0099", "call again")
	})
}

func TestMCPSaysWhatIsWrongWithACall(t *testing.T) {
	t.Parallel()
	mcpEachTransport(t, func(t *testing.T, dial mcpDial) {
		s := dial(t, rig.Start(t, server.Config{}).Caller)
		assertContains(t, s.call("get_skill", rig.Vars{"name": "release-note"}), "failed: NOT_FOUND", "release-notes")
		assertContains(t, s.call("get_skill", nil), "failed: ", "name")
		assertContains(t, s.call("search_skills", rig.Vars{"task": "x", "first": 51}), "failed: ", "first")
		assertContains(t, s.call("list_skills", rig.Vars{"after": "?"}), "failed: INVALID")
		assertContains(t, s.call("save_skill", rig.Vars{"markdown": "---\nname: x"}), "failed: INVALID", "never closed")
		assertContains(t, s.call("fly", nil), "refused: ", "fly")
	})
}

func TestMCPWritesOnlyWhatTheCallersRoleAllows(t *testing.T) {
	t.Parallel()
	mcpEachTransport(t, func(t *testing.T, dial mcpDial) {
		registry := rig.Start(t, server.Config{NoSeeds: true, PublicRead: true})
		editor, reader := dial(t, registry.User("ada", skill.Editor)), dial(t, registry.User("bob", skill.Reader))
		anonymous, kiln := dial(t, registry.Caller), rig.Vars{"name": "kiln"}
		document := func(body string) string { return "---\nname: kiln\ndescription: Fire pots.\n---\n" + body }

		tools := anonymous.tools().Tools
		if len(tools) != 5 ||
			slices.ContainsFunc(tools, func(tool *mcp.Tool) bool { return !tool.Annotations.ReadOnlyHint }) {
			t.Errorf("an anonymous reader is offered %s", mcpJSON(tools))
		}
		assertContains(t, anonymous.call("save_skill", rig.Vars{"markdown": document("Mine.")}), "refused: ")
		assertContains(t, reader.call("save_skill", rig.Vars{"markdown": document("Mine.")}), "waits for a person")

		assertContains(t, editor.call("save_skill", rig.Vars{"markdown": document("Hot.")}), "revision 1")
		assertContains(t, editor.call("save_skill", rig.Vars{"markdown": document("Again.")}), "failed: CONFLICT")
		assertContains(t, editor.call("save_skill", rig.Vars{"markdown": document("Hotter."), "expected_revision": 1}),
			"revision 2")
		assertContains(t, editor.call("save_skill", rig.Vars{"markdown": document("Stale."), "expected_revision": 1}),
			"failed: CONFLICT")
		assertContains(t,
			editor.call("save_skill",
				rig.Vars{"markdown": document("Secret."), "expected_revision": 2, "private": true}), "failed: CONFLICT")
		assertContains(t, reader.call("archive_skill", kiln), "failed: FORBIDDEN")
		assertContains(t, reader.call("delete_skill", kiln), "failed: FORBIDDEN")

		assertContains(t, reader.call("save_skill", rig.Vars{"markdown": document("Mine."), "private": true}),
			"PRIVATE layer")
		assertContains(t, reader.call("get_skill", kiln), "Mine.")
		assertContains(t, anonymous.call("get_skill", kiln), "Hotter.")
		assertContains(t, reader.call("delete_skill", kiln), `Deleted "kiln"`)
		assertContains(t, reader.call("get_skill", kiln), "Hotter.")
		assertContains(t, editor.call("archive_skill", kiln), `Archived "kiln"`)
		assertContains(t, anonymous.call("get_skill", kiln), "failed: NOT_FOUND")
	})
}

func TestMCPOffersUserFacingSkillsAsPrompts(t *testing.T) {
	t.Parallel()
	mcpEachTransport(t, func(t *testing.T, dial mcpDial) {
		registry := rig.Start(t, server.Config{NoSeeds: true})
		s := dial(t, registry.Caller)
		registry.Must(`mutation { putRule(input: {id: "heat", agent: "Call heat.", cli: "Run heat."}) { id } }`, nil)
		registry.Create("Kiln Firing", "Fire pots.", "<!-- rule: heat -->", "userOnly", true, "slash", "fire")
		registry.Create("quiet", "Not for the menu.", "Hush.")

		list, err := s.ListPrompts(t.Context(), nil)
		if err != nil || len(list.Prompts) != 1 {
			t.Fatal(mcpJSON(list), err)
		}
		assertContains(t, mcpJSON(list), `"name":"fire"`, "Fire pots.", `"name":"input"`, `"cacheScope":"private"`)
		prompt, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{
			Name: "fire", Arguments: map[string]string{"input": "the mugs"},
		})
		if err != nil {
			t.Fatal(err)
		}
		out := mcpJSON(prompt)
		assertContains(t, out, "Call heat.", "Input: the mugs")
		assertLacks(t, out, "Run heat.")
		if _, err := s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "quiet"}); err == nil ||
			!strings.Contains(err.Error(), "no user-facing skill") {
			t.Errorf("a skill outside the menu gave %v", err)
		}
	})
}

func TestMCPNeedsATokenAndOffersNoStream(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ada := s.User("ada", skill.Reader)
	refused := s.Send(http.MethodPost, "/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)
	installSame(t, refused.Status, http.StatusUnauthorized)
	assertContains(t, refused.Header.Get("WWW-Authenticate"), "Bearer ", "skillgraph login")
	assertContains(t, s.Send(http.MethodPost, "/register", "{}").At("error_description"), "skillgraph login")
	installSame(t, ada.Get("/mcp", "Accept", "text/event-stream").Status, http.StatusMethodNotAllowed)
	r := installLogin(t, ada).run("", "mcp", "--token", "wrong")
	installSame(t, []any{r.code, r.out}, []any{1, ""})
	assertContains(t, r.err, "token")
}

func TestTheStdioBridgeOutlivesARestartOfTheServer(t *testing.T) {
	t.Parallel()
	registry := rig.Start(t, server.Config{})
	s, name := mcpOverStdio(t, registry.Caller), rig.Vars{"name": "release-notes"}
	registry.Stop()
	assertContains(t, s.call("get_skill", name), "refused: ", "no server answers at "+registry.URL)
	rig.Start(t, server.Config{DB: registry.DB, Addr: strings.TrimPrefix(registry.URL, "http://")})
	assertContains(t, s.call("get_skill", name), "BEGIN SKILL")
}

func TestMCPWalksTheGraphAndDeliversOldRevisions(t *testing.T) {
	t.Parallel()
	registry := rig.Start(t, server.Config{NoSeeds: true})
	syncPublish(registry.Caller, "kiln", "Hot.", "notes.md", "cone 6")
	syncPublish(registry.Caller, "kiln", "Hotter.", "notes.md", "cone 10")
	registry.Create("glaze", "Glaze pots.", "Follow ../kiln/SKILL.md, then ../cool/SKILL.md.")
	s := mcpOverHTTP(t, registry.Caller)

	assertContains(t, s.call("get_skill_graph", rig.Vars{"name": "glaze"}), "Requires: kiln, cool (missing)",
		"Referred to by: none")
	assertContains(t, s.call("get_skill_graph", rig.Vars{"name": "kiln"}), "Referred to by: glaze")
	out := s.call("get_skill", rig.Vars{"name": "kiln", "revision": 1})
	assertContains(t, out, "Hot.")
	assertLacks(t, out, "Hotter.")
	assertContains(t, s.call("read_skill_file", rig.Vars{"name": "kiln", "path": "notes.md", "revision": 1}), "cone 6",
		"revision=1")
	assertContains(t, s.call("archive_skill", rig.Vars{"name": "kiln"}), "still refer to it: glaze")
}
