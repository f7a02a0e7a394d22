package gate

import (
	"net/http"
	"net/url"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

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

// AnyOrigin lets every page read a route, without the cookie of whoever has the page open.
// It answers the preflight too.
func AnyOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Access-Control-Expose-Headers", "Etag")
		if r.Method == http.MethodOptions {
			header.Set("Access-Control-Allow-Headers", "If-None-Match, Cache-Control")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		if r.Header.Get("Origin") != "" {
			r.Header.Del("Cookie")
		}
		next.ServeHTTP(w, r)
	})
}

var plainHost = lazy.Regexp(`^(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d+)?$`)

// BaseURL is the server's address as the caller knows it, which is safe to put in a command.
func (g *Gate) BaseURL(r *http.Request) (*url.URL, error) {
	if g.options.PublicURL != "" {
		return url.Parse(g.options.PublicURL)
	}
	if !plainHost().MatchString(r.Host) {
		return nil, skill.Errorf(skill.Invalid, "the Host header %s is no host name", skill.Quote(r.Host))
	}
	base := &url.URL{Scheme: "http", Host: r.Host}
	if g.IsSecure(r) {
		base.Scheme = "https"
	}
	return base, nil
}
