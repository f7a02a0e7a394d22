package skillmd

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestToolsAreReadFromASeedFileOrAnyWrappingOfAnMCPReply(t *testing.T) {
	const list = `[{"name":"find","description":"Find \ud83d\udd0e","inputSchema":{"type":"object"}}]`
	const reply = `{"jsonrpc":"2.0","id":1,"result":{"tools":` + list + `}}`
	want := []skill.Tool{{Name: "find", Description: "Find 🔎", ParameterSchema: `{"type":"object"}`}}
	for _, text := range []string{
		list, `{"tools":` + list + `}`, reply, "\ufeff" + reply, "event: message\r\ndata: " + reply + "\r\n\r\n",
		"data:{\"method\":\"notifications/message\"}\n\ndata:" + reply,
		"tools:\n  - name: find\n    description: >\n      Find 🔎\n    parameter_schema: {type: object}\n",
	} {
		got, err := ParseTools([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q gave %v\n%s", text, err, diff)
		}
	}
	got, err := ParseTools([]byte("- {name: a, cli-command: ' run a ', handler: h}"))
	if diff := cmp.Diff([]skill.Tool{{Name: "a", CLICommand: "run a", Handler: "h"}}, got); err != nil || diff != "" {
		t.Errorf("got %v\n%s", err, diff)
	}
}

func TestABadToolFileIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "the file is empty", "a: [": "not valid YAML", `{"error":{"code":1}}`: `no list under "tools"`,
		"- name: a\n- name: b c": "tool 2: the tool name", "- name: a\n- name: a": `tool 2: "a" is defined twice`,
		"- {name: a, inputSchema: 1}": "must be a JSON object",
	} {
		if _, err := ParseTools([]byte(text)); !skill.Is(err, skill.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAValueIsReadWholeOrRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{ // why\n\"type\": \"object\", } // end": `{"type":"object"}`,
		"---\ntype: object\n---\n":                 `{"type":"object"}`,
		"{type: object}":                           `{"type":"object"}`,
		"- name: a\n---\n- name: b":                "",
		`{"type": object, "a"}`:                    "",
	} {
		if got, err := ParseValue([]byte(text)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
