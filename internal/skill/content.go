package skill

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Content is everything that an author writes. docs/development.md says how to add a field.
//
// A field's JSON name is its name in the API and in the database. A new field
// must be omitempty, so that contents without it keep their ids.
type Content struct {
	Name          string   `json:"name,omitempty"`
	Description   string   `json:"description,omitempty"`
	NotFor        string   `json:"notFor,omitempty"`
	Body          string   `json:"body,omitempty"`
	ToolWhitelist []string `json:"toolWhitelist,omitempty"`
	UserFacing    bool     `json:"userFacing,omitempty"`
	UserOnly      bool     `json:"userOnly,omitempty"`
	Slash         string   `json:"slash,omitempty"`
	// AppliesTo names entity schemas.
	AppliesTo []string `json:"appliesTo,omitempty"`
	// Frontmatter holds every key that has no field here.
	Frontmatter JSON   `json:"frontmatter,omitempty"`
	Files       []File `json:"files,omitempty"`
}

// Slug is the name's key: unique among a layer's live skills.
func (c *Content) Slug() string { return Slug(c.Name) }

// Command is the word that invokes the skill after a slash; empty unless it is user-facing.
func (c *Content) Command() string {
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

// Normalize removes differences that mean nothing, so that equal contents have equal ids.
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

// A ContentID is the SHA-256 of a content's canonical form, in hex.
type ContentID string

// Fingerprint is the short form that list versions and the records of built-ins are made of.
func (id ContentID) Fingerprint() string { return string(id[:min(len(id), 32)]) }

// Identify returns the id of normalized content. Stored ids and clients' list versions depend on it: never change it.
func (c *Content) Identify() ContentID {
	parts := []string{
		c.Name, c.Description, c.NotFor, c.Body, c.Slash, string(c.Frontmatter),
		strconv.FormatBool(c.UserFacing), strconv.FormatBool(c.UserOnly),
		strings.Join(c.ToolWhitelist, "\n"), strings.Join(c.AppliesTo, "\n"),
	}
	for _, f := range c.Files {
		parts = append(parts, f.Path, f.Digest, strconv.FormatBool(f.Executable))
	}
	if later := c.laterFields(); later != "" {
		parts = append(parts, string(later)) // one part, which cannot pass for a file's three
	}
	return ContentID(hex.EncodeToString(hashParts(parts)))
}

// laterFields holds every field that is set and that Identify does not name.
func (c *Content) laterFields() JSON {
	rest := *c
	rest.Name, rest.Description, rest.NotFor, rest.Body, rest.Slash, rest.Frontmatter = "", "", "", "", "", ""
	rest.UserFacing, rest.UserOnly = false, false
	rest.ToolWhitelist, rest.AppliesTo, rest.Files = nil, nil, nil
	data, _ := json.Marshal(rest) // of plain values
	if string(data) == "{}" {
		return ""
	}
	sorted, _ := NewJSON(JSON(data).Value()) // so that the order of the fields does not count
	return sorted
}
