// Package skill holds the domain's values and the rules that need nothing but those values.
package skill

import (
	"slices"
	"strconv"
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

// ReservedToken always belongs to the host, whatever skill asks for it.
const ReservedToken = "goal"

// Content is everything that an author writes. Its JSON form is how revisions are stored.
type Content struct {
	Name          string   `json:"name"`
	Description   string   `json:"description"`
	NotFor        string   `json:"notFor,omitempty"`
	Body          string   `json:"body"`
	ToolWhitelist []string `json:"toolWhitelist,omitempty"`
	UserFacing    bool     `json:"userFacing,omitempty"`
	UserOnly      bool     `json:"userOnly,omitempty"`
	Slash         string   `json:"slash,omitempty"`
	// AppliesTo names entity schemas. Like tools they are names, not links, so that either may be written first.
	AppliesTo []string `json:"appliesTo,omitempty"`
	// Frontmatter holds every key that has no field here.
	Frontmatter JSON   `json:"frontmatter,omitempty"`
	Files       []File `json:"files,omitempty"`
}

// Skill is content as the registry keeps it.
type Skill struct {
	Content
	ID string
	// Owner is the user whose private layer holds the skill; empty in the commons.
	Owner    string
	Archived bool
	Deleted  bool

	Origin    Origin
	Author    string
	Revision  int
	UpdatedAt time.Time
	// Seed is the slug of the built-in that this skill began as.
	Seed string
	// Imported is the fingerprint of what an import last wrote here.
	Imported string
}

// Slug is the name's key: unique among a layer's live skills.
func (c *Content) Slug() string { return Slug(c.Name) }

// Token is the word that invokes the skill after a slash; empty unless it is user-facing.
func (c *Content) Token() string {
	switch {
	case !c.UserFacing:
		return ""
	case c.Slash != "":
		return Slug(c.Slash)
	}
	return c.Slug()
}

// ListedTools returns the tools on the whitelist, without the patterns that
// narrow some of them: "Bash(git add:*)" lists Bash.
func (c *Content) ListedTools() []string {
	names := make([]string, len(c.ToolWhitelist))
	for i, listed := range c.ToolWhitelist {
		name, _, _ := strings.Cut(listed, "(")
		names[i] = strings.TrimSpace(name)
	}
	return names
}

// Normalize removes differences that mean nothing, so that equal skills have equal fingerprints.
func (c *Content) Normalize() {
	c.Name = strings.TrimSpace(c.Name)
	c.Description = strings.TrimSpace(c.Description)
	c.NotFor = strings.TrimSpace(c.NotFor)
	c.Slash = strings.TrimSpace(c.Slash)
	c.ToolWhitelist = Distinct(c.ToolWhitelist)
	c.AppliesTo = Distinct(c.AppliesTo)
	if c.Frontmatter == "{}" {
		c.Frontmatter = ""
	}
	c.Files = slices.SortedFunc(slices.Values(c.Files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

// Fingerprint is equal for two normalized contents exactly when they are the same.
func (c *Content) Fingerprint() string {
	parts := []string{
		c.Name, c.Description, c.NotFor, c.Body, c.Slash, string(c.Frontmatter),
		strconv.FormatBool(c.UserFacing), strconv.FormatBool(c.UserOnly),
		strings.Join(c.ToolWhitelist, "\n"), strings.Join(c.AppliesTo, "\n"),
	}
	for _, f := range c.Files {
		parts = append(parts, f.Path, f.Digest, strconv.FormatBool(f.Executable))
	}
	return HashOf(parts...).String()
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
