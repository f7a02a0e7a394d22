package tests

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const claudeManifest, claudeList = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"

// lay writes files. An empty text stands for a skill or a subagent that is named after its path,
// and one that starts with "-> " for a link.
func (r repository) lay(files map[string]string) repository {
	for path, text := range files {
		name := strings.TrimSuffix(filepath.Base(strings.TrimSuffix(path, "/SKILL.md")), ".md")
		if text == "" {
			text = "---\nname: " + name + "\ndescription: About " + name + ".\n---\nDo " + path + ".\n"
		}
		path = filepath.Join(r.dir, path)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			r.check(os.MkdirAll(filepath.Dir(path), 0o700))
			r.check(os.Symlink(target, path))
		} else {
			r.write(path, text)
		}
	}
	return r
}

// published returns the qualified names of all skills, on one line.
func (u *installUser) published() string {
	var list struct {
		Nodes []struct{ QualifiedName string }
	}
	u.check(json.Unmarshal([]byte(u.must("list", "--all-collections", "--all", "--json")), &list))
	var names []string
	for _, s := range list.Nodes {
		names = append(names, s.QualifiedName)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func listing(entries ...string) string { return `{"plugins": [` + strings.Join(entries, ", ") + `]}` }

func TestAPluginHasWhatItsAgentWouldLoad(t *testing.T) {
	t.Parallel()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n\"name\": \"kit\"}\r\n")
	for name, c := range map[string]struct {
		files      map[string]string
		want, says string
	}{
		"a list adds to the first level of the usual folder": {map[string]string{
			claudeManifest:      `{"name": "kit", "skills": ["./skills/now/b", "./more", "./gone", "../far"]}`,
			"skills/a/SKILL.md": "", "skills/now/b/SKILL.md": "", "skills/old/c/SKILL.md": "", "more/d/SKILL.md": "",
			"docs/e/SKILL.md": "", "tests/fixtures/skills/a/SKILL.md": "",
			"examples/p/" + claudeManifest: `{"name": "sample"}`, "examples/p/skills/f/SKILL.md": "",
		}, "kit:a kit:b kit:d", `gone: skipped: the plugin "kit" lists it, but it does not exist`},
		"plugins that share a folder have only their lists": {map[string]string{
			claudeList: listing(`{"name": "one", "source": "./", "strict": false, "skills": ["./skills/a"]}`,
				`{"name": "all", "source": "."}`),
			"skills/a/SKILL.md": "", "skills/b/SKILL.md": "",
		}, "all:a all:b one:a", ""},
		"a manifest's commands replace the usual ones, and an entry's add": {map[string]string{
			claudeList: listing(`{"name": "one", "source": "./one", "commands": "./z.md"}`,
				`{"name": "two", "source": "./two", "commands": {"hi": {"content": "Say hello."}}}`),
			"one/" + claudeManifest: `{"name": "inner", "commands": ["./mine"]}`,
			"one/commands/x.md":     "", "one/mine/y.md": "", "one/z.md": "", "two/commands/git/x.md": "Commit.",
		}, "one:y one:z two:git-x two:hi", ""},
		"a command gives way to a skill of its name": {map[string]string{
			claudeManifest: `{"name": "kit"}`, "skills/a/SKILL.md": "", "commands/a.md": "Use the skill.",
		}, "kit:a kit:a-command", "in Claude Code's plugin it keeps its name"},
		"a plugin may be one skill": {map[string]string{
			claudeList: listing(`{"name": "one", "source": "./solo"}`), "solo/SKILL.md": "", "solo/agents/x.md": "",
		}, "one:solo", "subagents: x"},
		"links are followed inside the repository": {map[string]string{
			claudeList: `{"metadata": {"pluginRoot": "./p"}, "plugins": [{"name": "one", "source": "one"},
				{"name": "two", "source": "two"}, {"name": "three", "source": "three"}]}`,
			"skills/a/SKILL.md": "", "p/one/skills/a": "-> ../../../skills/a", "p/two/skills": "-> ../../skills",
			"p/three": "-> one", "p/one/skills/out": "-> ../../../../other/b", "../other/b/SKILL.md": "",
			"p/one/skills/loop": "-> loop",
		}, "one:a three:a two:a",
			`out: skipped: it is a link to "../../../../other/b", which is not in what was imported`},
		"Codex searches deep": {map[string]string{
			".agents/plugins/marketplace.json": listing(
				`{"name": "one", "source": {"source": "local", "path": "./p"}}`),
			"p/.codex-plugin/plugin.json": `{"name": "one", "skills": "./skills/", "apps": "./.app.json"}`,
			"p/skills/group/a/SKILL.md":   "",
		}, "one:a", "the apps of the plugin"},
		"Cursor's list stands in place of the folder": {map[string]string{
			".cursor-plugin/plugin.json": `{"name": "one", "skills": "mine"}`,
			"mine/a/SKILL.md":            "", "skills/b/SKILL.md": "",
		}, "one:a", ""},
		"Copilot's manifest lies at the top": {map[string]string{
			".github/plugin/marketplace.json": listing(`{"name": "one", "source": "p"}`),
			"p/plugin.json":                   `{"name": "one", "skills": ["mine/"]}`, "p/mine/a/SKILL.md": "",
			"panel/plugin.json": `{"id": "no agent's"}`,
		}, "one:a", ""},
		"a manifest is read as editors save it": {map[string]string{
			claudeList:            "\ufeff" + listing(`{"name": "kit", "source": ".\\p"}`) + "\r\n",
			"p/" + claudeManifest: wide, "p/skills/a/SKILL.md": "",
		}, "kit:a", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepository(installNewUser(t), "market").lay(c.files)
			r.commit()
			assertContains(t, r.must("import", r.url(), "--by-plugin"), c.says)
			installSame(t, r.published(), c.want)
			for _, again := range [][]string{{"import", r.dir, "--by-plugin", "--prune"}, {"pull", "--prune"}} {
				out := r.must(again...)
				assertContains(t, out, "0 created, 0 updated")
				assertLacks(t, out, "archived")
			}
		})
	}
}

