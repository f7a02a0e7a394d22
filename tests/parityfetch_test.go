package tests

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// fetchParityDesk has the collection "team", with skills that call for each kind of notice and of file.
func fetchParityDesk(t *testing.T) syncDesk {
	d := syncStart(t)
	for path, text := range map[string]string{
		"glaze/SKILL.md": "---\nname: glaze\ndescription: Glaze stoneware.\nuser-invocable: true\n" +
			"requires: [kiln, missing-skill]\n---\nStatus: !`git status`\nRun scripts/dip.sh and ../shared/lib.sh\n",
		"glaze/scripts/dip.sh": "echo dip",
		"shared/lib.sh":        "echo lib",
		"pay/SKILL.md":         "---\nname: pay\ndescription: Pay.\ndisable-model-invocation: true\n---\nRun {baseDir}/a.\n",
	} {
		d.write(filepath.Join(d.home, "skills", path), text)
	}
	d.check(os.Chmod(filepath.Join(d.home, "skills/glaze/scripts/dip.sh"), 0o700))
	d.must("collection", "create", "team")
	d.must("import", filepath.Join(d.home, "skills"), "--collection", "team", "--slash-commands")
	d.must("use", "team")
	return d
}

func TestEveryRouteGivesASkillTheSameNotices(t *testing.T) {
	t.Parallel()
	d := fetchParityDesk(t)
	const task = "glaze stoneware"
	routes := map[string]string{
		"get":              d.must("get", "glaze"),
		"match":            d.must("match", task),
		"a turn's command": d.must("turn", "/glaze"),
		"a turn's matches": d.must("turn", task),
		"the hook":         d.hookSays("UserPromptSubmit", "prompt", "/glaze"),
	}
	for name, session := range map[string]mcpSession{
		"MCP":        mcpOverHTTP(t, d.server.Caller),
		"the bridge": mcpConnect(t, &mcp.CommandTransport{Command: d.command("mcp")}),
	} {
		routes[name+": get_skill"] = session.call("get_skill", rig.Vars{"name": "team:glaze"})
		routes[name+": search_skills"] = session.call("search_skills", rig.Vars{"task": task, "collection": "team"})
		prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "team:glaze"})
		d.check(err)
		routes[name+": a prompt"] = prompt.Messages[0].Content.(*mcp.TextContent).Text
	}
	rig.AwaitPrefetch(t, d.home)
	d.server.Stop()
	routes["the cache"] = d.must("get", "glaze")

	for name, text := range routes {
		t.Run(name, func(t *testing.T) {
			assertContains(t, text, "has not been run",
				"It requires skills that the registry does not have for you: missing-skill. Tell the user")
		})
	}
}

// fetchParityFiles describes each file under a folder by its run bit and its text. It leaves out sync's records.
func fetchParityFiles(t *testing.T, root fs.FS, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(root, dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == skillmd.RecordName {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(root, path)
		files[strings.TrimPrefix(path, dir+"/")] = fmt.Sprintf("%v %s", info.Mode()&0o100, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEveryRouteGivesASkillTheSameFiles(t *testing.T) {
	t.Parallel()
	d := fetchParityDesk(t)
	download := func(path string) fs.FS {
		body := d.server.Get("/collections/team" + path).Body
		archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
		d.check(err)
		return archive
	}
	pluginZip := download("/plugin.zip")
	plugin := fetchParityFiles(t, os.DirFS(strings.TrimSpace(d.must("plugin", "team"))), ".")
	installSame(t, plugin, fetchParityFiles(t, pluginZip, "."))
	assertContains(t, plugin["skills/kiln/notes.md"]+plugin["skills/shared/lib.sh"], "Notes.", "echo lib")
	assertContains(t, plugin["skills/pay/agents/openai.yaml"], "allow_implicit_invocation: false")
	assertContains(t, plugin["skills/pay/SKILL.md"], "Run ${CLAUDE_SKILL_DIR}/a.")

	want := fetchParityFiles(t, pluginZip, "skills/glaze")
	installSame(t, want["scripts/dip.sh"], "---x------ echo dip")
	d.must("sync", "synced")
	installSame(t, fetchParityFiles(t, os.DirFS(d.at("synced")), "glaze"), want)
	installSame(t, d.read(d.at("synced/shared/lib.sh")), "echo lib")
	installSame(t, fetchParityFiles(t, download("/.well-known/agent-skills/glaze.zip"), "."), want)

	session := mcpOverHTTP(t, d.server.Caller)
	for path, described := range want {
		_, text, _ := strings.Cut(described, " ")
		installSame(t, d.server.Get("/collections/team/.well-known/skills/glaze/"+path).Body, text)
		read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skill://team/glaze/" + path})
		d.check(err)
		installSame(t, read.Contents[0].Text, text)
	}

	// The cache has what lay outside the skill where its paths lead, so its SKILL.md is left as it was written.
	cached := d.folder("glaze")
	installSame(t, d.read(filepath.Join(cached, "../shared/lib.sh")), "echo lib")
	got := fetchParityFiles(t, os.DirFS(cached), ".")
	delete(got, "SKILL.md")
	maps.DeleteFunc(want, func(path, _ string) bool {
		return path == "SKILL.md" || strings.HasPrefix(path, "_outside/")
	})
	installSame(t, got, want)
}
