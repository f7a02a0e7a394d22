package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A diffLine reads Text, Changed, Rest. The last two are set where it replaces, or is replaced by, a similar line.
type diffLine struct{ Kind, Text, Changed, Rest string }

// maxLines bounds a diff on a page, and maxAskedLines one that a reviewer has asked to see whole.
const maxLines, maxAskedLines = 5000, 100_000

// hunkHeading has how many lines a hunk takes from each side; one, where it does not say.
var hunkHeading = lazy.Regexp(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// fileDiffLines parts a diff of several files.
func fileDiffLines(diff string) []diffLine { return firstDiffLines(diff, maxLines) }

// firstDiffLines counts each hunk's lines, so that none can pass for a heading.
func firstDiffLines(diff string, limit int) (lines []diffLine) {
	kinds := map[byte]string{'+': "added", '-': "removed", ' ': "same"}
	left := 0 // of the hunk's lines, with each that is on both sides counted twice
	for i, line := range strings.SplitN(diff, "\n", limit+1) {
		switch hunk := hunkHeading().FindStringSubmatch(line); {
		case line == "" || line[0] == '\\':
		case i == limit:
			lines = append(lines, diffLine{Kind: "cut"})
		case hunk != nil:
			before, _ := strconv.Atoi(cmp.Or(hunk[1], "1"))
			after, _ := strconv.Atoi(cmp.Or(hunk[2], "1"))
			lines = append(lines, diffLine{Kind: "gap", Text: line[1:]})
			left = before + after
		case left > 0 && kinds[line[0]] != "":
			lines = append(lines, diffLine{Kind: kinds[line[0]], Text: line[1:]})
			left--
			if line[0] == ' ' {
				left--
			}
		case !strings.HasPrefix(line, "--- "):
			lines = append(lines, diffLine{Kind: "file", Text: strings.TrimPrefix(line, "+++ b/")})
		}
	}
	markChanges(lines)
	return lines
}

// markChanges marks what differs in each line that replaces another.
func markChanges(lines []diffLine) {
	for rest := lines; len(rest) > 0; {
		removed := run(rest, "removed")
		added := run(rest[removed:], "added")
		for i := range min(removed, added) {
			markChange(&rest[i], &rest[removed+i])
		}
		rest = rest[max(1, removed+added):]
	}
}

// run counts the lines of a kind at the start.
func run(lines []diffLine, kind string) int {
	if at := slices.IndexFunc(lines, func(l diffLine) bool { return l.Kind != kind }); at >= 0 {
		return at
	}
	return len(lines)
}

// markChange marks the words between what two lines share at their start and at their end.
// Skills are prose, so lines are long.
func markChange(before, after *diffLine) {
	a, b := strings.SplitAfter(before.Text, " "), strings.SplitAfter(after.Text, " ")
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	if start+end == 0 {
		return
	}
	for line, words := range map[*diffLine][]string{before: a, after: b} {
		line.Text = strings.Join(words[:start], "")
		line.Changed = strings.Join(words[start:len(words)-end], "")
		line.Rest = strings.Join(words[len(words)-end:], "")
	}
}

// A conflict is one place in a merge, as a page shows it: my lines as removed, and the other side's as added.
type conflict struct {
	skill.MergeConflict
	Lines []diffLine
}

func conflictsOf(all []skill.MergeConflict) (shown []conflict) {
	for _, c := range all {
		var lines []diffLine
		for _, side := range []diffLine{{Kind: "removed", Text: c.Yours}, {Kind: "added", Text: c.Theirs}} {
			for line := range strings.Lines(side.Text) {
				lines = append(lines, diffLine{Kind: side.Kind, Text: strings.TrimRight(line, "\r\n")})
			}
		}
		markChanges(lines)
		shown = append(shown, conflict{c, lines})
	}
	return shown
}
