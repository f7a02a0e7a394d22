package tests

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAPersonSearchesEditsMeetsAConflictAndRestores(t *testing.T) {
	t.Parallel()
	one, s := newBrowser(t), rig.Start(t, server.Config{})
	ann := s.User("ann", skill.Editor)
	one.open(s.URL)
	one.typeAtEnd("#token", ann.Token+"\r")
	one.see(".welcome", "skillgraph import")
	one.typeAtEnd("#q", "write release notes")
	one.see("#offered", "release-notes")
	one.see("#offered .reasons", "release in name")
	one.click("#offered a")
	one.see("#revision", "1")

	two := one.another()
	two.open(one.value("location.href"))
	two.see("#connection", "Live")
	one.click("#edit")
	one.typeAtEnd("#markdown", "Then use get_node. [gone](missing.md)")
	one.see(".commands", "nodespace node get")
	one.see(".findings", "missing.md")
	one.click("#save")
	one.see("#revision", "2")
	two.showNewer()
	two.see("article", "Then use get_node.")
	two.see("#version", ann.Version())

	one.click("#edit")
	one.typeAtEnd("#markdown", "Mine.")
	two.click("#edit")
	two.typeAtEnd("#markdown", "Theirs.")
	two.click("#save")
	two.see("#revision", "3")
	one.click("#save")
	one.see("#conflict ins", "Theirs.")
	one.see("#markdown", "Mine.")
	one.click("#conflict [value=mine]")
	one.click("#save")
	one.see("article", "Mine.")

	one.click("#history")
	one.see(".diff del", "Theirs.")
	one.click("#revision-1")
	one.click("#restore")
	one.see("#revision", "5")
	expect(t, ann.Must(`{ skill(name: "release-notes") { provenance { origin author } } }`, nil),
		"data.skill.provenance", `{"author":"ann","origin":"BUILT_IN"}`)
}

func TestHostileMarkupIsShownAsTextAndLoadsNothing(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{})
	var loads atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { loads.Add(1) }))
	defer remote.Close()
	markup := `</textarea><script>window.ran = true</script><img src="` + remote.URL + `" onerror="window.ran = true">`
	id := s.Create("<img src=x onerror=window.ran=true>", markup,
		markup+"\n\nInline "+markup+"\n\n![i]("+remote.URL+
			") [l](javascript:window.ran=true) <javascript:window.ran=true> a\u202eb\n",
		"toolWhitelist", []string{"<script>window.ran=true</script>"})
	for _, path := range []string{
		"/", "/?q=" + url.QueryEscape(`">`+markup), "/tools", "/skills/" + id + "/edit", "/skills/" + id + "/history",
		"/skills/" + id,
	} {
		b.open(s.URL + path)
		b.see("main", "<script>window.ran")
		if got := b.value(
			`[window.ran, document.querySelectorAll("main img, main script, main [href^=javascript]").length]`,
		); got != ",0" {
			t.Errorf("%s: ran and elements are %q", path, got)
		}
	}
	b.see("article", "a⟨U+202E⟩b")
	if policy := s.Get("/").Header.Get("Content-Security-Policy"); loads.Load() != 0 ||
		!strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("%d remote loads, under the policy %q", loads.Load(), policy)
	}
}

func TestGraphiQLRunsItsExamplesWithNoNetwork(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	storetest.Require(t, s.Get("/graphiql/assets/graphiql.min.js").Status == http.StatusOK,
		"GraphiQL's files, which `make build` fetches")
	b := newBrowser(t)
	b.open(s.URL + "/graphiql")
	run := func(operation, answer string) {
		// Until the document is parsed, and while an operation runs, the same button runs or stops it without a menu.
		b.click(".graphiql-execute-button[aria-haspopup=menu]")
		b.see("[role=menu]", operation)
		b.value(`[...document.querySelectorAll("[role=menuitem]")].find(e => e.textContent == "` + operation +
			`").click()`)
		b.see(".result-window", answer)
	}
	run("List", s.Version())
	run("Get", "instructions")
	run("Match", "release-notes")
	run("Turn", "Running the")
	run("Create", "skillgraph match")
	run("Watch", "skillsChanged")
	s.Must(createQuery, nil)
	b.see(".result-window", "planted")

	s.User("ann", skill.Admin) // from now on a caller needs a token
	b.open(s.URL + "/graphiql")
	run("Watch", "needs a token")
}

