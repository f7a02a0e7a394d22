// Package skill holds the domain's values and the rules that need nothing but those values.
package skill

import (
	"strings"
	"time"
)

// Audience is the kind of reader that instructions are rendered for.
type Audience string

// An Agent calls tools; the CLI audience has only a shell.
const (
	Agent Audience = "AGENT"
	CLI   Audience = "CLI"
)

// Layer says who sees a skill.
type Layer string

// A skill of any collection is in the layer Commons. Only its owner sees a Private one.
const (
	Commons Layer = "COMMONS"
	Private Layer = "PRIVATE"
)

// Origin says whose content a skill holds.
type Origin string

// The origins of a skill.
const (
	BuiltIn       Origin = "BUILT_IN"
	BuiltInEdited Origin = "BUILT_IN_EDITED"
	UserWritten   Origin = "USER"
)

// ReservedCommand always belongs to the host, whatever skill asks for it.
const ReservedCommand = "goal"

// Skill is a skill's identity and state, with one of its revisions: the newest, unless another was asked for.
type Skill struct {
	Revision
	ID string
	Location
	Teaching
	State
	// NamedAt is when it last became the live holder of its name at its location; zero if that is not known.
	NamedAt time.Time
	// Seed is the slug of the built-in that this skill began as.
	Seed string
	// Imported is the content that an import last brought here.
	Imported ContentID
	// Source is where that import read it, and SourcePath its folder there. Source is nil if that is not known.
	Source     *Source
	SourcePath string
	// ImportedInto is the collection that the import named. The skill may have been moved since.
	ImportedInto CollectionID
}

// With returns the skill with another content, as it is to be published.
func (s *Skill) With(content Content) Skill {
	next := *s
	next.Content = content
	return next
}

// Sourced returns where the skill came from; nil if that is not known.
func (s *Skill) Sourced() *Sourced {
	if s.Source == nil {
		return nil
	}
	return &Sourced{Source: *s.Source, Path: s.SourcePath, Commit: s.Commit}
}

// QualifiedName finds the skill from anywhere.
func (s *Skill) QualifiedName() string { return s.Qualify(s.Name) }

// Listing is how the skill stands in lists.
func (s *Skill) Listing() Listing {
	if !s.Live() || s.IsParts() {
		return Listing{}
	}
	return Listing{Name: s.Name, UserOnly: s.Unlisted()}
}

// Distinct trims names and drops blank and repeated ones, keeping the order.
func Distinct(names []string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if !seen[name] {
			seen[name] = true
			kept = append(kept, name)
		}
	}
	return kept
}

// Storage is what one user's private skills take, archived and deleted ones included.
type Storage struct {
	User   string
	Skills int
	Bytes  int64
	// ProposedBytes is what their proposals take until they are approved. It counts against the same quota.
	ProposedBytes int64
}
