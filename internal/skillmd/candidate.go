package skillmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file has the steps between finding skills and publishing them, which an import and an upload share.

// Candidate is a skill whose SKILL.md has been read.
type Candidate struct {
	Folder *Folder
	*Document
}

// ReadToPublish is Read, with the warnings. It returns no document for a copy that was written for an agent.
func (f *Folder) ReadToPublish() (*Document, []Finding, error) {
	document, err := f.Read()
	switch {
	case f.Installed() || err == nil && document.Rendered:
		const reason = "skillgraph wrote this copy for an agent; " +
			"to change the skill, run `skillgraph edit SKILL`, or export it"
		return nil, []Finding{f.tree.skipped(f.document, reason)}, nil
	case err != nil:
		return nil, nil, err
	}
	return document, document.Warnings, nil
}

// Bundle is Folder.Bundle with all else that the publisher should be warned of.
func (c Candidate) Bundle() (*skill.Bundle, []Finding, error) {
	var warnings []Finding
	if c.LacksCommand && !c.UserFacing {
		const message = "it takes arguments but is no slash command; " +
			"add user_facing: true, or import with --slash-commands"
		warnings = append(warnings, Finding{File: c.Folder.Path(), Message: message})
	}
	bundle, skipped, err := c.Folder.Bundle(c.Content)
	if err != nil {
		return nil, warnings, err
	}
	return bundle, slices.Concat(warnings, skipped, c.Folder.Dangers(c.Document, bundle)), nil
}

// WhyNoSkill explains a search that found none, given what it skipped.
func WhyNoSkill(skipped []Finding) string {
	hiding := slices.DeleteFunc(slices.Clone(skipped), func(f Finding) bool { return !f.HidesSkill })
	if len(hiding) == 0 {
		return "there is no SKILL.md in it or below it"
	}
	message := fmt.Sprintf("no skill was read, since %s was passed over (%s)", hiding[0].File,
		strings.TrimPrefix(hiding[0].Message, "skipped: "))
	if len(hiding) > 1 {
		message += fmt.Sprintf(", along with %d more", len(hiding)-1)
	}
	return message
}

// Clashes reports on skills with one name.
// Exact copies get a remark each, after the first; otherwise every one is refused.
func Clashes(namesakes []Candidate) (findings []Finding) {
	if len(namesakes) == 1 {
		return nil
	}
	prints := make([]string, len(namesakes))
	for i, c := range namesakes {
		if bundle, _, err := c.Folder.Bundle(c.Content); err == nil {
			prints[i] = string(bundle.Identify())
		}
	}
	for i, c := range namesakes {
		finding := Finding{File: c.Folder.Path(), Message: "skipped: it is a copy of " + namesakes[0].Folder.Path()}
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

func clash(c, other Candidate) string {
	if !strings.EqualFold(c.Name, other.Name) {
		return fmt.Sprintf(
			"the name %q has the slug %q, and so does %q in %s; rename one, since a slug keeps only letters and digits",
			c.Name, c.Slug(), other.Name, other.Folder.Path(),
		)
	}
	return fmt.Sprintf(
		"the name %q is also that of %s, which differs; rename one, or import them into different collections", c.Name,
		other.Folder.Path(),
	)
}
