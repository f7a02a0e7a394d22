package gate

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	invitationPath     = "/invitation/"
	invitationLifetime = 10 * time.Minute
	guestCookie        = "skillgraph_guest"
)

// Guests keeps a port to the browsers that were invited to it, also where the system cannot tell who connects.
// The zero value has invited none.
type Guests struct {
	mu sync.Mutex
	// secret is what an invited browser has in a cookie.
	secret      string
	invitations map[string]invitation
}

type invitation struct {
	page      string
	expiresAt time.Time
}

// Invite returns a path that lets one browser in, and leads it to a page.
func (g *Guests) Invite(page string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.secret == "" {
		g.secret, g.invitations = rand.Text(), map[string]invitation{}
	}
	code := rand.Text()
	g.invitations[code] = invitation{page, time.Now().Add(invitationLifetime)}
	return invitationPath + code
}

// take uses an invitation up. It returns the zero value for a code that has none.
func (g *Guests) take(code string) (_ invitation, secret string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	found := g.invitations[code]
	delete(g.invitations, code)
	return found, g.secret
}

// Only refuses every request but those of invited browsers.
func (g *Guests) Only(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := CookieName(r, guestCookie)
		invited, secret := g.take(strings.TrimPrefix(r.URL.Path, invitationPath))
		if time.Now().Before(invited.expiresAt) {
			//nolint:gosec // the port is on this machine, and has no TLS
			http.SetCookie(w, &http.Cookie{
				Name: name, Value: secret, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
			})
			http.Redirect(w, r, invited.page, http.StatusSeeOther)
			return
		}
		cookie, err := r.Cookie(name)
		if err != nil || secret == "" || subtle.ConstantTimeCompare([]byte(cookie.Value), []byte(secret)) != 1 {
			WriteError(w, skill.Errorf(skill.Forbidden,
				"this is one person's own registry, and each link to it works once; `skillgraph open` makes a new one"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
