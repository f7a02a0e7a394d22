package tests

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const greeter = "---\nname: greet\ndescription: Greet someone.\n---\nRun scripts/hello.sh.\n"

// postFiles sends a form with files, as a browser does.
func postFiles(c rig.Caller, path string, form url.Values, pathsAndTexts ...string) rig.Reply {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name := range form {
		_ = parts.WriteField(name, form.Get(name))
	}
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		w, _ := parts.CreateFormFile("file", pair[0]) // a buffer cannot fail
		_, _ = io.WriteString(w, pair[1])
	}
	_ = parts.Close()
	return c.Send("POST", path, body.String(), "Content-Type", parts.FormDataContentType())
}

// runScript gets a skill, and runs a script in the folder that the instructions name.
func (u *installUser) runScript(name, script string) string {
	u.Helper()
	inHome := regexp.MustCompile(regexp.QuoteMeta(u.home) + `/\S*/` + skill.ParseRef(name).Name)
	folder := inHome.FindString(u.must("get", name))
	out, err := exec.Command(filepath.Join(folder, script)).CombinedOutput()
	u.check(err)
	return string(out)
}

func TestAZipThatWasUploadedHasItsScriptRunAfterGet(t *testing.T) {
	t.Parallel()
	c, b := newCompany(t), newBrowser(t)
	archive := filepath.Join(c.mia.home, "greet.skill")
	c.mia.write(archive, zipOf(t, "greet/SKILL.md", greeter, "greet/scripts/hello.sh", "#!/bin/sh\necho hello\n",
		"greet/.env", "KEY=1"))
	b.signIn(c.server.User("mia", skill.Editor), "/upload")
	b.pick("#pick-files", archive)
	b.see("#uploaded", "would be created")
	b.see("#uploaded", "it may hold secrets")
	b.see("#audience", "only you")
	b.choose("#into", "pay")
	b.see("#audience", "everyone")
	c.rae.exits(1, "get", "pay:greet")

	c.max.publish("pay", "greet", "Wave.", "Saved meanwhile.")
	b.click("#save")
	b.see("#uploaded", "has changed since the preview")
	b.drop(archive)
	b.see("#uploaded .diff", "Saved meanwhile.")
	b.click("#save")
	b.see("#files", "hello.sh")
	installSame(t, c.rae.runScript("pay:greet", "scripts/hello.sh"), "hello\n")
}

func TestADroppedFolderIsProposedAndItsFilesAreChangedThere(t *testing.T) {
	t.Parallel()
	team, b := newReviewTeam(t, server.Config{}), newBrowser(t)
	rae := installLogin(t, team.rae)
	at := func(name string) string { return filepath.Join(rae.home, name) }
	for name, text := range map[string]string{
		"greet/SKILL.md": greeter, "greet/hello.sh": "#!/bin/sh\necho one\n", "greet/old.txt": "Old.",
		"greet/.gitignore": "*.key\n", "greet/my.key": "Secret.",
		"two.sh": "#!/bin/sh\necho two\n", "new.txt": "New.",
	} {
		rae.write(at(name), text)
	}
	b.signIn(team.rae, "/upload?collection=commons")
	b.drop(at("greet"))
	b.see("#uploaded", "would be proposed")
	b.see("#uploaded", "git ignores it")
	b.click("#save")
	b.click("#edit-files")

	const script = `[data-path$="hello.sh"] `
	b.pick("#added", at("new.txt"))
	b.click("#add")
	b.see("#bundled", "new.txt")
	b.click(`[data-path="old.txt"] summary`)
	b.click(`[data-path="old.txt"] [value=remove]`)
	b.holds(`!document.querySelector('[data-path="old.txt"]')`)
	b.click(script + "summary")
	b.retype(script+"[name=to]", "hello", "scripts/hello\r")
	b.click(`[data-path="scripts/hello.sh"] summary`)
	b.pick(script+"[type=file]", at("two.sh"))
	b.click(script + "[value=replace]")
	b.holds(`!document.querySelector("#bundled [open]")`)

	assertContains(t, postFiles(team.rae, "/upload", url.Values{"collection": {"commons"}}, "SKILL.md", greeter).Body,
		"takes the place of your open proposal")
	rae.exits(1, "get", "greet")
	installLogin(t, team.mia).approve(b.value("location.pathname"))
	installSame(t, rae.runScript("greet", "scripts/hello.sh"), "two\n")
	out := rae.must("get", "greet")
	assertContains(t, out, "new.txt")
	assertLacks(t, out, "old.txt", "my.key")
}

