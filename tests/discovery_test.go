package tests

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const (
	discoveryCurrent = "/.well-known/agent-skills/"
	discoveryLegacy  = "/.well-known/skills/"
)

type discoveryEntry struct {
	Name, Type, Description, URL, Digest, Version string
	Files                                         []string
}

func discoveryGet(c rig.Caller, path string) string {
	c.T.Helper()
	reply := c.Get(path)
	if reply.Status != http.StatusOK {
		c.T.Fatalf("%s answered %d %s", path, reply.Status, reply.Body)
	}
	return reply.Body
}

func discoveryIndex(c rig.Caller, base string) map[string]discoveryEntry {
	c.T.Helper()
	var index struct{ Skills []discoveryEntry }
	if err := json.Unmarshal([]byte(discoveryGet(c, base+"index.json")), &index); err != nil || index.Skills == nil {
		c.T.Fatal("the index has no list:", err)
	}
	entries := map[string]discoveryEntry{}
	for _, e := range index.Skills {
		entries[e.Name] = e
	}
	return entries
}

func TestEveryDiscoveryEntryIsValidAndHasTheDigestOfWhatIsServed(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	syncPublish(s.Caller, "Kiln Firing", "Hot.", "scripts/fire.sh", "echo one")
	s.Create("陶芸", strings.Repeat("🏺", 1024), "Clay.")
	entries := discoveryIndex(s.Caller, discoveryCurrent)
	installSame(t, []string{entries["kiln-firing"].Type, entries[skill.FolderName("陶芸")].Type},
		[]string{"archive", "skill-md"})
	for name, e := range entries {
		installSame(t, skill.Digest([]byte(discoveryGet(s.Caller, e.URL))), e.Digest)
		if units := len(utf16.Encode([]rune(e.Description))); !skill.IsStandardName(name) || units == 0 ||
			units > 1024 {
			t.Errorf("%q, with a description of %d units, is not valid", name, units)
		}
	}
	installSame(t, s.Get(discoveryCurrent+"index.json").At("$schema"),
		"https://schemas.agentskills.io/discovery/0.2.0/schema.json")
	out := discoveryGet(s.Caller, entries["retiring-skills"].URL)
	assertContains(t, out, "Run `skillgraph archive NAME`", "## Tool commands")
	assertLacks(t, out, "<!-- rule")
}

func TestAnArchiveHoldsTheFilesThatTheLegacyIndexLists(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	syncPublish(s.Caller, "kiln", "Hot.", "scripts/fire.sh", "echo one", "références/a b.bin", "\x00\xff")
	data := discoveryGet(s.Caller, discoveryIndex(s.Caller, discoveryCurrent)["kiln"].URL)
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, f := range archive.File {
		content, err := fs.ReadFile(archive, f.Name)
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, f.Name)
		installSame(t, string(content),
			discoveryGet(s.Caller, (&url.URL{Path: discoveryLegacy + "kiln/" + f.Name}).EscapedPath()))
		installSame(t, f.Mode()&0o100 != 0, f.Name == "scripts/fire.sh")
		installSame(t, f.Modified.Year(), 1980)
	}
	installSame(t, paths, []string{"SKILL.md", "références/a b.bin", "scripts/fire.sh"})
	installSame(t, discoveryIndex(s.Caller, discoveryLegacy)["kiln"].Files, paths)
}

func TestTheSameSkillHasTheSameArchiveWhateverItsHistory(t *testing.T) {
	t.Parallel()
	one, other := rig.Start(t, server.Config{NoSeeds: true}), rig.Start(t, server.Config{NoSeeds: true})
	syncPublish(one.Caller, "kiln", "Hot.", "a.md", "A", "b.md", "B")
	syncPublish(other.Caller, "kiln", "Cold.", "c.md", "C")
	syncPublish(other.Caller, "kiln", "Hot.", "b.md", "B", "a.md", "A")
	for _, path := range []string{discoveryCurrent + "kiln.zip", discoveryCurrent + "index.json"} {
		installSame(t, discoveryGet(other.Caller, path), discoveryGet(one.Caller, path))
	}
}

