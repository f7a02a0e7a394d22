package console

import (
	"slices"
	"strings"
)

// A diffLine reads Text, Changed, Rest. The last two are set where it replaces, or is replaced by, a similar line.
type diffLine struct{ Kind, Text, Changed, Rest string }

// mostLines bounds a diff on a page.
const mostLines = 5000

// diffLines parts a unified diff into lines, without its two lines of heading.
func diffLines(diff string) (lines []diffLine) {
	kinds := map[byte]string{'+': "added", '-': "removed", '@': "gap", ' ': "same"}
	for i, line := range strings.SplitN(diff, "\n", mostLines+1) {
		if i == mostLines && line != "" {
			lines = append(lines, diffLine{Kind: "cut"})
			break
		}
		if i >= 2 && line != "" && kinds[line[0]] != "" {
			lines = append(lines, diffLine{Kind: kinds[line[0]], Text: line[1:]})
		}
	}
	for rest := lines; len(rest) > 0; {
		removed := run(rest, "removed")
		added := run(rest[removed:], "added")
		for i := range min(removed, added) {
			markChange(&rest[i], &rest[removed+i])
		}
		rest = rest[max(1, removed+added):]
	}
	return lines
}

// run counts the lines of a kind at the start.
func run(lines []diffLine, kind string) int {
	if at := slices.IndexFunc(lines, func(l diffLine) bool { return l.Kind != kind }); at >= 0 {
		return at
	}
	return len(lines)
}

// markChange marks the words between what two lines share at their start and at their end. Skills are prose, so lines are long.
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
		line.Text, line.Changed, line.Rest = strings.Join(words[:start], ""), strings.Join(words[start:len(words)-end], ""), strings.Join(words[len(words)-end:], "")
	}
}
