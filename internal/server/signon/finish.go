package signon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Result is someone whom the provider vouches for, with what their claims give them.
type Result struct {
	skill.Arrival
	// noAccess says why they have no role, and noName why they have no readable name.
	noAccess, noName string
}

// Explain adds what the provider said to the registry's refusal of the arrival, for the page and for the log.
func (r *Result) Explain(err error) error {
	if !skill.Is(err, skill.Forbidden) {
		return err
	}
	message := skill.AsError(err).Message
	switch {
	case r.noAccess != "":
		message = "you have signed in, but " + r.noAccess + "; show this to an admin"
	case r.noName != "":
		message += "; " + r.noName
	}
	return refuseSubject(r.Subject, message)
}

func refuseSubject(subject, message string) error {
	cause := fmt.Errorf("the subject %s was told: %s", skill.Quote(subject), message)
	return &skill.Error{Code: skill.Forbidden, Message: message, Cause: cause}
}

func refuse(reason string, cause error) error {
	message := "the sign-in was refused: " + reason + "; try again from the start"
	return &skill.Error{Code: skill.Forbidden, Message: message, Cause: cause}
}

// Finish checks what the browser came back with, and returns whom the provider vouches for.
func (p *Provider) Finish(ctx context.Context, callback string, attempt Attempt, answer url.Values) (*Result, error) {
	switch {
	case attempt.State == "" || answer.Get("state") != attempt.State:
		return nil, refuse("its state is not that of a sign-in that this browser began in the last minutes", nil)
	case answer.Has("iss") && !p.isIssuer(answer.Get("iss")):
		return nil, refuse("it came from another issuer", nil)
	case answer.Has("error"):
		reason := "the provider said " + skill.Quote(cmp.Or(answer.Get("error_description"), answer.Get("error")))
		return nil, refuse(reason, errors.New(reason))
	}
	ctx = oidc.ClientContext(ctx, p.http)
	provider, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	config := p.config(provider, callback)
	token, err := config.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return nil, refuse("the provider did not take its code", err)
	}
	who, err := p.verify(ctx, provider, token, attempt)
	if err != nil {
		return nil, err
	}
	if claim := p.options.GroupsClaim; p.usesGroups() && who.sources[0].withholds(claim) {
		// To take this for no groups would end the person's memberships.
		return nil, refuseSubject(who.subject, fmt.Sprintf(tooManyGroups, skill.Quote(claim)))
	}

	// Many providers put the groups, the name or email_verified only at their userinfo endpoint.
	var infoErr error
	if provider.UserInfoEndpoint() != "" && (p.lacksAccessClaims(who) || who.readableName() == "") {
		infoErr = addUserInfo(ctx, provider, token, who)
	}
	if infoErr != nil && p.lacksAccessClaims(who) {
		return nil, refuse("the provider did not say which groups or domain you are in", infoErr)
	}
	result := p.decide(who)
	if infoErr != nil { // it was wanted for the name alone, which only a newcomer needs
		result.Name = ""
		result.noName = "the provider's userinfo endpoint did not give your name"
	}
	return result, nil
}

const tooManyGroups = "you are in too many groups for the provider to send the claim %s, so nothing was changed; " +
	"an admin can have Entra send only the groups that are assigned to the application, or use app roles"

// verify checks the ID token's signature, issuer, audience, expiry and nonce.
func (p *Provider) verify(
	ctx context.Context, provider *oidc.Provider, token *oauth2.Token, a Attempt,
) (*person, error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: p.options.ClientID}).Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, refuse("its ID token has expired", err)
	}
	if err != nil {
		return nil, refuse("its ID token has the wrong signature, issuer or audience", err)
	}
	if a.Nonce == "" || id.Nonce != a.Nonce {
		return nil, refuse("its ID token has the nonce of another sign-in", nil)
	}
	var said claims
	if err := id.Claims(&said); err != nil {
		return nil, refuse("its ID token cannot be read", err)
	}
	return &person{issuer: p.issuer, subject: id.Subject, sources: []claims{said}}, nil
}

func addUserInfo(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, who *person) error {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return err
	}
	if info.Subject != who.subject {
		return errors.New("userinfo is of another subject than the ID token")
	}
	var said claims
	if err := info.Claims(&said); err != nil {
		return err
	}
	who.sources = append(who.sources, said)
	return nil
}

func (p *Provider) usesGroups() bool {
	return slices.ContainsFunc(p.options.Grants, func(g Grant) bool { return !g.isForEveryone() })
}

// lacksAccessClaims reports whether a claim that decides the person's access has not come.
func (p *Provider) lacksAccessClaims(who *person) bool {
	_, hasGroups := who.groups(p.options.GroupsClaim)
	return p.usesGroups() && !hasGroups || len(p.options.Domains) > 0 && who.domain() == ""
}

// decide works out what a person's claims give them.
func (p *Provider) decide(who *person) *Result {
	r := &Result{}
	r.Identity = skill.Identity{Issuer: p.options.Issuer, Subject: who.subject}
	r.Name = who.name()
	if who.readableName() == "" {
		r.noName = who.describeEmail()
	}
	isTheirs := func(domain string) bool { return strings.EqualFold(domain, who.domain()) }
	if len(p.options.Domains) > 0 && !slices.ContainsFunc(p.options.Domains, isTheirs) {
		r.noAccess = "not from a domain that this registry admits; " + who.describeDomain()
		return r
	}
	r.Role, r.Maintains = granted(p.options.Grants, who.groupNames(p.options.GroupsClaim))
	if r.Role == "" {
		r.noAccess = "none of your groups has access to this registry; " + who.describeGroups(p.options.GroupsClaim)
	}
	return r
}