func TestBothIndexesMoveWithAFileOrAToolCommand(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	seen := map[string]bool{}
	for i, change := range []func(){
		func() { syncPublish(s.Caller, "kiln", "Call fire_kiln.", "a.md", "A") },
		func() { syncPublish(s.Caller, "kiln", "Call fire_kiln.", "a.md", "B") },
		func() {
			s.Must(`mutation { putToolNative(input: {name: "fire_kiln", cliCommand: "studio fire"}) { id } }`, nil)
		},
	} {
		change()
		e := discoveryIndex(s.Caller, discoveryCurrent)["kiln"]
		installSame(t, skill.Digest([]byte(discoveryGet(s.Caller, e.URL))), e.Digest)
		seen[e.Digest], seen[discoveryIndex(s.Caller, discoveryLegacy)["kiln"].Version] = true, true
		installSame(t, len(seen), 2*(i+1))
	}
}

func TestDiscoveryServesOnlyTheCommonsThatAModelMaySee(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, PublicRead: true})
	ada := s.User("ada", skill.Editor)
	syncPublish(ada, "kiln", "Shared.", "a.md", "Shared file.")
	ada.Create("kiln", "My own.", "Secret.", "layer", "PRIVATE")
	ada.Create("diary", "My own.", "Secret.", "layer", "PRIVATE")
	ada.Create("deploy", "Ship it.", "Go.", "userOnly", true)
	for _, c := range []rig.Caller{ada, s.Caller} {
		for _, base := range []string{discoveryCurrent, discoveryLegacy} {
			installSame(t, len(discoveryIndex(c, base)), 1)
			assertContains(t, discoveryGet(c, base+"kiln/SKILL.md"), "Shared.")
			installSame(t, discoveryGet(c, base+"kiln/a.md"), "Shared file.")
			for _, path := range []string{"diary/SKILL.md", "deploy/SKILL.md", "kiln/b.md"} {
				installSame(t, c.Get(base+path).Status, http.StatusNotFound)
			}
		}
		installSame(t, c.Get(discoveryCurrent+"deploy.zip").Status, http.StatusNotFound)
	}
}

func TestDiscoveryOnAServerWithTokensNeedsPublicRead(t *testing.T) {
	t.Parallel()
	for publicRead, want := range map[bool]int{false: http.StatusUnauthorized, true: http.StatusOK} {
		s := rig.Start(t, server.Config{NoSeeds: true, PublicRead: publicRead})
		syncPublish(s.User("ada", skill.Editor), "kiln", "Hot.", "a.md", "A")
		for _, path := range []string{
			discoveryCurrent + "index.json", discoveryCurrent + "kiln.zip", discoveryLegacy + "index.json",
			discoveryLegacy + "kiln/a.md",
		} {
			installSame(t, s.Get(path).Status, want)
		}
	}
}

func TestAnIndexIsNotSentAgainUntilItChanges(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id := s.Create("kiln", "Fire.", "Hot.")
	for i, path := range []string{discoveryCurrent + "index.json", discoveryLegacy + "index.json"} {
		first := s.Get(path)
		etag := first.Header.Get("Etag")
		installSame(t, first.Header.Get("Cache-Control"), "private, no-cache")
		s.Create(fmt.Sprint("diary", i), "d", "", "layer", "PRIVATE")
		installSame(t, s.Get(path, "If-None-Match", "W/"+etag).Status, http.StatusNotModified)
		s.Must(`mutation($id: ID!, $text: String!) { updateSkill(id: $id, input: {description: $text}) { version } }`,
			rig.Vars{"id": id, "text": path})
		assertContains(t, s.Get(path, "If-None-Match", etag).Body, `"description":"`+path)
	}
}

