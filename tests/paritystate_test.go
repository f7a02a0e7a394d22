package tests

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A fate is what one state means on every route.
type fate struct {
	name string
	// command puts the skill in the state.
	command []string
	// These say whether its content is offered for a task, fetched by name, given to a pin, and given by its number.
	offered, byName, pinned, byNumber bool
	// notice goes with the content, and refusal is in place of it.
	notice, refusal string
}

var fates = []fate{
	{name: "live", offered: true, byName: true, pinned: true, byNumber: true},
	{
		name: "deprecated", command: []string{"deprecate", "--use", "team:heir", "--reason", "Too slow"},
		byName: true, pinned: true, byNumber: true, notice: "deprecated: Too slow. Use the skill team:heir instead",
	},
	{name: "archived", command: []string{"archive"}, pinned: true, byNumber: true, notice: "is archived"},
	{name: "deleted", command: []string{"delete", "-y"}, pinned: true, byNumber: true, notice: "was deleted"},
	{name: "recalled", command: []string{"recall", "--reason", "Cracks the kiln"}, refusal: "Cracks the kiln"},
	{name: "purged", command: []string{"purge", "-y"}},
}

// Each skill has a word of its own to be matched by, and texts that show where its content went.
func (f fate) task() string   { return "glaze " + f.name + "ware" }
func (f fate) secret() string { return "STEP-OF-" + f.name }

// A stateDesk reads from one replica what was written on another.
type stateDesk struct {
	*testing.T
	reader       rig.Caller
	plain, repo  *installUser
	ids          map[string]string
	mcp, bridged mcpSession
}

func newStateDesk(t *testing.T, db string) stateDesk {
	one, two := rig.Start(t, server.Config{DB: db, NoSeeds: true}), rig.Start(t, server.Config{DB: db, NoSeeds: true})
	root, reader := one.User("root", skill.Admin), two.User("rae", skill.Reader)
	admin := installLogin(t, root)
	d := stateDesk{T: t, reader: reader, plain: installLogin(t, reader), repo: installLogin(t, reader)}
	caughtUp := func() {
		const log = `{ collections { skills { version } } recallsVersion }`
		rig.Eventually(t, "the second replica", func() bool {
			return reader.Must(log, nil).Body == root.Must(log, nil).Body
		})
	}
	admin.must("collection", "create", "team")
	for _, f := range append(slices.Clone(fates), fate{name: "heir"}) {
		folder := filepath.Join(admin.project, "skills", f.name)
		admin.write(filepath.Join(folder, "SKILL.md"), fmt.Sprintf(
			"---\nname: %s\ndescription: %s.\nuser-invocable: true\n---\n%s\n", f.name, f.task(), f.secret()))
		admin.write(filepath.Join(folder, "notes.md"), f.secret())
	}
	admin.must("import", "skills", "--collection", "team", "--slash-commands")
	caughtUp()
	d.ids = map[string]string{}
	for _, f := range fates {
		d.ids[f.name] = reader.Must(`query($ref: String!) { findSkill(ref: $ref) { id } }`,
			rig.Vars{"ref": "team:" + f.name}).At("data.findSkill.id")
	}
	d.plain.must("use", "team")
	d.repo.must("use", "team")
	d.repo.must("pin")
	for _, u := range []*installUser{d.plain, d.repo} { // so that each has copies from before
		u.must("sync", "synced")
		u.must("plugin", "team")
		for _, f := range fates {
			u.must("get", f.name)
		}
	}
	for _, f := range fates {
		if f.command != nil {
			admin.must(append(slices.Clone(f.command), "team:"+f.name)...)
		}
	}
	caughtUp()
	d.mcp = mcpOverHTTP(t, reader)
	d.bridged = mcpConnect(t, &mcp.CommandTransport{Command: d.repo.command("mcp")})
	return d
}

func (u *installUser) output(args ...string) string {
	r := u.run("", args...)
	return r.out + r.err
}

// zipped returns the texts of an archive's files, or else the answer as it is.
func zipped(t *testing.T, body string) string {
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	if err != nil {
		return body
	}
	return allTexts(t, archive)
}

func allTexts(t *testing.T, root fs.FS) string {
	return strings.Join(slices.Collect(maps.Values(fetchParityFiles(t, root, "."))), "\n")
}

