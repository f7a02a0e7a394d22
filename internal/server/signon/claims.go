package signon

import (
	"maps"
	"slices"
	"strings"
)

// claims are what the provider says of a person in one place: the ID token, or the userinfo endpoint.
type claims map[string]any

// find returns a claim, or nil. A dot in the name is part of it, as in https://example.com/groups, or leads into an
// object, as in realm_access.roles.
func (c claims) find(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	for i, letter := range name {
		if inner, ok := c[name[:i]].(map[string]any); ok && letter == '.' {
			if value := claims(inner).find(name[i+1:]); value != nil {
				return value
			}
		}
	}
	return nil
}

func (c claims) text(name string) string {
	text, _ := c[name].(string)
	return text
}

// isTrue also takes the string that some providers send for a boolean.
func (c claims) isTrue(name string) bool {
	return c[name] == true || strings.EqualFold(c.text(name), "true")
}

// texts reads a claim's value that is a text, or a list of them.
func texts(value any) []string {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	var all []string
	for _, value := range values {
		if text, ok := value.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// withholds reports whether the provider says that it left a claim out, as Entra does with more than 200 groups.
func (c claims) withholds(name string) bool {
	if c.find(name) != nil {
		return false
	}
	elsewhere, _ := c["_claim_names"].(map[string]any)
	return elsewhere[name] != nil || name == "groups" && c.isTrue("hasgroups")
}

// verifiedEmail returns the address that the provider has checked to be the person's; empty if there is none.
func (c claims) verifiedEmail(from issuer) string {
	if c.isTrue("email_verified") {
		return c.text("email")
	}
	if !from.isEntraTenant(c.text("tid")) {
		return ""
	}
	// Entra has no email_verified, and its email is whatever was typed, unless xms_edov vouches for the domain.
	// A member's sign-in name is in a domain that the tenant has proved to own. A guest's comes from elsewhere.
	isGuest := c.text("idp") != "" && !strings.Contains(c.text("idp"), c.text("tid"))
	for _, name := range []string{"preferred_username", "upn"} {
		if !isGuest && isEmail(c.text(name)) {
			return c.text(name)
		}
	}
	if c.isTrue("xms_edov") {
		return c.text("email")
	}
	return ""
}

func isEmail(text string) bool { return strings.Contains(text, "@") }

// groupClaims returns the names of the claims that look as if they hold groups or roles.
func (c claims) groupClaims() []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if inner, ok := c[name].(map[string]any); ok && !strings.HasPrefix(name, "_") {
			for _, innerName := range claims(inner).groupClaims() {
				names = append(names, name+"."+innerName)
			}
			continue
		}
		_, isList := c[name].([]any)
		lower := strings.ToLower(name)
		saysSo := strings.Contains(lower, "group") || strings.Contains(lower, "role")
		if len(texts(c[name])) > 0 && (saysSo || isList && name != "aud" && name != "amr") {
			names = append(names, name)
		}
	}
	return names
}
