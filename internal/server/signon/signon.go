// Package signon signs people in at an OpenID Connect provider, by the code flow with PKCE.
// It keeps no state: what an attempt needs travels with the browser, so any replica can finish it.
package signon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Options configures a Provider.
type Options struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Scopes are asked for beside openid. If nil, they are profile, email, and groups where the provider offers it.
	Scopes []string
	// GroupsClaim names the claim that lists a person's groups.
	GroupsClaim string
	Grants      []Grant
}

// Provider is the one that a server's people sign in at.
type Provider struct {
	options Options
	http    *http.Client
	// discovered is filled at the first sign-in, so that a server starts while its provider is down.
	discovered atomic.Pointer[oidc.Provider]
}

// New checks the options. It makes no request.
func New(options Options) (*Provider, error) {
	issuer, err := url.Parse(options.Issuer)
	switch {
	case options.Issuer == "" || options.ClientID == "":
		return nil, errors.New("--oidc-issuer and --oidc-client-id go together; give both")
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && (issuer.Scheme != "http" || !gate.IsLoopback(issuer.Hostname())):
		return nil, errors.New("--oidc-issuer must be an https:// URL, unless the provider is on this machine")
	}
	options.GroupsClaim = cmp.Or(options.GroupsClaim, "groups")
	return &Provider{options: options, http: &http.Client{Timeout: 10 * time.Second}}, nil
}

// Attempt is what one sign-in must come back with. Only the browser that began it holds it.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns the provider's page to send a browser to. The provider sends it back to callback.
func (p *Provider) Begin(ctx context.Context, callback string) (page string, _ Attempt, _ error) {
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	provider, err := p.discover(oidc.ClientContext(ctx, p.http))
	if err != nil {
		return "", attempt, err
	}
	return p.config(provider, callback).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := p.discovered.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(ctx, p.options.Issuer)
	if err != nil {
		return nil, &skill.Error{Code: skill.Unavailable, Message: "the sign-in provider does not answer as it should; the server's log has the cause", Cause: err}
	}
	p.discovered.Store(provider)
	return provider, nil
}

func (p *Provider) config(provider *oidc.Provider, callback string) *oauth2.Config {
	scopes := p.options.Scopes
	if scopes == nil {
		var offers struct {
			Scopes []string `json:"scopes_supported"`
		}
		if scopes = []string{"profile", "email"}; provider.Claims(&offers) == nil && slices.Contains(offers.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	return &oauth2.Config{
		ClientID: p.options.ClientID, ClientSecret: p.options.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: callback, Scopes: append([]string{oidc.ScopeOpenID}, scopes...),
	}
}

// Finish checks what the browser came back with, and returns whom the provider vouches for.
func (p *Provider) Finish(ctx context.Context, callback string, attempt Attempt, answer url.Values) (arrival skill.Arrival, _ error) {
	switch {
	case attempt.State == "" || answer.Get("state") != attempt.State:
		return arrival, refuse("its state is not that of a sign-in that this browser began in the last minutes", nil)
	case answer.Has("iss") && answer.Get("iss") != p.options.Issuer:
		return arrival, refuse("it came from another issuer", nil)
	case answer.Has("error"):
		return arrival, refuse("the provider said "+skill.Quote(cmp.Or(answer.Get("error_description"), answer.Get("error"))), nil)
	}
	ctx = oidc.ClientContext(ctx, p.http)
	provider, err := p.discover(ctx)
	if err != nil {
		return arrival, err
	}
	token, err := p.config(provider, callback).Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return arrival, refuse("the provider did not take its code", err)
	}
	id, err := p.verify(ctx, provider, token, attempt)
	if err != nil {
		return arrival, err
	}
	claims, err := p.claimsOf(ctx, provider, token, id)
	if err != nil {
		return arrival, refuse("the provider did not say which groups you are in", err)
	}
	arrival = skill.Arrival{Identity: skill.Identity{Issuer: p.options.Issuer, Subject: id.Subject}, Name: claims.name(id.Subject)}
	arrival.Role, arrival.Maintains = granted(p.options.Grants, claims.list(p.options.GroupsClaim))
	return arrival, nil
}

// verify checks the ID token's signature, issuer, audience, expiry and nonce.
func (p *Provider) verify(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, attempt Attempt) (*oidc.IDToken, error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: p.options.ClientID}).Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return nil, refuse("its ID token has expired", err)
	} else if err != nil {
		return nil, refuse("its ID token has the wrong signature, issuer or audience", err)
	}
	if attempt.Nonce == "" || id.Nonce != attempt.Nonce {
		return nil, refuse("its ID token has the nonce of another sign-in", nil)
	}
	return id, nil
}

// claimsOf returns the ID token's claims. Many providers put the groups and the name only at their userinfo endpoint.
func (p *Provider) claimsOf(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, id *oidc.IDToken) (all claims, _ error) {
	if err := id.Claims(&all); err != nil || all[p.options.GroupsClaim] != nil && all.name("") != "" || provider.UserInfoEndpoint() == "" {
		return all, err
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, err
	} else if info.Subject != id.Subject {
		return nil, errors.New("userinfo is of another subject than the ID token")
	}
	var more claims
	if err := info.Claims(&more); err != nil {
		return nil, err
	}
	maps.Copy(more, all)
	return more, nil
}

func refuse(reason string, cause error) error {
	return &skill.Error{Code: skill.Forbidden, Message: "the sign-in was refused: " + reason + "; try again from the start", Cause: cause}
}
