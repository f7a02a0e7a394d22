package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/merge"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A conflict is one place in a merge, with the lines around it.
type conflict struct {
	skill.MergeConflict
	Above, Mine, Other, Below []diffLine
	// Splice is nil unless the place is in the editor's text, so that the other side can be put there.
	Splice *splice
}

// A splice puts Text in place of Length lines, after the first At.
type splice struct {
	At, Length int
	Text       string
}

// String is the splice as a form carries it.
func (s *splice) String() string {
	encoded, _ := json.Marshal(s) // of plain values
	return string(encoded)
}

// showConflicts puts conflicts on a page whose text has my side of each.
func (p *editPage) showConflicts(all []skill.MergeConflict) {
	const around = 2
	text := wholeLines(p.Markdown)
	edited := cmp.Or(p.File, skill.DocumentName)
	free := 0 // the first line that no splice has
	for _, c := range all {
		c.File = cmp.Or(c.File, edited)
		mine := wholeLines(withNewlines(c.Yours))
		shown := conflict{MergeConflict: c}
		if at := nearestRun(text, mine, c.Line-1); c.File == edited && c.Line > 0 && at >= free {
			free = at + len(mine)
			shown.Line = at + 1
			shown.Splice = &splice{At: at, Length: len(mine), Text: withNewlines(c.Theirs)}
			shown.Above = asDiffLines("same", text[max(0, at-around):at])
			shown.Below = asDiffLines("same", text[free:min(len(text), free+around)])
		}
		both := append(asDiffLines("removed", mine), asDiffLines("added", wholeLines(c.Theirs))...)
		markChanges(both)
		shown.Mine, shown.Other = both[:len(mine)], both[len(mine):]
		p.Conflicts = append(p.Conflicts, shown)
	}
}

// wholeLines ends each in a line break.
func wholeLines(text string) []string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return slices.Collect(strings.Lines(text))
}

func asDiffLines(kind string, text []string) (lines []diffLine) {
	for _, line := range text {
		lines = append(lines, diffLine{Kind: kind, Text: strings.TrimRight(line, "\r\n")})
	}
	return lines
}

// nearestRun returns where some lines start in a text, at or close to an expected place; -1 if they do not.
// A merged SKILL.md is written anew, which can move its lines a little.
func nearestRun(text, run []string, expected int) int {
	const reach = 20
	for distance := range reach {
		for _, at := range []int{expected - distance, expected + distance} {
			if at >= 0 && at+len(run) <= len(text) && slices.Equal(text[at:at+len(run)], run) {
				return at
			}
		}
	}
	return -1
}

// applyChoices returns the editor's text with the side that the user chose in each conflict.
// They may have changed the text too, since it was shown.
func applyChoices(v *visit, text string) (string, error) {
	shown := withNewlines(v.form.Get("conflicted"))
	lines := wholeLines(shown)
	var chosen strings.Builder
	done, changes := 0, 0
	for i, field := range v.form["splice"] {
		side := v.form.Get(fmt.Sprint("side-", i))
		if side != "other" && side != "both" {
			continue
		}
		var s splice
		if json.Unmarshal([]byte(field), &s) != nil || s.At < done || s.Length < 0 || s.Length > len(lines)-s.At {
			return text, errUnreadableForm
		}
		kept := s.At
		if side == "both" {
			kept += s.Length
		}
		chosen.WriteString(strings.Join(lines[done:kept], "") + s.Text)
		done = s.At + s.Length
		changes++
	}
	if changes == 0 {
		return text, nil
	}
	merged, conflicts := merge.Text(shown, text, chosen.String()+strings.Join(lines[done:], ""))
	if len(conflicts) > 0 {
		return text, skill.Errorf(skill.Invalid,
			"you have changed the text at line %d, so the other side cannot be put there; "+
				"write what you want there, and choose the first side", conflicts[0].Line)
	}
	return merged, nil
}