func (d stateDesk) resource(session mcpSession, uri string) string {
	read, err := session.ReadResource(d.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return err.Error()
	}
	return read.Contents[0].Text
}

func (d stateDesk) prompt(session mcpSession, name string) string {
	got, err := session.GetPrompt(d.Context(), &mcp.GetPromptParams{Name: name})
	if err != nil {
		return err.Error()
	}
	return got.Messages[0].Content.(*mcp.TextContent).Text
}

// A route's answer is raw if it has only a file's bytes, so that no notice can go with it.
const raw = "raw: "

func (d stateDesk) offers(f fate) map[string]string {
	const scope = `scope: {collections: ["team"]}`
	task := rig.Vars{"task": f.task()}
	return map[string]string{
		"match":      d.plain.output("match", f.task()),
		"turn":       d.plain.output("turn", f.task()),
		"MCP search": d.mcp.call("search_skills", rig.Vars{"task": f.task(), "collection": "team"}),
		"skills":     d.reader.Must(`{ skills(`+scope+`) { nodes { body } } }`, nil).Body,
		"featured":   d.reader.Must(`{ featuredSkills(`+scope+`) { body } }`, nil).Body,
		"suggestions": d.reader.Must(
			`query($task: String!) { suggestions(prompt: $task, `+scope+`) { skill { body } } }`,
			task).Body,
	}
}

func (d stateDesk) byName(f fate) map[string]string {
	ref := "team:" + f.name
	const wellKnown = "/collections/team/.well-known/"
	return map[string]string{
		"get":           d.plain.output("get", f.name),
		"get, in full":  d.plain.output("get", ref),
		"command":       d.plain.output("turn", "/"+f.name),
		"hook":          d.plain.converse("UserPromptSubmit", "/"+f.name),
		raw + "file":    d.plain.output("file", f.name, "notes.md"),
		"findSkill":     d.reader.Ask(`query($ref: String!) { findSkill(ref: $ref) { notices body } }`, rig.Vars{"ref": ref}).Body,
		raw + "/files":  d.reader.Get("/files/" + ref + "/notes.md").Body,
		"MCP get":       d.mcp.call("get_skill", rig.Vars{"name": ref}),
		"MCP file":      d.mcp.call("read_skill_file", rig.Vars{"name": ref, "path": "notes.md"}),
		"MCP resource":  d.resource(d.mcp, "skill://team/"+f.name+"/SKILL.md"),
		"MCP prompt":    d.prompt(d.mcp, ref),
		"discovery":     d.reader.Get(wellKnown + "skills/" + f.name + "/SKILL.md").Body,
		"discovery zip": zipped(d.T, d.reader.Get(wellKnown+"agent-skills/"+f.name+".zip").Body),
	}
}

func (d stateDesk) pinned(f fate) map[string]string {
	pin := d.ids[f.name] + "@1"
	return map[string]string{
		"get":          d.repo.output("get", f.name),
		"get by id":    d.repo.output("get", d.ids[f.name]),
		"command":      d.repo.output("turn", "/"+f.name),
		raw + "file":   d.repo.output("file", f.name, "notes.md"),
		"bridge":       d.bridged.call("get_skill", rig.Vars{"name": f.name}),
		raw + "/files": d.reader.Get("/files/" + f.name + "/notes.md?pins=" + pin).Body,
		"skill": d.reader.Ask(`query($id: ID!) { skill(id: $id, scope: {pins: [{skill: $id, revision: 1}]}) { notices body } }`,
			rig.Vars{"id": d.ids[f.name]}).Body,
	}
}

func (d stateDesk) byNumber(f fate) map[string]string {
	id := rig.Vars{"id": d.ids[f.name]}
	return map[string]string{
		"get":     d.plain.output("get", "team:"+f.name, "--revision", "1"),
		"MCP get": d.mcp.call("get_skill", rig.Vars{"name": d.ids[f.name], "revision": 1}),
		"skill":   d.reader.Ask(`query($id: ID!) { skill(id: $id, revision: 1) { notices body } }`, id).Body,
		raw + "bundledFiles": decodedFiles(d.reader.Ask(
			`query($id: ID!) { bundledFiles(of: [{skill: $id, revision: 1, paths: ["notes.md"]}]) { data } }`, id)),
		raw + "/files": d.reader.Get("/files/" + d.ids[f.name] + "/notes.md?revision=1").Body,
	}
}

