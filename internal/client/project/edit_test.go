package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func open(t *testing.T, text string) (*Project, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ManifestName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return read(dir)
}

func edited(t *testing.T, text string, edit func(*Manifest) error) string {
	t.Helper()
	p, err := open(t, text)
	if err == nil {
		p, err = Edit(t.Context(), p.Dir, func(p *Project) error { return edit(p.Manifest) })
	}
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	data, _ := os.ReadFile(p.Manifest.Path)
	return string(data)
}

func TestAddingANameKeepsCommentsAndLayout(t *testing.T) {
	for before, after := range map[string]string{
		"":                 "skills:\n  - x:new\n",
		"# é\ncommons: no": "# é\ncommons: no\nskills:\n  - x:new\n",
		"skills: [é, 'b'] # why\r\n\r\n# end\r\n": "skills: [é, 'b', x:new] # why\r\n\r\n# end\r\n",
		"skills: []\n":                         "skills: [x:new]\n",
		"skills: # later\nexclude: [z]\n":      "skills: # later\n  - x:new\nexclude: [z]\n",
		"skills: a # one\n":                    "skills: [a, x:new] # one\n",
		"skills:\n    - a   # one\n\n# rest\n": "skills:\n    - a   # one\n    - x:new\n\n# rest\n",
		"skills:\n- a":                         "skills:\n- a\n- x:new",
		"skills: [\n  a, # one\n  b,\n]\n":     "skills: [\n  a, # one\n  b, x:new,\n]\n",
		"skills: [X:New]\n":                    "skills: [X:New]\n",
	} {
		if got := edited(t, before,
			func(m *Manifest) error { _, err := m.Add(skill.InSkills, "x:new"); return err }); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestRemovingANameKeepsEveryComment(t *testing.T) {
	for before, after := range map[string]string{
		"skills: [a, b] # why\n":                "skills: [b] # why\n",
		"skills: [b, \"a\"]\n":                  "skills: [b]\n",
		"skills: [a]\n":                         "skills: []\n",
		"skills: a\n":                           "skills:\n",
		"skills:\n  # top\n  - a\n  - b\n":      "skills:\n  # top\n  - b\n",
		"skills:\n  - a  # for the audit\n":     "skills:\n  # for the audit\n",
		"skills: [\n  a,\n  b, # two\n  a\n]\n": "skills: [\n  b, # two\n]\n",
	} {
		got := edited(t, before, func(m *Manifest) error {
			_, err := m.Remove(skill.InSkills, func(name string) bool { return name == "a" })
			return err
		})
		if strings.ReplaceAll(got, " \n", "\n") != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestAManifestAsPeopleSaveItReadsAsACleanOne(t *testing.T) {
	for _, text := range []string{
		"collections: [pay]\ncommons: false\n", "\ufeffcollections: [pay]\r\ncommons: No\r\n",
		"---\nCollections: pay\ncommons: \"false\"\n...\n",
		"```yaml\ncollections:\n\u00a0\u00a0-\u00a0pay\ncommons:\u00a0false\n```\n",
		"collections:\n  - pay\n  -\ncommons: off",
	} {
		p, err := open(t, text)
		if err != nil || p.Scope().Key() != (&skill.Scope{Collections: []string{"pay"}, Commons: new(false)}).Key() {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"# a\ncolections: [pay]\n":               `:2: there is no key "colections"; did you mean "collections"?`,
		"collections:\n\t- pay\n":                ":2: the line is indented with a tab",
		"skills:\n  - pay: deploy\n":             ":2: write pay:deploy without a space",
		"collections: a, b\n":                    ":1: put the names of collections in brackets",
		"collections:\n  -pay\n":                 ":2: put a space after each dash",
		"commons: flase\n":                       `:1: commons is "flase"`,
		"skills: [a]\nskills: [b]\n":             ":2: skills is also given on line 1",
		"url: https://x.example\n":               ":1: url does not belong here",
		"collections:[pay]\n":                    ":1: expected a key, a colon and a space",
		"skills: [a]\n<<<<<<< HEAD\nexclude: []": ":2: it has git's conflict markers",
		"skills: [a]\n---\nexclude: [b]\n":       "goes on after its first YAML document",
		"skills: [a\nexclude: [b]\n":             "not valid YAML",
	} {
		if _, err := open(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
