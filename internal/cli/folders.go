package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// foundSkills is what lies under the paths of a command line.
type foundSkills struct {
	folders          []*skillmd.Folder
	skipped, refused []skillmd.Finding
	trees            []*skillmd.Tree
}

func findSkills(paths []string) *foundSkills {
	found, seen := &foundSkills{}, map[string]bool{}
	for _, path := range paths {
		tree, err := skillmd.Open(path)
		if finding, ok := errors.AsType[skillmd.Finding](err); ok {
			found.refused = append(found.refused, finding)
			continue
		}
		if len(tree.Folders) == 0 {
			found.refused = append(found.refused, skillmd.Finding{File: path, Message: "there is no SKILL.md in it or below it", Code: skill.Invalid, Severe: true})
		}
		found.trees = append(found.trees, tree)
		found.skipped, found.refused = append(found.skipped, tree.Skipped...), append(found.refused, tree.Refused...)
		for _, folder := range tree.Folders {
			if absolute, _ := filepath.Abs(folder.Path()); !seen[absolute] {
				seen[absolute], found.folders = true, append(found.folders, folder)
			}
		}
	}
	return found
}

func (f *foundSkills) close() {
	for _, tree := range f.trees {
		_ = tree.Close() // only read
	}
}

// A candidate is a skill whose SKILL.md has been read.
type candidate struct {
	folder  *skillmd.Folder
	content skill.Content
}

// byName groups candidates whose names are one to the registry, in order of first appearance.
func byName(all []candidate) (groups [][]candidate) {
	places := map[string]int{}
	for _, c := range all {
		at, ok := places[c.content.Slug()]
		if !ok {
			at, groups = len(groups), append(groups, nil)
			places[c.content.Slug()] = at
		}
		groups[at] = append(groups[at], c)
	}
	return groups
}

// clashes reports on skills with one name. Exact copies get a remark each, after the first; otherwise every one is refused.
func clashes(namesakes []candidate) (findings []skillmd.Finding) {
	if len(namesakes) == 1 {
		return nil
	}
	prints := make([]string, len(namesakes))
	for i, c := range namesakes {
		if bundle, _, err := c.folder.Bundle(c.content); err == nil {
			prints[i] = string(bundle.Identify())
		}
	}
	for i, c := range namesakes {
		finding := skillmd.Finding{File: c.folder.Path(), Message: "skipped: it is a copy of " + namesakes[0].folder.Path()}
		if other := slices.IndexFunc(prints, func(p string) bool { return p != prints[i] }); other >= 0 {
			finding.Message = fmt.Sprintf("the name %q is also that of %s, which differs; rename one", c.content.Name, namesakes[other].folder.Path())
			finding.Line, finding.Code, finding.Severe = 1, skill.Conflict, true
		} else if i == 0 {
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}
