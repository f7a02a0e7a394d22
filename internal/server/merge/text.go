// Package merge is the one three-way merge. It returns each conflict with both of its sides, and settles none.
//
// It merges lines as git does: changes that overlap or touch are a conflict, unless they are the same.
package merge

import (
	"math"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Text brings into mine what theirs changed in base. In each conflict the merged text has my side,
// so it may be kept only after a person has seen the conflicts. Those have no File.
func Text(base, mine, theirs string) (merged string, conflicts []skill.MergeConflict) {
	if only, ok := choose(base, mine, theirs); ok {
		return only, nil
	}
	m := merger{base: linesOf(base), mine: side{lines: linesOf(mine)}, theirs: side{lines: linesOf(theirs)}}
	m.mine.hunks = diff(m.base, m.mine.lines)
	m.theirs.hunks = diff(m.base, m.theirs.lines)
	for len(m.mine.hunks)+len(m.theirs.hunks) > 0 {
		m.mergeNextRegion()
	}
	merged = strings.Join(append(m.merged, m.base[m.done:]...), "")
	if ended, _ := choose(endsLine(base), endsLine(mine), endsLine(theirs)); !ended {
		merged = strings.TrimSuffix(merged, "\n")
	}
	return merged, m.conflicts
}

// choose merges values that are taken whole. If both sides changed one differently, it is mine and not ok.
func choose[T comparable](base, mine, theirs T) (_ T, ok bool) {
	if mine == base {
		return theirs, true
	}
	return mine, theirs == base || theirs == mine
}

func endsLine(text string) bool { return text == "" || strings.HasSuffix(text, "\n") }

// linesOf ends every line in a line break, so that a last one without it compares as equal.
func linesOf(text string) []string {
	if !endsLine(text) {
		text += "\n"
	}
	return slices.Collect(strings.Lines(text))
}

// A merger is one merge in progress.
type merger struct {
	base         []string
	mine, theirs side
	// done counts the lines of base that merged has accounted for.
	done      int
	merged    []string
	conflicts []skill.MergeConflict
}

type side struct {
	lines []string
	// hunks are its changes that are yet to be merged.
	hunks []hunk
	// shift is how many lines more than the base it has before those.
	shift int
}

// start is the line of the base at which the side's next change begins.
func (s *side) start() int {
	if len(s.hunks) == 0 {
		return math.MaxInt
	}
	return s.hunks[0].Start
}

// take consumes the side's next change, and returns the line of the base at which it ends.
func (s *side) take() int {
	h := s.hunks[0]
	s.hunks = s.hunks[1:]
	s.shift = h.ReplEnd - h.End
	return h.End
}

// mergeNextRegion merges the next change together with all that overlap or touch it.
func (m *merger) mergeNextRegion() {
	start := min(m.mine.start(), m.theirs.start())
	mineStart, theirStart, end := start+m.mine.shift, start+m.theirs.shift, start
	for min(m.mine.start(), m.theirs.start()) <= end {
		if m.mine.start() <= end {
			end = max(end, m.mine.take())
		} else {
			end = max(end, m.theirs.take())
		}
	}
	base := m.base[start:end]
	mine := m.mine.lines[mineStart : end+m.mine.shift]
	theirs := m.theirs.lines[theirStart : end+m.theirs.shift]
	m.merged = append(m.merged, m.base[m.done:start]...)
	m.done = end
	if slices.Equal(mine, base) {
		m.merged = append(m.merged, theirs...)
		return
	}
	if !slices.Equal(theirs, base) && !slices.Equal(theirs, mine) {
		m.conflicts = append(m.conflicts, conflictOf(len(m.merged), mine, theirs))
	}
	m.merged = append(m.merged, mine...)
}

// conflictOf leaves out the lines with which both sides begin or end. before counts the merged lines above them.
func conflictOf(before int, mine, theirs []string) skill.MergeConflict {
	head, tail := commonEnds(mine, theirs)
	return skill.MergeConflict{
		Line:   before + head + 1,
		Yours:  strings.Join(mine[head:len(mine)-tail], ""),
		Theirs: strings.Join(theirs[head:len(theirs)-tail], ""),
	}
}
