package signon

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/gate"
)

const googleHost = "accounts.google.com"

// openHosts are the hosts, with those below them, of issuers at which anyone can sign up unless that is turned off.
var openHosts = []string{
	googleHost, "securetoken.google.com", "gitlab.com", "github.com", "codeberg.org", "gitea.com", "huggingface.co",
	"auth0.com", "b2clogin.com", "ciamlogin.com", "amazonaws.com", "accounts.dev", "kinde.com", "logto.app",
	"login.live.com", "appleid.apple.com", "facebook.com", "linkedin.com", "slack.com", "login.salesforce.com",
	"discord.com", "id.twitch.tv", "login.yahoo.com", "orcid.org",
}

// microsoftHosts serve Entra's tenants, and microsoftOpenTenants are those that stand for everyone.
var (
	microsoftHosts = []string{
		"microsoftonline.com", "microsoftonline.us", "microsoftonline.cn", "login.microsoft.com", "windows.net",
	}
	microsoftOpenTenants = []string{"common", "organizations", "consumers", "9188040d-6c67-4c5b-b112-36a304b66dad"}
)

// An issuer is a provider's URL, in lower case, which tells what kind of provider it is.
type issuer struct {
	host string
	path []string
}

func parseIssuer(text string) (issuer, error) {
	u, err := url.Parse(strings.ToLower(text))
	if err != nil || u.Host == "" || !isPrivate(u) {
		return issuer{}, errors.New("--oidc-issuer must be an https:// URL, unless the provider is on this machine")
	}
	return issuer{host: strings.TrimSuffix(u.Hostname(), "."), path: strings.Split(u.Path, "/")}, nil
}

func (i issuer) isUnder(hosts []string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool { return strings.HasSuffix("."+i.host, "."+host) })
}

// isOpen reports whether the issuer is known to let anyone sign up.
func (i issuer) isOpen() bool {
	return i.isUnder(openHosts) || i.isUnder(microsoftHosts) && slices.ContainsFunc(microsoftOpenTenants, i.hasInPath)
}

func (i issuer) hasInPath(segment string) bool { return slices.Contains(i.path, segment) }

func (i issuer) isGoogle() bool { return i.host == googleHost }

func (i issuer) isKeycloak() bool { return i.hasInPath("realms") }

// isEntraTenant reports whether the issuer is one organisation's own tenant, which has an id.
func (i issuer) isEntraTenant(id string) bool {
	return id != "" && i.hasInPath(strings.ToLower(id)) && !i.isOpen()
}

// isPrivate reports whether nobody on the network can read a request to a URL.
func isPrivate(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && gate.IsLoopback(u.Hostname())
}

// privateTransport keeps the client's secret and people's tokens off plain HTTP, wherever the provider's
// discovery document or a redirect points.
type privateTransport struct{ next http.RoundTripper }

func (t privateTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if isPrivate(r.URL) {
		return t.next.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close()
	}
	return nil, errors.New("the provider's endpoints must be https:// URLs, unless they are on this machine")
}
