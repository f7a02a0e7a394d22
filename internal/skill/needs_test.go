package skill

import (
	"slices"
	"testing"
)

func TestNeedsAreReadInTheFormsThatAuthorsWrite(t *testing.T) {
	const both = "the program jq; the environment variable KEY"
	for frontmatter, want := range map[JSON]string{
		`{"requires":{"bins":["jq"],"env":["KEY"]}}`:                               both,
		`{"Requires":{"Bins":"jq","ENV":"KEY"}}`:                                   both,
		`{"requires":[{"cli":"jq"},{"env":["KEY"]},"pdf"]}`:                        both,
		`{"metadata":{"requires":{"bins":["jq>=1.6"],"env":["KEY=hunter2 x,y"]}}}`: both,
		`{"metadata":{"openclaw":{"requires":{"bins":["jq"],"env":["KEY"]}}}}`:     both,
		`{"metadata":{"requires.bins":"jq","requires.env":"[\"KEY\"]"}}`:           both,
		`{"metadata":{"requires":"{\"bins\":[\"jq\"],\"env\":[\"KEY\"]}"}}`:        both,
		`{"requires":{"bins":["jq (for JSON)"],"env":{"KEY":"hunter2"}}}`:          both,
		`{"metadata":"{\"clawdbot\":{\"requires\":{\"bins\":[\"jq\"]}}}"}`:         "the program jq",
		`{"requires":{"bins":"jq, gh yq"}}`:                                        "the programs jq, gh, yq",
		`{"requires":{"anyBins":["bun","npx"]}}`:                                   "one of the programs bun, npx",
		`{"requires":{"env":[{"name":"A"},{"name":"B","required":false}]}}`:        "the environment variable A",
		`{"requires":{"bins":["$(id)","./run.sh","//host/x",7],"env":["a-b"]}}`:    "",
		`{"requires":["pdf"],"install":{"requires":{"bins":["jq"]}}}`:              "",
	} {
		if got := (&Content{Frontmatter: frontmatter}).Needs().String(); got != want {
			t.Errorf("%s needs %q, want %q", frontmatter, got, want)
		}
	}
}

func TestACommandNeedsTheProgramsThatItStarts(t *testing.T) {
	for command, want := range map[string][]string{
		"gh pr list | jq .":             {"gh", "jq"},
		"cd app && TOKEN=x env vault a": {"vault"},
		"/opt/kiln/fire --hot; sync":    {"/opt/kiln/fire", "sync"},
		"rg x || grep x":                {"rg"},
		"skillgraph list":               nil,
		"./run.sh":                      nil,
		"$EDITOR 'open":                 nil,
	} {
		got := Needs{}.WithCommands([]ToolCommand{{Command: command}}).Programs
		if !slices.Equal(got, want) {
			t.Errorf("%q needs %q, want %q", command, got, want)
		}
	}
}

func TestNeededProgramsAreNotTakenForSkills(t *testing.T) {
	for _, frontmatter := range []JSON{
		`{"requires":{"bins":["kiln-cli"],"env":["KEY"]}}`,
		`{"metadata":{"requires":"{\"bins\":[\"jq\",\"kiln-cli\",\"gh\"]}"}}`,
		`{"metadata":{"openclaw":{"requires":{"bins":["kiln-cli"]}}}}`,
	} {
		if got := (&Content{Frontmatter: frontmatter}).SkillReferences(nil); len(got) > 0 {
			t.Errorf("%s refers to %+v", frontmatter, got)
		}
	}
}
