package skill

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Limits on a scope.
const (
	MaxScopeCollections = 200
	MaxScopeNames       = 1000
	MaxPins             = 5000
)

// Scope selects skills from those that a caller may see. Its JSON is the API's input.
type Scope struct {
	Collections []string `json:"collections,omitempty"`
	Skills      []string `json:"skills,omitempty"`
	Exclude     []string `json:"exclude,omitempty"`
	Pins        []Pin    `json:"pins,omitempty"`
	// Locked says that the collections and the commons bring no skill that is not pinned or named.
	Locked bool `json:"locked,omitempty"`
	// Each of these is true unless it is given.
	Commons  *bool `json:"commons,omitempty"`
	Private  *bool `json:"private,omitempty"`
	Required *bool `json:"required,omitempty"`
	// RequiredCollections follows Required unless it is given.
	RequiredCollections *bool `json:"requiredCollections,omitempty"`
}

// ScopeKey is where the _meta of an MCP request may hold a scope.
const ScopeKey = "skillgraph/scope"

// Pin holds a skill at a revision.
type Pin struct {
	Skill    string `json:"skill"`
	Revision int    `json:"revision"`
	// Digest, unless it is empty, is the WordsDigest that the revision must have.
	Digest string `json:"digest,omitempty"`
	// Name, unless it is empty, lets a pin that cannot be served cost only its skill: no other gets that name.
	Name string `json:"name,omitempty"`
}

// Alone is the scope that has one collection's skills and nothing else.
func Alone(collection string) *Scope {
	return &Scope{Collections: []string{collection}, Commons: new(false), Private: new(false), Required: new(false)}
}

// Allows reads one of a scope's switches.
func Allows(flag *bool) bool { return flag == nil || *flag }

// AddsRequiredCollections reports whether those come before all else.
func (s *Scope) AddsRequiredCollections() bool {
	return s == nil || Allows(cmp.Or(s.RequiredCollections, s.Required))
}

// IsDefault reports whether the scope, which may be nil, is the commons under the caller's private layer and the
// required collections.
func (s *Scope) IsDefault() bool {
	return s == nil || len(s.Collections)+len(s.Skills)+len(s.Exclude)+len(s.Pins) == 0 &&
		Allows(s.Commons) && Allows(s.Private) && Allows(s.RequiredCollections) && !s.Locked
}

// Key is the same for scopes that select alike. That of the default one is empty.
func (s *Scope) Key() string {
	if s.IsDefault() {
		return ""
	}
	parts := []string{
		fmt.Sprint(Allows(s.Commons), Allows(s.Private), Allows(s.Required), len(s.Collections), len(s.Skills),
			len(s.Exclude)),
	}
	parts = slices.Concat(parts, s.Collections, s.Skills, s.Exclude)
	for _, pin := range s.Pins {
		parts = append(parts, pin.Skill, strconv.Itoa(pin.Revision), pin.Digest)
	}
	if s.Locked || s.RequiredCollections != nil { // only then, since caches on disk are named by the key
		parts = append(parts, fmt.Sprint(s.Locked, s.AddsRequiredCollections()))
	}
	return HashOf(parts...).String()
}

// NamesKey covers the names of the pins, which Key leaves out. They matter only to a pin that cannot be served.
func (s *Scope) NamesKey() Hash {
	names := make([]string, len(s.Pins))
	for i, pin := range s.Pins {
		names[i] = pin.Name
	}
	return HashOf(names...)
}

// Validate refuses a scope that is past a limit.
func (s *Scope) Validate() error {
	switch {
	case len(s.Collections) > MaxScopeCollections:
		return Errorf(TooLarge, "the scope has %d collections; the limit is %d", len(s.Collections),
			MaxScopeCollections)
	case max(len(s.Skills), len(s.Exclude)) > MaxScopeNames:
		return Errorf(TooLarge, "the scope names or excludes more than the limit of %d skills", MaxScopeNames)
	case len(s.Pins) > MaxPins:
		return Errorf(TooLarge, "the scope has %d pins; the limit is %d", len(s.Pins), MaxPins)
	}
	const longest = 8 * MaxNameLength
	long := slices.ContainsFunc(slices.Concat(s.Collections, s.Skills, s.Exclude), func(name string) bool {
		return len(name) > longest
	})
	longPin := func(p Pin) bool { return len(p.Skill)+len(p.Digest) > MaxNameLength || len(p.Name) > longest }
	if long || slices.ContainsFunc(s.Pins, longPin) {
		return Errorf(TooLarge, "the scope has a name that is longer than any skill's")
	}
	return nil
}

// The fields of a scope that a ScopeProblem can be in.
const (
	InCollections = "collections"
	InSkills      = "skills"
	InExclude     = "exclude"
	InPins        = "pins"
	InPrivate     = "private"
)

// ScopeProblem is what is wrong with one value of a scope. For a pin, that is the skill's id.
type ScopeProblem struct {
	Field   string `json:"field"`
	Value   string `json:"value"`
	Message string `json:"message"`
	// Code is set in a warning that costs the scope a skill. It is the one with which a fetch of that skill fails.
	Code Code `json:"code,omitempty"`
}

// ScopeError refuses a scope for one of its values.
func ScopeError(code Code, field, value, message string) error {
	return &Error{Code: code, Message: message, Scope: &ScopeProblem{Field: field, Value: value, Message: message}}
}
