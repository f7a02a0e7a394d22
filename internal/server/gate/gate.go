// Package gate stands between HTTP and the registry: it keeps out web pages
// of other origins, turns a request into a session, and holds callers to their budgets.
package gate

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// PositionHeader carries the place in the change log that a request must see.
	PositionHeader = "Skillgraph-Position"
	// TokenCookie starts the name of the cookie with the token of someone who signed in to the console.
	TokenCookie = "skillgraph_token"
)

// Options configures a Gate.
type Options struct {
	// Local says that only this machine is meant to reach the server.
	Local bool
	// BehindProxy trusts the X-Forwarded-For and X-Forwarded-Proto headers.
	BehindProxy bool
	// LimitLocalUser gives the one user of a server without tokens a budget like anyone's.
	LimitLocalUser bool
	// PublicURL is where people reach the server; empty to go by each request.
	PublicURL string
	Log       *slog.Logger
}

// Gate admits requests to one registry.
type Gate struct {
	registry     *registry.Registry
	budgets      *budget.Budgets
	options      Options
	origins      *http.CrossOriginProtection
	failedLogins failedLogins
}

// New returns a Gate.
func New(r *registry.Registry, budgets *budget.Budgets, options Options) *Gate {
	return &Gate{
		registry:     r,
		budgets:      budgets,
		options:      options,
		origins:      http.NewCrossOriginProtection(),
		failedLogins: newFailedLogins(),
	}
}

// Identify puts the registry's identity in an answer, so that a client notices when another one answers.
func (g *Gate) Identify(w http.ResponseWriter) {
	if id := g.registry.ID(); id != "" {
		w.Header()[skill.RegistryHeader] = []string{id}
	}
}

// Header is r.Header.Get for a name that is already canonical, which saves checking that on every request.
func Header(r *http.Request, name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Secret returns the token that a request carries, in its header or the console's cookie; empty if none.
func Secret(r *http.Request) string {
	if header := Header(r, "Authorization"); header != "" {
		return BearerToken(header)
	}
	if r.Header["Cookie"] == nil {
		return ""
	}
	cookie, err := r.Cookie(CookieName(r, TokenCookie))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// CookieName adds the server's port to a name, since a browser shares cookies among the servers of one host.
func CookieName(r *http.Request, name string) string {
	_, port, _ := net.SplitHostPort(r.Host)
	number, _ := strconv.Atoi(port)
	return name + "_" + strconv.Itoa(number)
}

// BearerToken returns the token in an Authorization header, with or without its scheme.
func BearerToken(header string) string {
	if scheme, token, _ := strings.Cut(strings.TrimSpace(header), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return strings.TrimSpace(header)
}

// Admit lets in the holder of a token, once the registry has reached the position that they ask for, if any.
// The session is charged to the pass, which is to be closed.
func (g *Gate) Admit(
	w http.ResponseWriter, r *http.Request, secret, position string,
) (*Pass, *registry.Session, error) {
	session, err := g.Authenticate(r, secret)
	if err != nil {
		return nil, nil, err
	}
	pass, err := g.newPass(w, r, g.callerOf(r, session.Caller))
	if err != nil {
		return nil, nil, err
	}
	if position != "" {
		if session, err = g.reach(session, position, pass.Meter); err != nil {
			pass.Close()
			return nil, nil, err
		}
	}
	session.Meter = pass.Meter
	return pass, session, nil
}

// AdmitStranger lets in a request that has no session, at the cost of its address.
func (g *Gate) AdmitStranger(w http.ResponseWriter, r *http.Request) (*Pass, error) {
	return g.newPass(w, r, g.Address(r))
}

// Open starts the meter of an operation on the connection of a request that was admitted.
func (g *Gate) Open(ctx context.Context, r *http.Request, caller access.Caller) (*budget.Meter, error) {
	return g.budgets.Open(ctx, g.callerOf(r, caller))
}

// Authenticate starts a session for a request's token.
func (g *Gate) Authenticate(r *http.Request, secret string) (*registry.Session, error) {
	session, err := g.registry.Authenticate(secret)
	if err != nil && secret != "" {
		// Only failures count, so that one bad client behind a shared address locks nobody else out.
		if limited := g.failedLogins.count(g.Address(r)); limited != nil {
			return nil, delayRefusal(r, limited)
		}
	}
	if err == nil && session.TokenID == "" && g.options.Local {
		err = checkLocal(r)
	}
	return session, err
}

func (g *Gate) reach(session *registry.Session, header string, meter *budget.Meter) (*registry.Session, error) {
	position, err := strconv.ParseInt(header, 10, 64)
	if err != nil {
		return nil, skill.Errorf(skill.Invalid, "%s must be a number that a write returned in extensions.position",
			PositionHeader)
	}
	if err := g.registry.Reach(position, meter); err != nil {
		return nil, err
	}
	return session.Renew()
}

// callerOf names the budget that pays for a request.
func (g *Gate) callerOf(r *http.Request, caller access.Caller) string {
	switch {
	case caller.SelfMade: // or more tokens would buy more budgets
		return "user " + caller.User
	case caller.TokenID != "":
		return caller.TokenID
	case caller.User == "" || g.options.LimitLocalUser:
		return g.Address(r)
	}
	return budget.Owner
}

// proxyHeaders are what proxies add, and no client sends.
var proxyHeaders = []string{
	"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip",
}

// checkLocal makes sure that a request without a token comes from this machine. A page whose own name was
// pointed at 127.0.0.1 still sends that name. Most proxies say whom they forward, and nginx by default speaks HTTP/1.0.
func checkLocal(r *http.Request) error {
	host := r.Host
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	hasHeader := func(name string) bool { return r.Header[name] != nil }
	proxied := !r.ProtoAtLeast(1, 1) || slices.ContainsFunc(proxyHeaders, hasHeader)
	if proxied || !IsLoopback(strings.Trim(host, "[]")) {
		return skill.Errorf(skill.Forbidden, "without a token this server answers only at localhost, over HTTP/1.1 "+
			"and through no proxy; to serve others, make a token and see --behind-proxy")
	}
	return nil
}

// IsLoopback reports whether a host name or address always means this machine.
func IsLoopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}

// IsSecure reports whether the client's own connection is encrypted.
func (g *Gate) IsSecure(r *http.Request) bool {
	return r.TLS != nil || g.options.BehindProxy && r.Header.Get("X-Forwarded-Proto") == "https"
}

// Address is the client's; for IPv6, the /64 that one machine may have all of.
func (g *Gate) Address(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	address, _ := netip.ParseAddr(host)
	if g.options.BehindProxy {
		// The proxy adds the last entry; a client can forge the others.
		forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		lastEntry := forwarded[strings.LastIndex(forwarded, ",")+1:]
		if client, err := netip.ParseAddr(strings.TrimSpace(lastEntry)); err == nil {
			address = client
		}
	}
	address = address.Unmap()
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
