package signon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Grant gives the people of one of the provider's groups a role, and perhaps a place in a collection.
type Grant struct {
	// Group is * for everyone whom the provider lets in.
	Group      string
	Role       skill.Role
	Collection string
}

// ParseGrant reads GROUP=reader, editor, admin, member:COLLECTION or maintainer:COLLECTION.
func ParseGrant(text string) (Grant, error) {
	at := strings.LastIndexByte(text, '=') // a directory's group has some in its name
	gives, collection, _ := strings.Cut(strings.ToLower(text[at+1:]), ":")
	g := Grant{Group: strings.TrimSpace(text[:max(0, at)]), Collection: skill.Slug(collection)}
	roles := map[string]skill.Role{"reader": skill.Reader, "editor": skill.Editor, "admin": skill.Admin}
	if g.Collection != "" {
		roles = map[string]skill.Role{"member": skill.Reader, "maintainer": skill.Editor}
	}
	if g.Role = roles[strings.TrimSpace(gives)]; g.Group == "" || g.Role == "" {
		return g, fmt.Errorf("%s must be GROUP= and then reader, editor, admin, member:COLLECTION or maintainer:COLLECTION", skill.Quote(text))
	}
	return g, nil
}

// granted adds up what some groups give. The role is empty if they give nothing.
func granted(grants []Grant, groups []string) (role skill.Role, maintains map[string]bool) {
	maintains = map[string]bool{}
	for _, g := range grants {
		if g.Group != "*" && !slices.Contains(groups, g.Group) {
			continue
		}
		if !role.Includes(g.Role) {
			role = g.Role
		}
		if g.Collection != "" {
			maintains[g.Collection] = maintains[g.Collection] || g.Role == skill.Editor
		}
	}
	return role, maintains
}

// claims are what the provider says of a person.
type claims map[string]any

// name is the first that can be a user's. It only labels a newcomer: nobody is recognised by it.
func (c claims) name(fallback string) string {
	for _, key := range []string{"preferred_username", "email"} {
		if name, _ := c[key].(string); skill.ValidateUser(name) == nil {
			return name
		}
	}
	return fallback
}

// list reads a claim that is a text, or a list of them.
func (c claims) list(key string) (texts []string) {
	values, isList := c[key].([]any)
	if !isList {
		values = []any{c[key]}
	}
	for _, value := range values {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
