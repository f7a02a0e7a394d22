package catalog

import (
	"github.com/skillgraph/skillgraph/internal/server/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Entry is a skill with everything that a fetch delivers. It must not be changed.
type Entry struct {
	// Skill lacks its body, which Body and Content give.
	*skill.Skill
	ToolCommands []skill.ToolCommand
	Schemas      []skill.EntitySchema

	// RuleMarkers are the ids that the body asks for. Rules has those of them that existed.
	RuleMarkers []string
	// Superseded marks an earlier revision that a scope pins.
	Superseded bool

	body                  *body
	slug, command, folder string
	// tools are the registry's tools that the skill lists or names, sorted.
	tools      []string
	references []reference
	// version covers the skill and its rules; digest, also its tool commands and schemas.
	version, digest skill.Hash
}

// newEntry works out what depends on the skill alone. If packed is set, that is how it keeps the body.
func newEntry(s skill.Skill, packed []byte) *Entry {
	e := &Entry{
		Skill: &s, slug: s.Slug(), command: s.Command(), RuleMarkers: skill.RuleIDs(s.Body),
		references: referencesOf(&s),
	}
	e.folder = skill.FolderName(s.Name)
	if e.folder == e.slug {
		e.folder = e.slug // one copy
	}
	e.body = &body{size: len(s.Body), packed: packed}
	if packed == nil {
		e.body.plain = s.Body
	}
	s.Body = ""
	return e
}

// FolderName is the name of the skill's folder on disk.
func (e *Entry) FolderName() string { return e.folder }

// Body is the text after the frontmatter, as it was written.
func (e *Entry) Body() string { return e.body.text() }

// Content is everything that the author wrote.
func (e *Entry) Content() *skill.Content {
	c := e.Skill.Content
	c.Body = e.Body()
	return &c
}

// Instructions is the body with each rule marker replaced by the audience's form.
func (e *Entry) Instructions(audience skill.Audience) string {
	return skill.Render(e.Body(), e.Rules, audience)
}

// Size is about the bytes of all that a fetch delivers. It has the list of files, but not their bytes.
func (e *Entry) Size() int {
	size := e.body.size + len(e.Description) + len(e.NotFor) + len(e.Frontmatter)
	for _, rule := range e.Rules {
		size += max(len(rule.Agent), len(rule.CLI))
	}
	for _, c := range e.ToolCommands {
		size += len(c.Tool) + len(c.Command)
	}
	for _, schema := range e.Schemas {
		size += len(schema.Description) + len(schema.Definition)
	}
	for _, f := range e.Files {
		size += len(f.Path) + len(f.Digest)
	}
	return size
}

// Digest changes whenever a fetch of the skill would deliver something else.
func (e *Entry) Digest() string { return e.digest.String() }

// Document is the text that a task is matched against.
func (e *Entry) Document() search.Document {
	document := DocumentOf(e.Content())
	document.Examples = e.Examples
	return document
}

// matchable reports whether a match may offer the skill.
func (e *Entry) matchable() bool { return !e.Archived() && !e.UserOnly }
