package catalog

import (
	"cmp"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/search"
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
	// Standing and Deprecation are those of the skill as it is now, whichever revision this is.
	Standing    skill.Standing
	Deprecation *skill.Deprecation
	// Subagents names those of its plugin that the skill calls on.
	Subagents []string

	// alias is set in a copy that a list or a match gives, if the skill's own name means another in the scope.
	// askedAs is set in one that was found by a former name.
	alias, askedAs string
	// unlisted is Content.Unlisted.
	unlisted bool

	body                  *body
	slug, command, folder string
	// tools are the registry's tools that the skill lists or names, sorted.
	tools      []string
	references []reference
	// version covers the skill and its rules; digest, also its tool commands and schemas.
	version, digest skill.Hash
}

// newEntry works out what depends on the skill alone. With an analysis, it keeps the body compressed,
// and s needs its body only if it has rules.
// The entry of a recalled revision has none of its content, so no route can deliver that by mistake.
func newEntry(s skill.Skill, analysis *skill.Analysis) *Entry {
	if s.Recall != nil {
		s.Withhold()
		analysis = nil
	}
	e := &Entry{Skill: &s, slug: s.Slug(), command: s.Command(), references: referencesOf(&s, analysis)}
	e.Deprecation = s.Deprecation()
	e.Standing = s.Standing(e.Deprecation != nil)
	e.unlisted = s.UserOnly || e.Deprecation != nil
	e.folder = skill.FolderName(s.Name)
	if e.folder == e.slug {
		e.folder = e.slug // one copy
	}
	if analysis == nil {
		e.RuleMarkers = skill.RuleIDs(s.Body)
		e.body = &body{size: len(s.Body), plain: s.Body}
	} else {
		e.RuleMarkers = analysis.RuleMarkers
		e.body = &body{size: analysis.BodyBytes, packed: analysis.Body}
	}
	s.Body = ""
	return e
}

// ListedName is the name by which the scope that gave the entry knows the skill.
func (e *Entry) ListedName() string { return cmp.Or(e.alias, e.Name) }

// Unlisted reports whether the skill is kept out of what a model is offered.
func (e *Entry) Unlisted() bool { return e.unlisted }

// Notices say what has become of the skill. Whoever delivers it passes them on.
func (e *Entry) Notices() []string {
	notices := []string{}
	if e.askedAs != "" {
		notices = append(notices, delivery.RenameNotice(e.askedAs, e.QualifiedName()))
	}
	if notice := delivery.StandingNotice(e.Standing, e.Deprecation); notice != "" {
		notices = append(notices, notice)
	}
	return notices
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
	document := search.DocumentOf(e.Content())
	document.Examples = e.Examples
	return document
}

// matchable reports whether a task is ranked against the skill. A deprecated one leads to its successor.
func (e *Entry) matchable() bool { return !e.Archived() && !e.UserOnly && !e.IsParts() }
