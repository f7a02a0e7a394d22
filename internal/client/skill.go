package client

import (
	"cmp"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// ImportSkillInput is a whole skill, as importSkills takes it. The API and skill.Content name their fields alike.
type ImportSkillInput struct {
	skill.Content
	// These are sent even when they are empty.
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Body        string      `json:"body"`
	UserFacing  bool        `json:"userFacing"`
	Files       []FileInput `json:"files"`

	Examples          []string       `json:"examples"`
	GeneratedExamples []string       `json:"generatedExamples,omitempty"`
	GeneratedFrom     string         `json:"generatedFrom,omitempty"`
	Source            *skill.Sourced `json:"source,omitempty"`
	Commit            *skill.Commit  `json:"commit,omitempty"`
	Replaces          string         `json:"replaces,omitempty"`
}

// Checkpoint is a checkpoint with the name of its collection.
type Checkpoint struct {
	skill.Checkpoint
	Collection string `json:"collection"`
}

// FileInput is a file to bundle.
type FileInput struct {
	Path       string `json:"path"`
	Data       []byte `json:"data"`
	Executable bool   `json:"executable"`
}

// NewImportSkillInput returns a bundle as importSkills takes it.
func NewImportSkillInput(b *skill.Bundle) ImportSkillInput {
	input := ImportSkillInput{
		Content: b.Content, Name: b.Name, Description: b.Description, Body: b.Body, UserFacing: b.UserFacing,
		Examples: b.Examples, GeneratedExamples: b.Generated.Examples, GeneratedFrom: b.Generated.From,
	}
	for _, f := range b.Files {
		data := append([]byte{}, b.Blobs[f.Digest]...) // never nil, which would be null
		input.Files = append(input.Files, FileInput{Path: f.Path, Data: data, Executable: f.Executable})
	}
	return input
}

// Content returns what the author of a fetched skill wrote.
func (s *Skill) Content() skill.Content {
	c := skill.Content{
		Name:          s.OwnName(),
		Description:   s.Description,
		NotFor:        orEmpty(s.NotFor),
		Body:          s.Body,
		ToolWhitelist: s.ToolWhitelist,
		UserFacing:    s.UserFacing,
		UserOnly:      s.UserOnly,
		Slash:         orEmpty(s.Slash),
		AppliesTo:     s.AppliesTo,
	}
	if s.Frontmatter != nil {
		_ = c.Frontmatter.UnmarshalJSON(*s.Frontmatter) // the response that held it was valid JSON
	}
	for _, f := range s.Files {
		c.Files = append(c.Files, skill.File{Path: f.Path, Digest: f.Digest, Size: f.Size, Executable: f.Executable})
	}
	return c
}

// revision returns the fetched revision as a domain value, without its content's id.
func (s *Skill) revision() skill.Revision {
	p := &s.Provenance
	r := skill.Revision{
		Content:   s.Content(),
		Number:    p.Revision,
		Origin:    skill.Origin(p.Origin),
		Author:    p.Author,
		Approver:  orEmpty(p.Approver),
		CreatedAt: p.UpdatedAt,
	}
	for _, rule := range s.Rules {
		r.Rules = append(r.Rules, skill.Rule{ID: rule.Id, Agent: rule.Agent, CLI: rule.Cli})
	}
	return r
}

// Delivery returns a fetched skill for an audience.
func (s *Skill) Delivery(audience skill.Audience) *delivery.Delivery {
	fetched := skill.Skill{Revision: s.revision(), ID: s.Id, Location: s.location()}
	if s.Archived {
		fetched.State = skill.StateArchived
	}
	fetched.Examples = s.Examples
	fetched.Generated = skill.Generation{Examples: s.GeneratedExamples}
	if s.GeneratedFrom != nil {
		fetched.Generated.From = *s.GeneratedFrom
	}
	if from := s.Provenance.Source.Sourced(); from != nil {
		fetched.Source = &from.Source
		fetched.SourcePath = from.Path
		fetched.Commit = from.Commit
	}

	links := delivery.Links{Standing: s.Notices, Subagents: s.Subagents}
	for _, c := range s.ToolCommands {
		links.Commands = append(links.Commands, skill.ToolCommand(c))
	}
	for _, schema := range s.Schemas {
		links.Schemas = append(links.Schemas,
			skill.EntitySchema{
				Name: schema.Name, Description: schema.Description, Definition: skill.JSON(schema.Definition),
			})
	}
	for _, r := range s.References {
		links.References = append(links.References,
			delivery.Reference{Name: r.Name, Required: r.Required, Found: r.Skill != nil})
	}
	return delivery.New(fetched, links, audience)
}

// location has names in place of the owner and of the collection's id, which the API does not give.
func (s *Summary) location() skill.Location {
	switch {
	case s.Provenance.Layer == string(skill.Private):
		return skill.Location{Owner: skill.PrivateName}
	case s.Collection() == skill.CommonsName:
		return skill.Location{}
	}
	return skill.Location{Collection: skill.CollectionID(s.Collection())}
}

// Aliased reports whether a list or a match gave the skill under its qualified name, since another has its own.
func (s *Summary) Aliased() bool { return isAlias(s.Name, s.Slug) }

func isAlias(name, slug string) bool {
	return skill.ParseRef(name).Qualified && skill.Slug(name) != slug
}

// OwnName is the name that the skill's author gave it.
func (s *Summary) OwnName() string {
	if s.Aliased() {
		return skill.ParseRef(s.Name).Name
	}
	return s.Name
}

// Collection is the name of the skill's collection; empty for a private skill.
func (s *Summary) Collection() string { return orEmpty(s.Provenance.Collection) }

// Ref is what a person types to mean the skill from anywhere.
func (s *Summary) Ref() string {
	if skill.IsProposalID(s.Id) {
		return s.Id
	}
	return s.location().Qualify(s.Slug)
}

// Sourced returns a source, which may be nil, as a domain value.
func (s *Source) Sourced() *skill.Sourced {
	if s == nil {
		return nil
	}
	return &skill.Sourced{
		Source: skill.Source{URL: s.Url, Ref: orEmpty(s.Ref), Plugin: orEmpty(s.Plugin)}, Path: s.Path,
		Commit: orEmpty(s.Commit),
	}
}

func orEmpty(text *string) string { return *cmp.Or(text, new("")) }