func TestOtherOriginsReadDiscoveryOnlyUnderPublicReadAndAsNobody(t *testing.T) {
	t.Parallel()
	const index, vault = discoveryCurrent + "index.json", "/collections/vault" + discoveryLegacy + "index.json"
	from := []string{"Origin", "https://other.example", "Sec-Fetch-Site", "cross-site"}
	installSame(t, rig.Start(t, server.Config{}).Get(index, from...).Status, http.StatusForbidden)

	s := rig.Start(t, server.Config{PublicRead: true})
	s.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	installSame(t, s.Get(vault, from...).Status, http.StatusNotFound)
	root := s.User("root", skill.Admin)
	for method, status := range map[string]int{"GET": http.StatusOK, "OPTIONS": http.StatusNoContent} {
		reply := s.Send(method, index, "", from...)
		installSame(t, []any{reply.Status, reply.Header.Get("Access-Control-Allow-Origin")}, []any{status, "*"})
	}
	installSame(t, s.Get(index).Header.Get("Cache-Control"), "public, no-cache")
	installSame(t, root.Get(vault).Status, http.StatusOK)
	installSame(t,
		s.Get(vault,
			append(from, "Cookie",
				"skillgraph_token_"+s.URL[strings.LastIndex(s.URL, ":")+1:]+"="+
					root.Token)...).Status, http.StatusNotFound)
	installSame(t, s.Get(queryPath(versionQuery), from...).Status, http.StatusForbidden)
}

func TestPluginsAndMCPSkillsHaveOnlyWhatTheCallerSees(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, PublicURL: "https://skills.example.com"})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Editor)
	ann.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	ann.Create("merger", "d", "Secret.", "collection", "vault")
	ann.Create("diary", "d", "Secret.", "layer", "PRIVATE")
	ann.Create("deploy", "d", "Go.", "userOnly", true)
	assertContains(t, discoveryGet(ann, "/marketplace.json"), "https://skills.example.com/collections/vault/plugin.zip")
	ann.Create("close", "d", "First see ../deploy/SKILL.md", "collection", "vault")
	out := discoveryGet(ann, "/marketplace.json")
	assertContains(t, out, "skillgraph plugin vault")
	assertLacks(t, out, "vault/plugin.zip")
	out = discoveryGet(bob, "/marketplace.json")
	assertContains(t, out, `"commons"`)
	assertLacks(t, out, "vault")
	out = discoveryGet(ann, "/collections/commons/plugin.zip")
	assertContains(t, out, "skills/deploy/SKILL.md", "disable-model-invocation: true")
	assertLacks(t, out, "Secret.")
	installSame(t, bob.Get("/collections/vault/plugin.zip").Status, http.StatusNotFound)
	assertLacks(t, installLogin(t, bob).exits(1, "plugin", "vault"), "merger")

	call := func(c rig.Caller, query, method, params string) string {
		return c.Send("POST", "/mcp"+query, `{"jsonrpc": "2.0", "id": 1, "method": "`+method+`", "params": `+params+`}`,
			"Accept", "application/json, text/event-stream").Body
	}
	out = call(ann, "?collections=vault", "skills/list", "{}")
	assertContains(t, out, "skill://vault/merger/SKILL.md", "skill://diary/SKILL.md")
	assertLacks(t, out, "deploy")
	assertLacks(t, call(ann, "", "skills/list", "{}"), "merger")
	for _, uri := range []string{
		"skill://vault/merger/SKILL.md", "skill://diary/SKILL.md", "skill://private/diary/SKILL.md",
	} {
		for _, method := range []string{"skills/get", "resources/read"} {
			assertContains(t, call(ann, "", method, `{"uri": "`+uri+`"}`), `"result"`)
			out := call(bob, "", method, `{"uri": "`+uri+`"}`)
			assertContains(t, out, "-32602")
			assertLacks(t, out, "Secret")
		}
	}
}

func TestMCPGivesAUserOnlySkillTheFileThatKeepsCodexFromStartingIt(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Create("kiln", "Fire pots.", "Load it.", "userFacing", true, "userOnly", true)
	const settings = "skill://kiln/agents/openai.yaml"
	call := func(method, uri string) string {
		request := `{"jsonrpc": "2.0", "id": 1, "method": "` + method + `", "params": {"uri": "` + uri + `"}}`
		return s.Send("POST", "/mcp", request, "Accept", "application/json, text/event-stream").Body
	}
	assertContains(t, call("skills/get", "skill://kiln/SKILL.md"), settings)
	assertContains(t, call("resources/read", settings), "allow_implicit_invocation: false")
}
