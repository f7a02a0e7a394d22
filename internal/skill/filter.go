package skill

import "strings"

// Filter picks skills out of a list. What is empty or nil does not narrow it.
type Filter struct {
	// Name is a part of a name or of a slash command, perhaps mistyped.
	Name   string `json:"name,omitempty"`
	Author string `json:"author,omitempty"`

	Private    *bool `json:"private,omitempty"`
	BuiltIn    *bool `json:"builtIn,omitempty"`
	UserFacing *bool `json:"userFacing,omitempty"`
	UserOnly   *bool `json:"userOnly,omitempty"`
	HasFiles   *bool `json:"hasFiles,omitempty"`
}

// Passes reports whether a skill passes all of the filter but its name.
func (f *Filter) Passes(s *Skill) bool {
	is := func(wanted *bool, got bool) bool { return wanted == nil || *wanted == got }
	return (f.Author == "" || strings.EqualFold(f.Author, s.Author)) &&
		is(f.Private, s.Owner != "") && is(f.BuiltIn, s.Origin != UserWritten) &&
		is(f.UserFacing, s.UserFacing) && is(f.UserOnly, s.UserOnly) && is(f.HasFiles, len(s.Files) > 0)
}
