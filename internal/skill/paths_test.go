package skill

import (
	"strings"
	"testing"
)

func TestPlaceholdersAreFilledAndNothingElse(t *testing.T) {
	for text, want := range map[string]string{
		"Run ${CLAUDE_SKILL_DIR}/a.py, then {baseDir}/b.": "Run /s/a.py, then /s/b.",
		`"$CLAUDE_PLUGIN_ROOT"/x ${CLAUDE_PLUGIN_ROOT}`:   `"/p"/x /p`,
		"cd {baseDir}": "cd /s",
		"${baseDir}/x ../y $CLAUDE_SKILL_DIRS ${CLAUDE_X}": "${baseDir}/x ../y $CLAUDE_SKILL_DIRS ${CLAUDE_X}",
	} {
		if got := (Folder{Dir: "/s", PluginRoot: "/p"}).Fill(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func laidOut(t *testing.T) *Content {
	c := &Content{Name: "own", Body: "../lib/a.md ../shared-rules/r.md ../peer/a.md", Files: []File{
		{Path: "_outside/scripts/scan.sh"}, {Path: "_outside/skills/shared-rules/r.md"}, {Path: "forms.md"},
	}}
	if !c.SetLayout(Layout{Home: "skills/own", PluginRoot: "../..", Skills: map[string]string{"../lib": "Acme Lib"}}) {
		t.Fatal("the layout was not taken")
	}
	return c
}

func TestAFlatFolderGetsPathsThatWorkThere(t *testing.T) {
	for text, want := range map[string]string{
		"${CLAUDE_PLUGIN_ROOT}/scripts/scan.sh.":       "/s/_outside/scripts/scan.sh.",
		`"${CLAUDE_PLUGIN_ROOT}"/scripts/`:             `"/s"/_outside/scripts/`,
		"${CLAUDE_PLUGIN_ROOT}/skills/own/forms.md":    "/s/forms.md",
		"${CLAUDE_PLUGIN_ROOT}/skills/peer/a.md":       "/s/../peer/a.md",
		"cd ${CLAUDE_PLUGIN_ROOT}":                     "cd /s/_outside",
		"[r](../shared-rules/r.md#top) ../lib/a.md":    "[r](_outside/skills/shared-rules/r.md#top) ../acme-lib/a.md",
		"{baseDir}/../lib/a.md {baseDir}/forms.md":     "/s/../acme-lib/a.md /s/forms.md",
		"../peer/a.md ../../../etc/passwd ../nowhere/": "../peer/a.md ../../../etc/passwd ../nowhere/",
	} {
		if got := laidOut(t).Flatten(text, "/s"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestALayoutSaysWhichFoldersAreSkills(t *testing.T) {
	if got := cited(*laidOut(t)); got != "Acme Lib! peer!" {
		t.Errorf("got %q", got)
	}
}

func TestALayoutThatCouldLeaveTheCacheIsNotTaken(t *testing.T) {
	for _, l := range []Layout{
		{Home: "../x", PluginRoot: "."}, {Home: "/x", PluginRoot: "."}, {Home: "x", PluginRoot: "/etc"},
		{Home: "x", PluginRoot: strings.Repeat("../", 9) + "x"},
		{Home: "x", PluginRoot: ".", Skills: map[string]string{`..\..\x`: "a"}},
	} {
		if new(Content).SetLayout(l) {
			t.Errorf("%+v was taken", l)
		}
	}
}

func TestAFileIsFoundAsTheTextNamesItOrHintedAt(t *testing.T) {
	for name, want := range map[string]string{
		"./forms.md": "forms.md", "../shared-rules/r.md": "_outside/skills/shared-rules/r.md",
		"${CLAUDE_PLUGIN_ROOT}/scripts/scan.sh": "_outside/scripts/scan.sh", "{baseDir}/forms.md": "forms.md",
		"FORMS.md": `did you mean "forms.md"`, "docs/form.md": `did you mean "forms.md"`,
		"zebra.txt": "lists its files",
	} {
		if f, err := laidOut(t).File(name); f.Path != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %q and %v, want %s", name, f.Path, err, want)
		}
	}
}
