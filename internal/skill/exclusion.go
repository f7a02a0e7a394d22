package skill

import (
	"path"
	"slices"
	"strings"
)

// maxExclusionBytes bounds the patterns of one source, together.
const maxExclusionBytes = 16 << 10

// Exclusions are patterns for what an import leaves out: the name of a skill or a plugin, or a folder.
// As in .gitignore, the last one that matches decides, and one that starts with ! takes a skill in again.
type Exclusions []string

// Then returns the patterns with some later ones, each of which replaces itself and its opposite.
func (e Exclusions) Then(later ...string) Exclusions {
	all := slices.Clone(e)
	for _, pattern := range Distinct(later) {
		glob, _ := globOf(pattern)
		all = slices.DeleteFunc(all, func(old string) bool { was, _ := globOf(old); return was == glob })
		all = append(all, pattern)
	}
	for len(all) > 0 && strings.HasPrefix(all[0], "!") { // there is nothing to take in again
		all = all[1:]
	}
	return all
}

// Validate reports why the patterns cannot be used.
func (e Exclusions) Validate() error {
	if len(strings.Join(e, "\n")) > maxExclusionBytes {
		return Errorf(TooLarge, "the patterns to exclude take more than 16 KiB")
	}
	for _, pattern := range e {
		glob, _ := globOf(pattern)
		if _, err := path.Match(glob, ""); err != nil || glob == "." || !isLine(pattern) {
			return Errorf(Invalid, "%s is no pattern to exclude; give a name or a folder, perhaps with * in it",
				Quote(pattern))
		}
	}
	return nil
}

// Excludes reports whether a skill is left out. It has some names, and lies at some paths.
func (e Exclusions) Excludes(names, paths []string) bool {
	for _, pattern := range slices.Backward(e) {
		if Matches(pattern, names, paths) {
			_, negated := globOf(pattern)
			return !negated
		}
	}
	return false
}

// Matches reports whether a pattern, with or without its !, is for a skill.
func Matches(pattern string, names, paths []string) bool {
	glob, _ := globOf(pattern)
	fits := func(text string) bool { ok, _ := path.Match(glob, strings.ToLower(text)); return ok }
	if slices.ContainsFunc(names, func(name string) bool { return name != "" && (fits(name) || fits(Slug(name))) }) {
		return true
	}
	for _, folder := range paths {
		for ; folder != "." && folder != "/" && folder != ""; folder = path.Dir(folder) {
			if fits(folder) || fits(path.Base(folder)) {
				return true
			}
		}
	}
	return false
}

// globOf reads a pattern as people type it: ./drafts/, drafts/** and drafts/SKILL.md all mean that folder.
func globOf(pattern string) (glob string, negated bool) {
	glob, negated = strings.CutPrefix(strings.ToLower(strings.TrimSpace(pattern)), "!")
	glob = path.Clean(strings.TrimLeft(strings.ReplaceAll(glob, `\`, "/"), "/"))
	glob = strings.TrimSuffix(strings.TrimSuffix(glob, "/**"), "/"+strings.ToLower(DocumentName))
	return strings.TrimPrefix(glob, "**/"), negated
}
