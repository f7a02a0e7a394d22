package signon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A person is all that the provider said at one sign-in.
type person struct {
	issuer  issuer
	subject string
	// sources has the ID token's claims, and then those of userinfo, if it was asked. They are kept apart, so that
	// one's email_verified never vouches for the other's email.
	sources []claims
}

// first returns the first text that a source gives.
func (p *person) first(read func(claims) string) string {
	for _, source := range p.sources {
		if text := read(source); text != "" {
			return text
		}
	}
	return ""
}

func (p *person) text(name string) string {
	return p.first(func(c claims) string { return c.text(name) })
}

func (p *person) verifiedEmail() string {
	return p.first(func(c claims) string { return c.verifiedEmail(p.issuer) })
}

// domain is the one that the person is known to belong to; empty if there is none.
func (p *person) domain() string {
	if p.issuer.isGoogle() {
		return p.text("hd") // a personal account can have a verified address at any domain
	}
	email := p.verifiedEmail()
	if !isEmail(email) {
		return ""
	}
	return email[strings.LastIndexByte(email, '@')+1:]
}

// readableName is the person's user name or verified email; empty if neither can be a user's name here.
// A user name that looks like an email proves nothing, since people often choose their own.
func (p *person) readableName() string {
	if name := p.text("preferred_username"); !isEmail(name) && skill.ValidateUser(name) == nil {
		return name
	}
	if email := p.verifiedEmail(); skill.ValidateUser(email) == nil {
		return email
	}
	return ""
}

// name only labels a newcomer. Nobody is recognised by it.
func (p *person) name() string {
	name := p.readableName()
	if name == "" && !isEmail(p.subject) {
		return p.subject
	}
	return name
}

// groups returns the values of a claim, and whether the claim came at all.
func (p *person) groups(claim string) (_ []string, came bool) {
	for _, source := range p.sources {
		if value := source.find(claim); value != nil {
			return texts(value), true
		}
	}
	return nil, false
}

// groupNames returns every name by which a grant may mean one of the person's groups.
func (p *person) groupNames(claim string) []string {
	groups, _ := p.groups(claim)
	names := slices.Clone(groups)
	if p.issuer.isKeycloak() { // it sends the group platform as its path, /platform
		for _, group := range groups {
			names = append(names, strings.TrimPrefix(group, "/"))
		}
	}
	return names
}

// describeGroups says what a claim held, and which other claims might have been meant.
func (p *person) describeGroups(claim string) string {
	var text string
	switch groups, came := p.groups(claim); {
	case !came:
		text = "the provider sent no claim " + skill.Quote(claim)
	case len(groups) == 0:
		text = fmt.Sprintf("the claim %s is empty", skill.Quote(claim))
	default:
		text = fmt.Sprintf("the claim %s has %s", skill.Quote(claim), quoteSome(groups))
	}
	var others []string
	for _, source := range p.sources {
		others = append(others, source.groupClaims()...)
	}
	others = slices.DeleteFunc(skill.Distinct(others), func(name string) bool { return name == claim })
	if len(others) > 0 {
		text += "; `--oidc-groups-claim` could name one of these instead: " + quoteSome(others)
	}
	return text
}

// describeDomain says what the person's domain was taken from.
func (p *person) describeDomain() string {
	switch {
	case !p.issuer.isGoogle():
		return p.describeEmail()
	case p.domain() == "":
		return `the provider sent no claim "hd", so this is not a Google Workspace account`
	}
	return `the claim "hd" has ` + skill.Quote(p.domain())
}

func (p *person) describeEmail() string {
	switch {
	case p.verifiedEmail() != "":
		return "your verified email is " + skill.Quote(p.verifiedEmail())
	case p.text("email") != "":
		return fmt.Sprintf(`the claim "email_verified" is not true for your email %s`, skill.Quote(p.text("email")))
	}
	return "the provider sent no verified email"
}

// quoteSome quotes the first few texts, and counts the rest.
func quoteSome(all []string) string {
	quoted := make([]string, len(all))
	for i, text := range all {
		quoted[i] = skill.Quote(text)
	}
	return skill.ListNames(quoted, len(quoted))
}
