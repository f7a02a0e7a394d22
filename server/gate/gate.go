// Package gate stands between HTTP and the registry: it keeps out web pages
// of other origins, turns a request into a session, and holds callers to their rate.
package gate

import (
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// PositionHeader carries the place in the change log that a request must see.
	PositionHeader = "Skillgraph-Position"
	// TokenCookie holds the token of someone who signed in to the console.
	TokenCookie = "skillgraph_token"
)

// Options configures a Gate.
type Options struct {
	// Local says that only this machine is meant to reach the server.
	Local bool
	// BehindProxy trusts the X-Forwarded-For and X-Forwarded-Proto headers.
	BehindProxy bool
	// Rate is the requests a second allowed to each token, and to each address without one; 0 is no limit.
	Rate float64
	// LimitLocalUser holds the one user of a server without tokens to Rate too.
	LimitLocalUser bool
	Log            *slog.Logger
}

// Gate admits requests to one registry.
type Gate struct {
	registry                    *registry.Registry
	options                     Options
	origins                     *http.CrossOriginProtection
	requests, failedLogins      *limiters
	largeBodies, largeDownloads *semaphore.Weighted
}

// New returns a Gate.
func New(r *registry.Registry, options Options) *Gate {
	const burstSeconds, failedLoginsAtOnce = 2, 10
	return &Gate{
		registry: r, options: options, origins: http.NewCrossOriginProtection(),
		requests:       newLimiters(options.Rate, max(1, int(options.Rate*burstSeconds))),
		failedLogins:   newLimiters(1, failedLoginsAtOnce),
		largeBodies:    semaphore.NewWeighted(largeBodiesBytes),
		largeDownloads: semaphore.NewWeighted(largeBodiesBytes),
	}
}

// SameOrigin refuses a request that a page of another origin made. Following a link is allowed.
func (g *Gate) SameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		checked := r
		if r.Method != http.MethodPost && r.Header.Get("Origin") != "" {
			checked = r.WithContext(r.Context())
			checked.Method = http.MethodPost // a websocket opens with GET, which the check takes for harmless
		}
		if g.origins.Check(checked) != nil {
			WriteError(w, skill.Errorf(skill.Forbidden, "a web page of another origin cannot use this server"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Secret returns the token that a request carries, in its header or the console's cookie; empty if none.
func Secret(r *http.Request) string {
	if header := r.Header.Get("Authorization"); header != "" {
		return BearerToken(header)
	}
	if cookie, err := r.Cookie(TokenCookie); err == nil {
		return cookie.Value
	}
	return ""
}

// BearerToken returns the token in an Authorization header, with or without its scheme.
func BearerToken(header string) string {
	if scheme, token, _ := strings.Cut(strings.TrimSpace(header), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return strings.TrimSpace(header)
}

// Session admits a request by the token that it carries, once the registry has reached the position that it asks for.
func (g *Gate) Session(r *http.Request) (*registry.Session, error) {
	return g.Admit(r, Secret(r), r.Header.Get(PositionHeader))
}

// Admit is Session for a token and a position that came some other way.
func (g *Gate) Admit(r *http.Request, secret, position string) (*registry.Session, error) {
	session, err := g.registry.Authenticate(secret)
	if err != nil {
		// Only failures count, so that one bad client behind a shared address locks nobody else out.
		if secret != "" {
			if limited := g.failedLogins.take(g.address(r)); limited != nil {
				return nil, limited
			}
		}
		return nil, err
	}
	if session.TokenID == "" && g.options.Local {
		if err := checkLocal(r); err != nil {
			return nil, err
		}
	}
	if err := g.Charge(r, session.Caller); err != nil || position == "" {
		return session, err
	}
	return g.reach(session, position)
}

func (g *Gate) reach(session *registry.Session, header string) (*registry.Session, error) {
	position, err := strconv.ParseInt(header, 10, 64)
	if err != nil {
		return nil, skill.Errorf(skill.Invalid, "%s must be a number that a write returned in extensions.position", PositionHeader)
	}
	if err := g.registry.Reach(position); err != nil {
		return nil, err
	}
	return session.Renew()
}

// Charge counts one request against a caller's rate.
func (g *Gate) Charge(r *http.Request, caller registry.Caller) error {
	switch {
	case g.options.Rate == 0:
		return nil
	case caller.TokenID != "":
		return g.requests.take(caller.TokenID)
	case caller.User == "" || g.options.LimitLocalUser:
		return g.requests.take(g.address(r))
	}
	return nil
}

// checkLocal makes sure that a request without a token comes from this machine. A page whose
// own name was pointed at 127.0.0.1 still sends that name, and a proxy says whom it forwards.
func checkLocal(r *http.Request) error {
	host := r.Host
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if !IsLoopback(strings.Trim(host, "[]")) || r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != "" {
		return skill.Errorf(skill.Forbidden, "without a token this server answers only at localhost; to serve others, make a token and see --behind-proxy")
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

func (g *Gate) address(r *http.Request) string {
	if forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ","); g.options.BehindProxy && forwarded != "" {
		// The proxy adds the last entry; a client can forge the others.
		if address, err := netip.ParseAddr(strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])); err == nil {
			return address.String()
		}
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}
