package skill

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what is stored. docs/limits.md states them.
const (
	MaxDocumentBytes    = 1 << 20
	MaxFrontmatterBytes = 64 << 10
	MaxFiles            = 512
	MaxSkillBytes       = 16 << 20
	MaxNameLength       = 200
	MaxPathBytes        = 512
	// MaxRuleBytes and MaxRuleMarkers bound how much a body grows when it is fetched.
	MaxRuleBytes   = 16 << 10
	MaxRuleMarkers = 64
	// MaxDefinitionBytes bounds a tool or an entity schema.
	MaxDefinitionBytes = 256 << 10
)

// Limits on what is asked for.
const (
	MaxPage    = 1000
	MaxMatches = 50
)

// Validate reports the first reason why normalized content cannot be stored.
func (c *Content) Validate() error {
	if err := c.validateSize(); err != nil {
		return err
	}
	if err := validateName("name", c.Name); err != nil {
		return err
	}
	if c.Slash != "" {
		if err := validateName("slash", c.Slash); err != nil {
			return err
		}
	}
	if c.Description == "" {
		return Errorf(Invalid, "the description is empty; say what the skill does and when to use it")
	}
	if err := validateText("description", c.Description, "not_for", c.NotFor, "body", c.Body); err != nil {
		return err
	}
	for _, name := range slices.Concat(c.ToolWhitelist, c.AppliesTo) {
		if !isLine(name) {
			return Errorf(Invalid, "the tool or schema name %s must be one line of text", Quote(name))
		}
	}
	if c.Frontmatter != "" && c.Frontmatter[0] != '{' {
		return Errorf(Invalid, "the frontmatter must be an object")
	}
	return validateFiles(c.Files)
}

// TextBytes is about the size of the content's SKILL.md.
func (c *Content) TextBytes() int {
	return len(c.Name) + len(c.Description) + len(c.NotFor) + len(c.Slash) + len(c.Frontmatter) +
		len(strings.Join(c.ToolWhitelist, ",")) + len(strings.Join(c.AppliesTo, ",")) + len(c.Body)
}

// Bytes is TextBytes and the size of the files.
func (c *Content) Bytes() int {
	total := c.TextBytes()
	for _, f := range c.Files {
		total += f.Size
	}
	return total
}

func (c *Content) validateSize() error {
	total := c.TextBytes()
	front := total - len(c.Body)
	switch {
	case front > MaxFrontmatterBytes:
		return Errorf(TooLarge, "the frontmatter is %d bytes; the limit is 64 KiB", front)
	case total > MaxDocumentBytes:
		return Errorf(TooLarge, "SKILL.md is %d bytes; the limit is 1 MiB, so move reference text to bundled files",
			total)
	case len(c.Files) > MaxFiles:
		return Errorf(TooLarge, "the skill has %d files; the limit is %d", len(c.Files), MaxFiles)
	case len(ruleMarkers(c.Body)) > MaxRuleMarkers:
		return Errorf(TooLarge, "the body has more than %d rule markers", MaxRuleMarkers)
	}
	total = c.Bytes()
	if total > MaxSkillBytes {
		return Errorf(TooLarge, "the skill is %d bytes with its files; the limit is 16 MiB", total)
	}
	return nil
}

func validateName(field, name string) error {
	switch {
	case utf8.RuneCountInString(name) > MaxNameLength:
		return Errorf(TooLarge, "the %s is longer than %d characters", field, MaxNameLength)
	case !isLine(name):
		return Errorf(Invalid, "the %s %s must be one line of text, without control characters", field, Quote(name))
	case Slug(name) == "":
		return Errorf(Invalid, "the %s %s needs at least one letter or digit", field, Quote(name))
	}
	return nil
}

// validateText checks pairs of a field's name and its value.
func validateText(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		if !IsText(pairs[i+1]) {
			return Errorf(Invalid, "the %s is not text: it holds a NUL byte or invalid UTF-8", pairs[i])
		}
	}
	return nil
}

func isLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return IsHidden(r) || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp)
	})
}
