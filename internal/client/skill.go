package client

import (
	"cmp"
	"encoding/json"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// The API and skill.Content name their fields alike. Both conversions here rely on that, and so miss none.

// ImportSkillInput is a whole skill, as importSkills takes it.
type ImportSkillInput struct {
	skill.Content
	// These are sent even when they are empty.
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Body        string      `json:"body"`
	UserFacing  bool        `json:"userFacing"`
	Files       []FileInput `json:"files"`

	Examples []string       `json:"examples"`
	Source   *skill.Sourced `json:"source,omitempty"`
	Replaces string         `json:"replaces,omitempty"`
}

// FileInput is a file to bundle.
type FileInput struct {
	Path       string `json:"path"`
	Data       []byte `json:"data"`
	Executable bool   `json:"executable"`
}

// NewImportSkillInput returns a bundle as importSkills takes it.
func NewImportSkillInput(b *skill.Bundle) ImportSkillInput {
	input := ImportSkillInput{Content: b.Content, Name: b.Name, Description: b.Description, Body: b.Body, UserFacing: b.UserFacing, Examples: b.Examples}
	for _, f := range b.Files {
		data := append([]byte{}, b.Blobs[f.Digest]...) // never nil, which would be null
		input.Files = append(input.Files, FileInput{Path: f.Path, Data: data, Executable: f.Executable})
	}
	return input
}

// Content returns what the author of a fetched skill wrote.
func (s *Skill) Content() (c skill.Content, err error) {
	rest := *s
	rest.Body, rest.Instructions = "", "" // they are most of its bytes
	data, err := json.Marshal(&rest)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(data, &c)
	c.Body = s.Body
	return c, err
}

// Delivery is a fetched skill as the audience that it was fetched for reads it.
func (s *Skill) Delivery(audience skill.Audience) *skill.Delivery {
	d := &skill.Delivery{
		Name: s.Name, Description: s.Description, Audience: audience, Instructions: s.Instructions,
		Origin: skill.Origin(s.Provenance.Origin), Layer: skill.Layer(s.Provenance.Layer),
		Author: s.Provenance.Author, Revision: s.Provenance.Revision, Archived: s.Archived, UserOnly: s.UserOnly,
		Requires: len(s.Requirements) > 0, Approver: orEmpty(s.Provenance.Approver),
	}
	if skill.IsProposalID(s.Id) {
		d.Proposal = s.Id
	}
	if collection := s.Collection(); collection != skill.CommonsName {
		d.Collection = collection
	}
	d.Source = s.Provenance.Source.Sourced()
	if s.Frontmatter != nil {
		d.Arguments = skill.ArgumentsOf(skill.JSON(*s.Frontmatter))
	}
	for _, r := range s.References {
		if r.Required && r.Skill == nil {
			d.Missing = append(d.Missing, r.Name)
		}
	}
	for _, f := range s.Files {
		d.Files = append(d.Files, skill.File{Path: f.Path, Digest: f.Digest, Size: f.Size, Executable: f.Executable})
	}
	for _, c := range s.ToolCommands {
		d.Commands = append(d.Commands, skill.ToolCommand(c))
	}
	for _, schema := range s.Schemas {
		d.Schemas = append(d.Schemas, skill.EntitySchema{Name: schema.Name, Description: schema.Description, Definition: skill.JSON(schema.Definition)})
	}
	return d
}

// Collection is the name of the skill's collection; empty for a private skill.
func (s *Summary) Collection() string { return orEmpty(s.Provenance.Collection) }

// Ref is what a person types to mean the skill from anywhere.
func (s *Summary) Ref() string {
	if skill.IsProposalID(s.Id) {
		return s.Id
	}
	if s.QualifiedName == s.Name {
		return s.Slug
	}
	return skill.RefIn(s.Collection(), s.Slug).String()
}

// Sourced returns a source, which may be nil, as a domain value.
func (s *Source) Sourced() *skill.Sourced {
	if s == nil {
		return nil
	}
	return &skill.Sourced{Source: skill.Source{URL: s.Url, Ref: orEmpty(s.Ref), Plugin: orEmpty(s.Plugin)}, Path: s.Path, Commit: orEmpty(s.Commit)}
}

func orEmpty(text *string) string { return *cmp.Or(text, new("")) }
