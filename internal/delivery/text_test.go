package delivery

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// plain returns the delivery of a skill that has only a name, a description and a body.
func plain(name, body string) *Delivery {
	s := skill.Skill{ID: "id-of-" + name}
	s.Content = skill.Content{Name: name, Description: "About " + name + ".", Body: body}
	s.Number = 1
	return New(s, Links{}, skill.CLI)
}

func (d *Delivery) withFiles(paths ...string) *Delivery {
	for _, path := range paths {
		d.Files = append(d.Files, NewFile(path, []byte(d.Name+"/"+path)).File)
	}
	return d
}

func TestEachNoticeComesWithItsFormsAndNoOthers(t *testing.T) {
	t.Parallel()
	onDisk := &skill.Folder{Dir: "/s", PluginRoot: "/p"}
	body := func(text string) func(*Delivery) { return func(d *Delivery) { d.Instructions = text } }
	for notice, c := range map[string]struct {
		cause func(*Delivery)
		forms form
	}{
		"is not approved":              {func(d *Delivery) { d.ID = "pr_abcdefgh23456777" }, toFollow | quoted},
		"stand for the skill's folder": {body("Run {baseDir}/a."), fetched | invoked},
		"start in its folder: /s":      {func(d *Delivery) { d.Folder = onDisk }, fetched | invoked},
		"${CLAUDE_PLUGIN_ROOT} is /p": {
			func(d *Delivery) { d.Folder = &skill.Folder{PluginRoot: "/p", HasOutside: true} }, fetched | invoked,
		},
		"first read all of /s/SKILL.md": {
			func(d *Delivery) { d.Folder, d.Instructions = onDisk, strings.Repeat("x", LongBytes+1) },
			fetched | invoked,
		},
		"`skillgraph path a` prints": {body(strings.Repeat("x", LongBytes+1)), fetched},
		"this is the cached copy":    {func(d *Delivery) { d.CheckedAt = time.Unix(1, 0) }, fetched | invoked},
		"put on disk: no room":       {func(d *Delivery) { d.Problem = errors.New("no room") }, fetched | invoked},
		"not on disk yet":            {func(d *Delivery) { d.Deferred = true }, fetched | invoked},
		"Windows cannot write aux":   {func(d *Delivery) { d.Unwritable = []string{"aux"} }, fetched | invoked},
		"has not been run":           {body("Status: !`git status`"), toFollow},
		"does not have for you: b.": {
			func(d *Delivery) {
				d.References = []Reference{{"b", true, false}, {"c", true, true}, {"d", false, false}}
			},
			toFollow,
		},
		"Only the user may start":         {func(d *Delivery) { d.UserOnly = true }, fetched},
		"$ARGUMENTS stands for":           {body("Do $ARGUMENTS."), fetched},
		"Paths that begin with my/skills": {body("Run {baseDir}/a."), installed},
	} {
		formsWithNotice := func(d *Delivery) (found form) {
			document, _ := d.Document("my/skills/a")
			for f, text := range map[form]string{
				fetched:   Shortlist([]Match{{Delivery: d}}) + d.Envelope(),
				invoked:   d.Directive(""),
				offered:   LearnedSkills([]*Delivery{d}),
				quoted:    d.Quote("Text."),
				installed: string(document),
			} {
				if strings.Contains(text, notice) {
					found |= f
				}
			}
			return found
		}
		d := plain("a", "Say `hello!` and `bye`.").withFiles("notes.md")
		if found := formsWithNotice(d); found != 0 {
			t.Errorf("%q is in the forms %05b without its cause", notice, found)
		}
		c.cause(d)
		if found := formsWithNotice(d); found != c.forms {
			t.Errorf("%q is in the forms %05b, want %05b", notice, found, c.forms)
		}
	}
}

func TestTheEnvelopeHasItsNoticesBeforeTheStoredText(t *testing.T) {
	t.Parallel()
	notices, stored, _ := strings.Cut(plain("a", "Status: !`git status`").Envelope(), "Stored text follows")
	if !strings.Contains(notices, "has not been run") || !strings.Contains(stored, "git status") {
		t.Errorf("got %q, and then %q", notices, stored)
	}
}

func TestWhatTheUserTypedIsNeverFilledItself(t *testing.T) {
	t.Parallel()
	d := plain("a", "In {baseDir}: $0 $1")
	d.Folder = &skill.Folder{Dir: "/s"}
	want := "[Running the 'a' skill]\n\nThe skill's relative paths start in its folder: /s\n\n" +
		"Follow this procedure:\n\nIn /s: $1 {baseDir}\n\nInput: $1 {baseDir} it's\n"
	if got := d.Directive("$1 {baseDir} it's"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAShortlistKeepsToWhatAnAgentShows(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ matches, bodyBytes, whole int }{
		{3, 10, 3}, {3, LongBytes / 2, 1}, {3, LongBytes + 1, 0}, {500, 1000, 0},
	} {
		var matches []Match
		for range c.matches {
			matches = append(matches, Match{Delivery: plain("a $(b)", strings.Repeat("x", c.bodyBytes))})
		}
		text := Shortlist(matches)
		whole, pointers := strings.Count(text, "=== BEGIN"), strings.Count(text, "run: skillgraph get a-b\n")
		leftOut := strings.Contains(text, "more matches are left out")
		if len(text) > LongBytes || whole != c.whole || leftOut != (whole+pointers < c.matches) {
			t.Errorf("%+v gave %d bytes, %d whole and %d pointers", c, len(text), whole, pointers)
		}
	}
}
