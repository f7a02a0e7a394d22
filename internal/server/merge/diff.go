package merge

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A hunk replaces the lines from Start to End of one text with those from ReplStart to ReplEnd of another.
type hunk = lcs.Diff

// diff returns the changes from a to b, in order.
//
// Package lcs gives up past a hundred changed lines, and calls all between them changed. So the texts are first
// cut at the lines that each has once, as patience diff does, and lcs compares only the pieces.
func diff(a, b []string) (hunks []hunk) {
	from := anchor{}
	for _, to := range append(anchors(a, b), anchor{len(a), len(b)}) {
		pieceA, pieceB := a[from.a:to.a], b[from.b:to.b]
		if !slices.Equal(pieceA, pieceB) {
			head, tail := commonEnds(pieceA, pieceB)
			offsetA, offsetB := from.a+head, from.b+head
			for _, h := range lcs.DiffLines(pieceA[head:len(pieceA)-tail], pieceB[head:len(pieceB)-tail]) {
				hunks = append(hunks, hunk{
					Start: offsetA + h.Start, End: offsetA + h.End,
					ReplStart: offsetB + h.ReplStart, ReplEnd: offsetB + h.ReplEnd,
				})
			}
		}
		from = anchor{to.a + 1, to.b + 1}
	}
	return hunks
}

// An anchor is the place of one line in two texts.
type anchor struct{ a, b int }

// anchors returns the longest run of lines that each text has once, and that both have in the same order.
func anchors(a, b []string) []anchor {
	inA, inB := singles(a), singles(b)
	var pairs []anchor
	for i, line := range a {
		if j, shared := inB[line]; shared && j >= 0 && inA[line] == i {
			pairs = append(pairs, anchor{i, j})
		}
	}
	// ends[n] is the pair that ends the best run of n+1, and previous leads from each pair back along its run.
	var ends []int
	previous := make([]int, len(pairs))
	for i, pair := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].b > pair.b })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]anchor, len(ends))
	for n := len(run) - 1; n >= 0; n-- {
		run[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return run
}

// singles has the place of each line, or -1 for one that occurs more than once.
func singles(lines []string) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, seen := places[line]; seen {
			i = -1
		}
		places[line] = i
	}
	return places
}

// commonEnds counts the lines with which two texts both begin, and the further ones with which both end.
func commonEnds(a, b []string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
