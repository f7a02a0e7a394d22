package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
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

// clashes reports on skills with one name.
// Exact copies get a remark each, after the first; otherwise every one is refused.
func clashes(namesakes []*candidate) (findings []skillmd.Finding) {
	if len(namesakes) == 1 {
		return nil
	}
	prints := make([]string, len(namesakes))
	for i, c := range namesakes {
		if bundle, _, err := c.folder.Bundle(c.Content); err == nil {
			prints[i] = string(bundle.Identify())
		}
	}
	for i, c := range namesakes {
		finding := skillmd.Finding{File: c.file, Message: "skipped: it is a copy of " + namesakes[0].folder.Path()}
		if other := slices.IndexFunc(prints, func(p string) bool { return p != prints[i] }); other >= 0 {
			finding.Message = clash(c, namesakes[other])
			finding.Line = 1
			finding.Code = skill.Conflict
			finding.Severe = true
		} else if i == 0 {
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

func clash(c, other *candidate) string {
	if !strings.EqualFold(c.Name, other.Name) {
		return fmt.Sprintf(
			"the name %q has the slug %q, and so does %q in %s; rename one, since a slug keeps only letters and digits",
			c.Name, c.Slug(), other.Name, other.folder.Path(),
		)
	}
	return fmt.Sprintf(
		"the name %q is also that of %s, which differs; rename one, or import them into different collections", c.Name,
		other.folder.Path(),
	)
}
