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

const everyone = "*"

func (g Grant) isForEveryone() bool { return g.Group == everyone }

// ParseGrant reads GROUP=reader, editor, admin, member:COLLECTION or maintainer:COLLECTION.
func ParseGrant(text string) (Grant, error) {
	at := strings.LastIndexByte(text, '=') // a directory's group has some in its name
	gives, collection, _ := strings.Cut(strings.ToLower(text[at+1:]), ":")
	g := Grant{Group: strings.TrimSpace(text[:max(0, at)]), Collection: skill.Slug(collection)}
	roles := map[string]skill.Role{"reader": skill.Reader, "editor": skill.Editor, "admin": skill.Admin}
	if g.Collection != "" {
		roles = map[string]skill.Role{"member": skill.Reader, "maintainer": skill.Editor}
	}
	g.Role = roles[strings.TrimSpace(gives)]
	if g.Group == "" || g.Role == "" {
		const choices = "reader, editor, admin, member:COLLECTION or maintainer:COLLECTION"
		return g, fmt.Errorf("%s must be GROUP= and then %s", skill.Quote(text), choices)
	}
	return g, nil
}

// granted adds up what some groups give. The role is empty if they give nothing.
func granted(grants []Grant, groups []string) (role skill.Role, maintains map[string]bool) {
	maintains = map[string]bool{}
	for _, g := range grants {
		if !g.isForEveryone() && !slices.Contains(groups, g.Group) {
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