func TestABrokenManifestIsNamedAndCostsItsPluginNothing(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "market").lay(map[string]string{
		claudeManifest: `{"name": "outer"}`, "skills/a/SKILL.md": "",
		"inner/" + claudeManifest: `{"name": "inner"}`, "inner/skills/b/SKILL.md": "",
	})
	r.commit()
	r.must("import", r.url(), "--by-plugin")
	for text, cause := range map[string]string{
		" ": "the file is empty", `{"name": "inner" "version": "1"}`: "not valid JSON: line 1", "[]": "a JSON object",
		"{}": "gives the plugin no name", `{"name": "inner", "skills": 7}`: "must be a path, or a list of paths",
	} {
		r.lay(map[string]string{"inner/" + claudeManifest: text}).commit()
		for _, command := range [][]string{
			{"import", r.url(), "--by-plugin", "--prune"}, {"pull", "inner", "--prune"},
		} {
			out := r.exits(1, command...)
			assertContains(t, out, "inner/"+claudeManifest, cause)
			assertLacks(t, out, "no longer", "SKILL.md")
		}
	}
	installSame(t, r.published(), "inner:b outer:a")
}

func TestARefusalByPluginNamesItsCause(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	for cause, files := range map[string]map[string]string{
		"leave out --by-plugin":            {"skills/a/SKILL.md": ""},
		"marketplace.json: not valid JSON": {claudeList: `{"plugins": [`, "skills/a/SKILL.md": ""},
		"lie in other repositories: far":   {claudeList: listing(`{"name": "far", "source": {"source": "github"}}`)},
		"are missing: up":                  {claudeList: listing(`{"name": "up", "source": "../up"}`)},
		`refuses with "strict": false`: {
			claudeList:     listing(`{"name": "kit", "source": "./", "strict": false, "skills": "./a"}`),
			claudeManifest: `{"name": "kit", "commands": "./a"}`, "a/SKILL.md": "",
		},
	} {
		out := u.exits(1, "import", newRepository(u, "market").lay(files).dir, "--by-plugin")
		assertContains(t, out, cause)
		assertLacks(t, out, "there is no SKILL.md")
	}
}

func TestOnePluginOfAMarketplaceIsReadByItsPathOrFromAZip(t *testing.T) {
	t.Parallel()
	r := newRepository(installNewUser(t), "market").lay(map[string]string{
		claudeList: listing(`{"name": "one", "source": "./p/one"}`,
			`{"name": "two", "source": "./p/two"}`),
		"p/one/skills/a/SKILL.md": "", "p/one/agents/x.md": "", "p/two/skills/b/SKILL.md": "",
	})
	archive := filepath.Join(r.home, "market.zip")
	file, err := os.Create(archive)
	r.check(err)
	writer := zip.NewWriter(file)
	for path, text := range r.files(r.dir) {
		entry, err := writer.Create("market-main/" + path)
		r.check(err)
		_, err = entry.Write([]byte(text))
		r.check(err)
	}
	r.check(writer.Close())
	r.check(file.Close())
	r.commit()

	assertContains(t, r.must("import", archive, "--by-plugin", "--dry-run"), "one:a", "two:b", "subagents: x")
	for _, location := range []string{archive, r.dir, r.url()} {
		r.must("import", location, "--by-plugin", "--path", "p/one")
		installSame(t, r.published(), "one:a")
	}
	r.must("import", r.url(), "--by-plugin", "--path", "p/two", "--prune")
	installSame(t, r.published(), "one:a two:b")
	assertContains(t, r.must("pull"), "0 created, 0 updated, 3 unchanged")
	assertContains(t, r.exits(1, "import", r.url(), "--by-plugin", "--path", "p/three"), "no such folder")
}

func TestPartsPastTheLimitAreRefusedAndTheSkillsAreNot(t *testing.T) {
	t.Parallel()
	files := map[string]string{claudeManifest: `{"name": "kit"}`, "skills/a/SKILL.md": ""}
	for i := range skill.MaxFiles + 1 {
		files[fmt.Sprint("bin/", i)] = "true"
	}
	r := newRepository(installNewUser(t), "market").lay(files)
	assertContains(t, r.exits(1, "import", r.dir, "--by-plugin"), "pass their limit of 512 files or 16 MiB")
	installSame(t, r.published(), "kit:a")
}
