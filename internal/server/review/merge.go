package review

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Merge applies to mine what theirs changed in base, line by line. Where both changed the same lines, mine stay, and it is not clean.
func Merge(base, mine, theirs string) (merged string, clean bool) {
	switch {
	case mine == base || mine == theirs:
		return theirs, true
	case theirs == base:
		return mine, true
	case strings.Count(base, "\n")+strings.Count(mine, "\n")+strings.Count(theirs, "\n") > mostLines:
		return mine, false
	}
	ended := func(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }
	own := udiff.Lines(ended(base), ended(mine))
	edits := slices.Clone(own)
	clean = true
	for _, edit := range udiff.Lines(ended(base), ended(theirs)) {
		switch at := slices.IndexFunc(own, func(e udiff.Edit) bool { return collide(e, edit) }); {
		case at < 0:
			edits = append(edits, edit)
		case own[at] != edit:
			clean = false
		}
	}
	merged, err := udiff.Apply(ended(base), edits)
	if err != nil {
		return mine, false
	}
	return merged, clean
}

// collide reports whether two edits change the same text, or add text at one place.
func collide(a, b udiff.Edit) bool {
	return a.Start < b.End && b.Start < a.End || a.Start == b.Start && a.End == b.End
}

// MergeFiles is Merge for lists of files, each of which is taken whole.
func MergeFiles(base, mine, theirs []skill.File) (merged []skill.File) {
	at := func(files []skill.File, path string) skill.File {
		if i := slices.IndexFunc(files, func(f skill.File) bool { return f.Path == path }); i >= 0 {
			return files[i]
		}
		return skill.File{}
	}
	for _, f := range mine {
		if f != at(base, f.Path) {
			merged = append(merged, f)
		}
	}
	for _, f := range theirs {
		if at(mine, f.Path) == at(base, f.Path) {
			merged = append(merged, f)
		}
	}
	return merged
}
