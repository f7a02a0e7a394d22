// Package signon signs people in at an OpenID Connect provider, by the code flow with PKCE.
// It keeps no state: what an attempt needs travels with the browser, so any replica can finish it.
package signon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Options configures a Provider.
type Options struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Scopes are asked for beside openid. If nil, they are profile, email, and groups where the provider allows it.
	Scopes []string
	// GroupsClaim names the claim that lists a person's groups.
	GroupsClaim string
	// Domains, if any, are those to which a person must belong. Without Grants, they make everyone in them a reader.
	Domains []string
	Grants  []Grant
	// Transport reaches the provider; nil for the default.
	Transport http.RoundTripper
}

// IsSet reports whether single sign-on is wanted.
func (o Options) IsSet() bool {
	return o.Issuer != "" || o.ClientID != "" || len(o.Grants) > 0 || len(o.Domains) > 0
}

// Provider is the one that a server's people sign in at.
type Provider struct {
	options Options
	issuer  issuer
	http    *http.Client
	// discovered is the provider's newest description. Each step of a sign-in reads it anew, as often as
	// discoveries allows, so a server starts while its provider is down, and follows its changes.
	discovered  atomic.Pointer[oidc.Provider]
	discoveries *rate.Limiter
}

var domainName = lazy.Regexp(`^[\pL\pN-]+(?:\.[\pL\pN-]+)*$`)

// New checks the options. It makes no request.
func New(options Options) (*Provider, error) {
	if options.Issuer == "" || options.ClientID == "" {
		return nil, errors.New("--oidc-issuer and --oidc-client-id go together; give both")
	}
	issuer, err := parseIssuer(options.Issuer)
	if err != nil {
		return nil, err
	}
	for _, domain := range options.Domains {
		if !domainName().MatchString(domain) {
			return nil, fmt.Errorf("--oidc-domain is %s; write a whole domain, like example.com", skill.Quote(domain))
		}
	}
	if len(options.Domains) > 0 && len(options.Grants) == 0 {
		options.Grants = []Grant{{Group: everyone, Role: skill.Reader}}
	}
	options.GroupsClaim = cmp.Or(options.GroupsClaim, "groups")
	transport := privateTransport{cmp.Or(options.Transport, http.DefaultTransport)}
	p := &Provider{
		options:     options,
		issuer:      issuer,
		http:        &http.Client{Transport: transport, Timeout: 10 * time.Second},
		discoveries: rate.NewLimiter(1, 20),
	}
	if p.admitsEveryone() && issuer.isOpen() {
		return nil, fmt.Errorf("anyone can sign up at %s, so the group * would let anyone in; "+
			"add --oidc-domain with your domain, or name groups instead", options.Issuer)
	}
	return p, nil
}

func (p *Provider) admitsEveryone() bool {
	return len(p.options.Domains) == 0 && slices.ContainsFunc(p.options.Grants, Grant.isForEveryone)
}

// Warning says what is probably wrong with the options; empty if nothing is.
func (p *Provider) Warning() string {
	switch {
	case len(p.options.Grants) == 0:
		return "no --oidc-group or --oidc-domain is given, so single sign-on lets nobody in"
	case p.admitsEveryone():
		return "the group * admits everyone with an account at the provider; " +
			"if people can sign up there, add --oidc-domain"
	}
	return ""
}

// Attempt is what one sign-in must come back with. Only the browser that began it holds it.
type Attempt struct {
	State, Nonce, Verifier string
	// GuessedGroups says that it asked for the scope groups only because the provider advertises that.
	GuessedGroups bool
}

// Begin returns the provider's page to send a browser to. The provider sends it back to callback.
func (p *Provider) Begin(ctx context.Context, callback string) (page string, _ Attempt, _ error) {
	return p.begin(ctx, callback, true)
}

// MustRetry reports whether the provider refused a scope that it advertises, as Keycloak does with one that the client
// was not assigned. The sign-in then goes on with Retry.
func (a Attempt) MustRetry(answer url.Values) bool {
	return a.GuessedGroups && answer.Get("state") == a.State && answer.Get("error") == "invalid_scope"
}

// Retry is Begin without the scope groups.
func (p *Provider) Retry(ctx context.Context, callback string) (page string, _ Attempt, _ error) {
	return p.begin(ctx, callback, false)
}

func (p *Provider) begin(ctx context.Context, callback string, guessGroups bool) (string, Attempt, error) {
	provider, err := p.discover(oidc.ClientContext(ctx, p.http))
	if err != nil {
		return "", Attempt{}, err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	scopes := p.options.Scopes
	if scopes == nil {
		scopes = []string{"profile", "email"}
		attempt.GuessedGroups = guessGroups && advertisesGroups(provider)
	}
	if attempt.GuessedGroups {
		scopes = append(scopes, "groups")
	}
	config := p.config(provider, callback)
	config.Scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	page := config.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier))
	return page, attempt, nil
}

func advertisesGroups(provider *oidc.Provider) bool {
	var offers struct {
		Scopes []string `json:"scopes_supported"`
	}
	return provider.Claims(&offers) == nil && slices.Contains(offers.Scopes, "groups")
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	last := p.discovered.Load()
	if last != nil && !p.discoveries.Allow() {
		return last, nil
	}
	provider, err := oidc.NewProvider(ctx, p.options.Issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok && p.isIssuer(mismatch.Discovered) {
		provider, err = oidc.NewProvider(ctx, mismatch.Discovered)
	}
	switch {
	case err == nil:
		p.discovered.Store(provider)
		return provider, nil
	case last != nil:
		return last, nil
	}
	const message = "the sign-in provider does not answer as it should; the server's log has the cause"
	return nil, &skill.Error{Code: skill.Unavailable, Message: message, Cause: err}
}

// isIssuer allows for the slash that ends Auth0's URL, which people leave out.
func (p *Provider) isIssuer(text string) bool {
	return strings.TrimSuffix(text, "/") == strings.TrimSuffix(p.options.Issuer, "/")
}

func (p *Provider) config(provider *oidc.Provider, callback string) *oauth2.Config {
	return &oauth2.Config{
		ClientID:     p.options.ClientID,
		ClientSecret: p.options.ClientSecret,
		Endpoint:     provider.Endpoint(),
		RedirectURL:  callback,
	}
}