func TestAnUploadIsReadAndCheckedAsAnImportIs(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	u := installLogin(t, s.Caller)
	s.Create("taken", "Written here.", "")
	for want, files := range map[string][]string{
		"there is no SKILL.md in it or below it": {"notes.txt", "Notes."},
		"is also that of":                        {"a/SKILL.md", greeter, "b/SKILL.md", greeter + "More."},
		"this looks like a GitHub token":         {"SKILL.md", greeter, "k.txt", "ghp_" + strings.Repeat("aB3", 12)},
		"points outside the archive":             {"SKILL.md", greeter, "../up.txt", "Up."},
		"larger than the limit of 16 MiB":        {"SKILL.md", greeter, "big.bin", strings.Repeat("0", 17<<20)},
		"was edited in the registry":             {"SKILL.md", strings.Replace(greeter, "greet", "taken", 1)},
	} {
		archive := zipOf(t, files...)
		u.write(filepath.Join(u.project, "it.zip"), archive)
		imported := u.run("", "import", "it.zip", "--dry-run")
		assertContains(t, imported.out+imported.err, want)
		uploaded := postFiles(s.Caller, "/upload", url.Values{"collection": {"commons"}}, "it.zip", archive)
		assertContains(t, uploaded.Body, want)
	}
	page := postFiles(s.Caller, "/upload", nil, "it.zip", zipOf(t, "SKILL.md", greeter,
		".gitignore", "*.log\r\n!keep.log\r\n/out/\r\n",
		"logs/a.log", "A.", "logs/keep.log", "B.", "out/c", "C.")).Body
	assertContains(t, page, "logs/a.log: skipped: git ignores it", "out: skipped")
	assertLacks(t, page, "keep.log: skipped")
	for want, file := range map[string][]string{
		"not a valid zip file": {"it.zip", "Not one."}, "only a zip can be read": {"it.tar.gz", "A tarball."},
		"more than 10,000 files": {"it.zip", strings.Repeat("PK\x01\x02", 10_001)},
		"nested too deeply":      {"it.zip", zipOf(t, strings.Repeat("a/", 600)+"SKILL.md", greeter)},
		"would be created":       {"greet.md", greeter},
	} {
		assertContains(t, postFiles(s.Caller, "/upload", nil, file...).Body, want)
	}
	assertLacks(t, u.must("list"), "greet")

	syncPublish(s.Caller, "kiln", "Fire.", "a.txt", "A.")
	files := "/skills/" + s.Must(`{ skill(name: "kiln") { id } }`, nil).At("data.skill.id") + "/files"
	for name, want := range map[string]string{".env": "may hold secrets", "a.txt": "already", "SKILL.md": "collide"} {
		assertContains(t, postFiles(s.Caller, files, nil, name, "Text.").Body, want)
	}
}

func TestBundledMarkdownPicturesAndCodeAreShownSafely(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	syncPublish(s.Caller, "kiln", "See [cones](docs/guide.md#cone-six).",
		"docs/guide.md", "# Guide\n\n![Chart](../chart.svg)\n\n## Cone six\n\nRun [it](../fire.py).\n",
		"chart.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="9"><script>top.ran = 1</script></svg>`,
		"fire.py", "def fire():\n    return '<b>'\n"+strings.Repeat("\n", 2048))
	b.open(s.URL + "/skills/kiln")
	b.see("#files", "2.0 KiB")
	b.click("article a")
	b.see("h2:target", "Cone six")
	b.holds(`document.querySelector("article img").naturalWidth == 40 && !window.ran`)
	header := s.Get(b.value(`document.querySelector("article img").getAttribute("src")`)).Header
	assertContains(t, header.Get("Content-Security-Policy")+header.Get("Content-Disposition"), "sandbox", "attachment")
	b.click(`article a[href$="fire.py"]`)
	b.see("#L2 .t-keyword", "return")
	b.see("#L2", "'<b>'")
}