func decodedFiles(r rig.Reply) string {
	data, _ := base64.StdEncoding.DecodeString(r.At("data.bundledFiles.0.data"))
	return string(data) + r.At("errors")
}

// check holds some routes to giving a skill's content with its notice, or else to refusing it.
func (d stateDesk) check(f fate, how string, gives bool, routes map[string]string, refusal string) {
	for route, answer := range routes {
		want := refusal
		if gives {
			want = f.notice
		}
		if has := strings.Contains(answer, f.secret()); has != gives ||
			!strings.Contains(answer, want) && (!gives || !strings.HasPrefix(route, raw)) {
			d.Errorf("%s, %s, %s: gives its content: %t; want %t, with %q:\n%.600s", f.name, how, route, has, gives,
				want, answer)
		}
	}
}

func TestEveryRouteTreatsEachStateAlikeOnAnotherReplica(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		d := newStateDesk(t, db)
		d.plain.must("sync", "synced")
		d.repo.must("sync", "synced")
		folders := map[string]string{
			"sync":       allTexts(t, os.DirFS(filepath.Join(d.plain.project, "synced"))),
			"plugin":     allTexts(t, os.DirFS(strings.TrimSpace(d.plain.run("", "plugin", "team").out))),
			"plugin.zip": zipped(t, d.reader.Get("/collections/team/plugin.zip").Body),
		}
		lockedFolder := map[string]string{"sync": allTexts(t, os.DirFS(filepath.Join(d.repo.project, "synced")))}
		for _, f := range fates {
			d.check(f, "offered", f.offered, d.offers(f), "")
			d.check(f, "by name", f.byName, d.byName(f), f.refusal)
			d.check(f, "in a folder", f.byName, folders, "")
			d.check(f, "pinned", f.pinned, d.pinned(f), f.refusal)
			d.check(f, "in a pinned folder", f.pinned, lockedFolder, "")
			d.check(f, "by number", f.byNumber, d.byNumber(f), f.refusal)
		}
		assertContains(t, d.offers(fates[1])["match"], "STEP-OF-heir")
		for _, index := range []string{"skills", "agent-skills"} {
			listed := d.reader.Get("/collections/team/.well-known/" + index + "/index.json").Body
			for _, f := range fates {
				installSame(t, strings.Contains(listed, f.task()), f.offered)
			}
		}
	})
}

func TestNothingThatAReaderCanAskForHasRecalledContent(t *testing.T) {
	t.Parallel()
	d := newStateDesk(t, storetest.SQLite(t))
	id := d.ids["recalled"]
	const fields = `{ description body markdown instructions files { path } }`
	answers := []string{d.plain.output("export", "out", "--collection", "team"),
		d.plain.output("edit", "recalled", "--file", "-")}
	for _, query := range []string{
		`skills(archived: true, scope: {collections: ["team"]}) { nodes ` + fields + ` }`,
		`findSkill(ref: "team:recalled", archived: true) ` + fields, `skill(id: "` + id + `") ` + fields,
		`skillHistory(skill: "` + id + `") { skill ` + fields + ` revisions { markdown files { path } } }`,
		`skillUpstreamDiff(skill: "` + id + `")`,
		`skillDiff(skill: "` + id + `")`, `usage { used { skill ` + fields + ` } }`,
	} {
		answers = append(answers, d.reader.Ask("{"+query+"}", nil).Body)
	}
	for _, page := range []string{"", "?revision=1", "/history", "/upstream", "/edit", "/files/notes.md", "/graph"} {
		answers = append(answers, d.reader.Get("/skills/"+id+page).Body)
	}
	for _, answer := range answers {
		assertLacks(t, answer, "STEP-OF-recalled", "recalledware")
	}
	for _, u := range []*installUser{d.plain, d.repo} {
		u.must("sync", "synced")
		for _, gone := range []string{"STEP-OF-recalled", "STEP-OF-purged"} {
			installSame(t, u.holding(gone), nil)
		}
	}
}
