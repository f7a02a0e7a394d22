package importer

import (
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A candidate is a skill whose SKILL.md has been read.
type candidate struct {
	found
	*skillmd.Document
	// file is the path of its SKILL.md, for messages.
	file string
	// replaces is the id of the skill that it is under a new name.
	replaces string
}

// Lint returns everything worth saying about what was found.
func (f *Finder) Lint() []skillmd.Finding {
	findings := append([]skillmd.Finding{}, f.Refused...)
	var all []*candidate
	for _, s := range f.skills {
		findings = append(findings, s.folder.Lint()...)
		if document, err := s.folder.Read(); err == nil {
			all = append(all, &candidate{found: s, file: s.folder.Path(), Document: document})
		}
	}
	for _, namesakes := range byName(all) {
		findings = append(findings, clashes(namesakes)...)
	}
	return findings
}

// byName groups candidates whose names are one to the registry, in order of first appearance.
func byName(all []*candidate) (groups [][]*candidate) {
	places := map[[2]string]int{}
	for _, c := range all {
		key := [2]string{c.collection, c.Slug()}
		at, ok := places[key]
		if !ok {
			at = len(groups)
			groups = append(groups, nil)
			places[key] = at
		}
		groups[at] = append(groups[at], c)
	}
	return groups
}

// read is the candidate as the steps that an upload shares take it.
func (c *candidate) read() skillmd.Candidate {
	return skillmd.Candidate{Folder: c.folder, Document: c.Document}
}

func clashes(namesakes []*candidate) []skillmd.Finding {
	all := make([]skillmd.Candidate, len(namesakes))
	for i, c := range namesakes {
		all[i] = c.read()
	}
	return skillmd.Clashes(all)
}
