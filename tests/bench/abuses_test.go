package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/skillgraph/skillgraph/tests/rig"
)

const importQuery = `mutation($skills: [ImportSkillInput!]!, $layer: Layer!) { importSkills(skills: $skills, layer: $layer) { results { code } } }`

func importSkills(c rig.Caller, layer string, skills ...rig.Vars) {
	c.Must(importQuery, rig.Vars{"skills": skills, "layer": layer})
}

func withBody(name, body string) rig.Vars {
	return rig.Vars{"name": name, "description": "About " + name + ".", "body": body}
}

func withFile(name string, size int) rig.Vars {
	s := withBody(name, "")
	s["files"] = []rig.Vars{{"path": "data.bin", "data": make([]byte, size)}}
	return s
}

// numbered repeats a text, with each number in place of #.
func numbered(text string, count int) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func hexIDs(seed uint64) string {
	var text strings.Builder
	for random := rand.New(rand.NewPCG(seed, 0)); text.Len() < 1_000_000; {
		fmt.Fprintf(&text, "%08x ", random.Uint32())
	}
	return text.String()
}

// privateImports returns requests that each import some large private skills.
func privateImports(a *abuser, requests, skills int, body func(n int) string) (all [][]byte) {
	for r := range requests {
		var batch []rig.Vars
		for n := r * skills; n < (r+1)*skills; n++ {
			batch = append(batch, withBody(fmt.Sprint("large", n), body(n)))
		}
		all = append(all, a.query(importQuery, rig.Vars{"skills": batch, "layer": "PRIVATE"}))
	}
	return all
}

func mcpCalls(a *abuser, tool, arguments string, count int) []byte {
	call := `{"jsonrpc": "2.0", "id": 1#, "method": "tools/call", "params": {"name": "` + tool + `", "arguments": ` +
		arguments + `}},`
	return a.raw("POST /mcp", "["+strings.TrimSuffix(numbered(call, count), ",")+"]")
}

func drain(socket *rig.Socket) {
	for _, message, err := socket.NextReader(); err == nil; _, message, err = socket.NextReader() {
		_, _ = io.Copy(io.Discard, message)
	}
}

func flood(message []byte) func(*rig.Socket) {
	return func(socket *rig.Socket) {
		go drain(socket)
		for socket.WriteMessage(websocket.TextMessage, message) == nil { //nolint:revive // until it is closed
		}
	}
}

var megabyte = strings.Repeat("word ", 200_000)

