// Package skill holds the domain's values and the rules that need nothing but those values.
package skill

import (
	"strings"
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

// Everyone sees the Commons; only its owner sees a Private skill.
const (
	Commons Layer = "COMMONS"
	Private Layer = "PRIVATE"
)

// Origin says whose words a skill holds.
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
	// Owner is the user whose private layer holds the skill; empty in the commons.
	Owner    string
	Archived bool
	Deleted  bool
	// Seed is the slug of the built-in that this skill began as.
	Seed string
	// Imported is the content that an import last brought here.
	Imported ContentID
}

// With returns the skill with another content, as it is to be published.
func (s *Skill) With(content Content) Skill {
	next := *s
	next.Content = content
	return next
}

// Layer is the layer that holds the skill.
func (s *Skill) Layer() Layer {
	if s.Owner == "" {
		return Commons
	}
	return Private
}

// Live reports whether the skill is neither archived nor deleted.
func (s *Skill) Live() bool { return !s.Archived && !s.Deleted }

// Listing is how the skill stands in lists.
func (s *Skill) Listing() Listing {
	if !s.Live() {
		return Listing{}
	}
	return Listing{Name: s.Name, UserOnly: s.UserOnly}
}

// VisibleTo reports whether user may know that the skill exists.
func (s *Skill) VisibleTo(user string) bool { return s.Owner == "" || s.Owner == user }

// Distinct trims names and drops blank and repeated ones, keeping the order.
func Distinct(names []string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, name := range names {
		if name = strings.TrimSpace(name); !seen[name] {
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
}
