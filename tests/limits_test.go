package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "+", fmt.Sprint(i+1)).Replace(format))
	}
	return text.String()
}

// pastTheLimits returns requests that must each be refused,
// for a server with a skill named large and a ring of skills that all refer to each other.
func pastTheLimits() map[string]string {
	create := func(input rig.Vars) string {
		return rig.Request(`mutation($in: CreateSkillInput!) { createSkill(input: $in) { version } }`,
			rig.Vars{"in": input})
	}
	query := func(text string) string { return rig.Request(text, nil) }
	return map[string]string{
		"a long query": query("{ skills { version } }" + strings.Repeat(" ", 64<<10)),
		"a deep query": query("{ __schema { types { " + strings.Repeat("ofType { ", 25) + "name" +
			strings.Repeat("}", 28)),
		"a nested value": query("{ skill(name: " + strings.Repeat("[", 9000) +
			strings.Repeat("]", 9000) + ") { id } }"),
		"many tokens":  query("{ skill(name: [" + strings.Repeat("1 ", 30_000) + "]) { id } }"),
		"many aliases": query("{" + numbered(`a#: skill(name: "x") { id } `, 1500) + "}"),
		"many matches": query("{" + numbered(`a#: skillMatch(task: "x") { confidence } `, 30) + "}"),
		"many writes": query("mutation {" +
			numbered(`a#: archiveSkill(id: "x") { version } `, 200) + "}"),
		"repeated fields": query("{ skills { " + strings.Repeat("version ", 4000) + "} }"),
		"a fragment bomb": query("{ ...f0 } " + numbered("fragment f# on Query { ...f+ ...f+ } ", 60) +
			"fragment f60 on Query { a: __typename }"),
		"a huge answer": query(`{ skill(name: "large") {` + numbered("a#: body ", 2000) + "} }"),
		"a walk round a cycle": query(`{ skill(name: "ring0") {` + strings.Repeat("referencedBy { ", 18) +
			"name" + strings.Repeat("}", 20)),
		"a walk through tools": query(`{ tools {` + strings.Repeat("skills { nodes { tools { ", 6) + "name" +
			strings.Repeat("}", 20)),
		"a long variable again and again": rig.Request("query($r: String!) {"+
			numbered(`a#: findSkill(ref: $r) { id } `, 450)+"}", rig.Vars{"r": strings.Repeat("x", 8<<20)}),
		"a long list again and again": rig.Request("query($h: [HostCommand!]) {"+
			numbered(`a#: slashCommands(host: $h) { name } `, 450)+"}",
			rig.Vars{"h": slices.Repeat([]rig.Vars{{"name": "x", "kind": "GOAL"}}, 1000)}),
		"aliases of __typename": query(`{ skill(name: "ring0") { referencedBy { referencedBy {` +
			numbered("a#: __typename ", 2500) + "} } } }"),
		"many revisions": query("{" + numbered(`a#: skill(name: "large", revision: 1) { id } `, 60) + "}"),
		"many pins": rig.Request(`query($s: Scope) { skills(scope: $s) { version } }`, rig.Vars{
			"s": rig.Vars{"pins": slices.Repeat([]rig.Vars{{"skill": "x", "revision": 1}}, 5001)},
		}),
		"a long name in a scope": rig.Request(`query($s: Scope) { skills(scope: $s) { version } }`, rig.Vars{
			"s": rig.Vars{"exclude": []string{strings.Repeat("x", 1<<20)}},
		}),
		"many files": rig.Request(`query($p: [String!]) { skillFiles(skill: "large", paths: $p) { data } }`,
			rig.Vars{"p": slices.Repeat([]string{"x"}, 513)}),
		"many values": `{"query": "{ __typename }", "variables": {"a": [` +
			strings.Repeat("{},", 10_000_000) + `{}]}}`,
		"a large body":      create(rig.Vars{"name": "x", "description": "d", "body": strings.Repeat("x", 1<<20)}),
		"large frontmatter": create(rig.Vars{"name": "x", "description": strings.Repeat("x", 65<<10), "body": ""}),
		"a large request": create(rig.Vars{
			"name": "x", "description": "d", "body": strings.Repeat("x", 32<<20),
		}),
	}
}

func TestInputPastALimitIsRefusedWithinBoundedMemory(t *testing.T) {
	t.Parallel()
	s := rig.Spawn(t, storetest.SQLite(t))
	id := s.Create("large", "Large.", strings.Repeat("word ", 200_000))
	for i := range 30 {
		s.Create(fmt.Sprint("ring", i), "Refers to all.", numbered("../ring#/SKILL.md get_node ", 30))
	}
	var requests sync.WaitGroup
	for name, body := range pastTheLimits() {
		for range 4 {
			requests.Go(func() {
				reply := s.Send("POST", "/graphql", body, "Expect", "100-continue")
				for reply.Status == http.StatusTooManyRequests {
					reply = s.Send("POST", "/graphql", body)
				}
				if reply.Code() != "TOO_LARGE" || len(reply.Body) > 2000 {
					t.Errorf("%s: got %d %.300s", name, reply.Status, reply.Body)
				}
			})
		}
	}
	requests.Wait()
	bomb := "---\nname: x\na0: &a0 [x, x]\n" + numbered("a+: &a+ [*a#, *a#, *a#, *a#]\n", 40) + "---\nBody."
	if code := s.Ask(`mutation($id: ID!, $m: String!) { editSkill(id: $id, markdown: $m) { version } }`,
		rig.Vars{"id": id, "m": bomb}).Code(); code != "TOO_LARGE" {
		t.Errorf("YAML aliases: got %q", code)
	}
	expectWithinAGibibyte(t, s.Caller)
}

func expectWithinAGibibyte(t *testing.T, s rig.Caller) {
	t.Helper()
	if taken := s.Metric("go_memstats_sys_bytes"); taken < 0 || taken > 1<<30 {
		t.Errorf("the server took %v bytes from the system", taken)
	}
}

func TestWhatClientsReallySendIsWithinTheLimits(t *testing.T) {
	t.Parallel()
	s := rig.Spawn(t, storetest.SQLite(t))
	s.Must(introspection.Query, nil)
	s.Must("{"+numbered(`a#: skill(name: "web-research") { name instructions toolCommands { tool command } } `, 200)+
		"}", nil)
	s.Must(
		`{ skills(first: 1000) { nodes { tools { name } references { skill { references { skill { name } } } } referencedBy { name } } } }`,
		nil,
	)
	paste := "write release notes for this changelog\n" + strings.Repeat("- fix\n", 500_000)
	expect(t, s.Must(`query($task: String!) { skillMatch(task: $task) { skill { name } } }`, rig.Vars{"task": paste}),
		"data.skillMatch.0.skill.name", "release-notes")
	largest := strings.Repeat("\x00\xff", 8<<20-1000)
	importFile(s.Caller, "largest", "COMMONS", "data.bin", largest)
	var downloads sync.WaitGroup
	for range 5 { // more than have room at once
		downloads.Go(func() {
			if s.Get("/files/largest/data.bin").Body != largest {
				t.Error("the largest file did not come back")
			}
			expect(t, s.Ask(`{ skillFile(skill: "largest", path: "data.bin") { file { path } data } }`, nil),
				"data.skillFile.file.path", "data.bin")
			expectCode(t,
				s.Ask("{"+numbered(`a#: skillFile(skill: "largest", path: "data.bin") { file { path } } `, 40)+"}",
					nil), "TOO_LARGE")
		})
	}
	downloads.Wait()
	expectWithinAGibibyte(t, s.Caller)
}