// Each abuse sets itself up, and returns its attack.
var abuses = []struct {
	name    string
	prepare func(a *abuser) (attack func())
}{
	{"long-variable", func(a *abuser) func() {
		a.Token = ""
		return a.hammer(4,
			a.query("query($r: String!) {"+numbered(`a#: findSkill(ref: $r) { id } `, 450)+"}",
				rig.Vars{"r": strings.Repeat("x", 8<<20)}))
	}},
	{"long-list", func(a *abuser) func() {
		host := slices.Repeat([]rig.Vars{{"name": "x", "kind": "GOAL"}}, 60_000)
		return a.hammer(4,
			a.query("query($h: [HostCommand!]) {"+numbered(`a#: slashCommands(host: $h) { name } `, 450)+"}",
				rig.Vars{"h": host}))
	}},
	{"unknown-names", func(a *abuser) func() {
		return a.hammer(10, a.query("{"+numbered(`a#: findSkill(ref: "python-testing-#") { id } `, 450)+"}", nil))
	}},
	{"whole-library", func(a *abuser) func() {
		return a.hammer(30, a.query(`{ skills(first: 1000) { nodes { body instructions markdown } } }`, nil))
	}},
	{"graph-walk", func(a *abuser) func() {
		return a.hammer(10,
			a.query(`{ tools {`+strings.Repeat("skills { nodes { tools { ", 6)+"name"+strings.Repeat("}", 20), nil))
	}},
	{"explanations", func(a *abuser) func() {
		for n := range 10 {
			importSkills(a.Caller, "PRIVATE", withBody(fmt.Sprint("ids", n), hexIDs(uint64(n))))
		}
		return a.hammer(10,
			a.query(`{ skillMatch(task: "about", first: 50, minConfidence: 0) { explanation { score } } }`, nil),
			a.raw("GET /?q=about", ""))
	}},
	{"flood", func(a *abuser) func() {
		return a.hammer(200, a.query(`{ skillMatch(task: "pdf") { confidence } }`, nil))
	}},
	{"scopes", func(a *abuser) func() {
		var pins []rig.Vars
		for n := range 12 {
			id := a.Create(fmt.Sprint("pinned", n), "Pinned.", hexIDs(uint64(n)), "layer", "PRIVATE")
			a.SetBody(id, "Short.")
			pins = append(pins, rig.Vars{"skill": id, "revision": 1})
		}
		var requests [][]byte
		for n := range 300 {
			scope := rig.Vars{
				"pins":    pins[:1+n%12],
				"exclude": strings.Fields(numbered(fmt.Sprint("python-testing-", n, "-# "), 1000)),
			}
			requests = append(requests,
				a.query(`query($s: Scope) { skillMatch(task: "pdf", scope: $s) { confidence } }`, rig.Vars{"s": scope}))
		}
		return a.hammer(10, requests...)
	}},
	{"mcp-batch", func(a *abuser) func() {
		importSkills(a.Caller, "PRIVATE", withBody("large", megabyte))
		return a.hammer(4, mcpCalls(a, "get_skill", `{"name": "large"}`, 1500),
			mcpCalls(a, "get_skill", `{"name": "large"}`, 100))
	}},
	{"mcp-files", func(a *abuser) func() {
		return a.hammer(10, mcpCalls(a, "read_skill_file", `{"name": "large-file", "path": "data.bin"}`, 20),
			mcpCalls(a, "read_skill_file", `{"name": "large-file", "path": "data.bin"}`, 1))
	}},
	{"history-page", func(a *abuser) func() {
		importSkills(a.Caller, "PRIVATE", withBody("lines", strings.Repeat("a\n", 500_000)))
		return a.hammer(30, a.raw("GET /skills/lines/history", ""))
	}},
	{"proposal-review", func(a *abuser) func() {
		const propose = `mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill], propose: true) { results { proposal { id } } } }`
		var requests [][]byte
		for n, lines := range []int{300_000, 7_000_000} {
			offered := withBody(fmt.Sprint("offered", n), "")
			offered["files"] = []rig.Vars{{"path": "a.txt", "data": []byte(strings.Repeat("\x01\n", lines))}}
			id := a.Must(propose, rig.Vars{"skill": offered}).At("data.importSkills.results.0.proposal.id")
			requests = append(requests,
				a.query(`query($id: ID!) { proposal(id: $id) { review { findings { kind } } } }`, rig.Vars{"id": id}),
				a.raw("GET /proposals/"+id, ""))
		}
		return a.hammer(10, requests...)
	}},
	{"skill-page", func(a *abuser) func() {
		importSkills(a.Caller, "PRIVATE", withBody("links", strings.Repeat(strings.Repeat("[a](", 300)+"\n\n", 600)))
		return a.hammer(30, a.raw("GET /skills/links", ""), a.raw("GET /skills/links/edit", ""),
			a.raw("GET /tools", ""))
	}},
	{"discovery", func(a *abuser) func() {
		const base = "GET /.well-known/agent-skills/"
		return a.hammer(30, a.raw(base+"index.json", ""), a.raw(base+"large-file.zip", ""),
			a.raw(base+"none/SKILL.md", ""))
	}},
	{"hex-import", func(a *abuser) func() {
		return a.hammer(2, privateImports(a, 4, 12, func(n int) string { return hexIDs(uint64(n)) })...)
	}},
	{"storage", func(a *abuser) func() {
		return a.hammer(4, privateImports(a, 15, 15, func(n int) string { return fmt.Sprint(megabyte, n) })...)
	}},
	{"purges", func(a *abuser) func() {
		var skills []rig.Vars
		for n := range 500 {
			skills = append(skills, withFile(fmt.Sprint("tiny", n), n))
		}
		return a.hammer(1, a.query(importQuery, rig.Vars{"skills": skills, "layer": "PRIVATE"}),
			a.query(`mutation { purgeUser(user: "purges") { bytes } }`, nil))
	}},
	{"own-tokens", func(a *abuser) func() {
		var requests [][]byte
		given := a.Caller
		for range 50 {
			a.Token = given.Must(
				`mutation { createToken(user: "own-tokens", role: READER, readOnly: true) { secret } }`, nil,
			).At("data.createToken.secret")
			requests = append(requests,
				a.query("{"+numbered(`a#: skillMatch(task: "fill in a pdf form #") { confidence } `, 20)+"}", nil),
				a.raw("GET /files/large-file/data.bin", ""))
		}
		return a.hammer(50, requests...)
	}},
	{"small-writes", func(a *abuser) func() {
		id := a.Create("toggled", "Toggled.", hexIDs(0), "layer", "PRIVATE")
		toggles := numbered(`a#: archiveSkill(id: $id) { version } u#: unarchiveSkill(id: $id) { version } `, 40)
		return a.hammer(10, a.query("mutation($id: ID!) {"+toggles+"}", rig.Vars{"id": id}))
	}},
	{"uploads", func(a *abuser) func() {
		return a.hammer(100, a.query(`{ skills { version } }`, rig.Vars{"unused": strings.Repeat("x", 2_000_000)}))
	}},
	{"stalled-downloads", func(a *abuser) func() { return a.stall(30, a.raw("GET /files/large-file/data.bin", "")) }},
	{"stalled-uploads", func(a *abuser) func() {
		return a.stall(30, a.raw("POST /graphql", strings.Repeat(" ", 32<<20))[:1<<20])
	}},
	{"stalled-headers", func(a *abuser) func() {
		return a.stall(3000, []byte("GET /healthz HTTP/1.1\r\nX: "+strings.Repeat("x", 200<<10)))
	}},
	{"websockets", func(a *abuser) func() {
		return a.sockets(3000, func(socket *rig.Socket) {
			for i := range 32 {
				socket.Run(fmt.Sprint(i), rig.Changes)
			}
			drain(socket)
		})
	}},
	{"websocket-flood", func(a *abuser) func() { return a.sockets(20, flood([]byte(`{"type": "ping"}`))) }},
	{"websocket-messages", func(a *abuser) func() {
		return a.sockets(100, flood([]byte(`{"type": "ping", "payload": "`+strings.Repeat("x", 2_000_000)+`"}`)))
	}},
}