func TestTheConsoleOffersOnlyWhatARoleMayDo(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{PublicRead: true})
	ed, bob := s.User("ed", skill.Editor), s.User("bob", skill.Reader)
	for _, c := range []struct {
		caller           rig.Caller
		path, has, lacks string
	}{
		{ed, "/skills/release-notes", `id="archive"`, `id="promote"`},
		{ed, "/skills/" + ed.Create("draft", "d", "", "layer", "PRIVATE"), `id="promote"`, `id="unarchive"`},
		{ed, "/tools", `action="/tools"`, `id="gaps"`},
		{bob, "/skills/release-notes", `id="history"`, `id="edit"`},
		{
			bob, "/skills/" + bob.Create("draft", "d", "", "layer", "PRIVATE", "toolWhitelist", []string{"no_command"}),
			`id="edit"`, `id="move"`,
		},
		{bob, "/new", `Propose for everyone`, `>For everyone`},
		{bob, "/tools", `1 tool has no command`, `action="/tools"`},
		{s.Caller, "/", `href="/login?next=%2F"`, `href="/new"`},
	} {
		if page := c.caller.Get(c.path).Body; !strings.Contains(page, c.has) || strings.Contains(page, c.lacks) {
			t.Errorf("%s should have %s and lack %s:\n%s", c.path, c.has, c.lacks, page)
		}
	}
}

func TestARefusedSaveKeepsTheText(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	ed := s.User("ed", skill.Editor)
	for status, reply := range map[int]rig.Reply{
		400: ed.Send("POST", "/new", "markdown="+url.QueryEscape("---\nname: unclosed\nMy words.")),
		409: ed.Send("POST", "/new", "markdown="+url.QueryEscape("---\nname: release-notes\n---\nMy words.")),
		404: ed.Send("POST", "/skills/gone/edit", "markdown=My+words."),
		401: s.Send("POST", "/new", "markdown=My+words."),
	} {
		if reply.Status != status || !strings.Contains(reply.Body, "My words.</textarea>") {
			t.Errorf("want %d with the text, got %+v", status, reply)
		}
	}
}

func TestSigningInLeadsOnlyToThisServer(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	token := s.User("ann", skill.Reader).Token
	for next, want := range map[string]string{
		"/tools?saved=a": "/tools?saved=a", "/skills/a:b/files/c%20d.md?x=1,2#e": "/skills/a:b/files/c%20d.md?x=1,2#e",
		"/\t/evil.example": "/", "//evil.example": "/", `/\evil.example`: "/", "https://evil.example": "/",
	} {
		reply := s.Send("POST", "/login", url.Values{"token": {token}, "next": {next}}.Encode())
		if reply.Header.Get("Location") != want ||
			!strings.Contains(reply.Header.Get("Set-Cookie"), "HttpOnly; SameSite=Lax") {
			t.Errorf("%s: got %+v", next, reply)
		}
	}
}

func TestAPersonWalksTheGraphReadsAnEarlierRevisionAndPurgesIt(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{})
	importFile(s.Caller, "base", "COMMONS", "key.txt", "leaked")
	importFile(s.Caller, "base", "COMMONS", "key.txt", "clean")
	s.Create("user", "Uses it.", "Read ../base/SKILL.md and ../gone/SKILL.md.")
	b.open(s.URL + "/skills/user")
	b.see("#references", "gone missing")
	b.click("#references a")
	b.see("#required-by", "user")
	b.click("#history")
	b.click("#revision-1")
	b.click("#read")
	b.see("#earlier", "revision 1")
	file := b.value(`document.querySelector("#files a").getAttribute("href")`)
	b.open(s.URL + file)
	b.see("#text", "leaked")
	file = b.value(`document.querySelector("#download").getAttribute("href")`)
	b.click("h1 a")
	if got := s.Get(file).Body; got != "leaked" {
		t.Errorf("%s is %q", file, got)
	}
	b.click("#history")
	b.click("#revision-1")
	b.click("#purge")
	b.see("#purged", "This erases")
	b.click("#confirm")
	b.see("#purged", "Erased")
	expectCode(t, s.Get(file), "NOT_FOUND")

	b.open(s.URL + "/skills/base")
	b.click("#archive")
	b.see("#impact", "user")
	b.click("#confirm")
	b.see("#dependents", "user")
}
