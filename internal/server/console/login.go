package console

import (
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// ownPath matches a path that no browser takes for another site's address.
var ownPath = lazy.Regexp(`^/(?:[a-z?#][!-\[\]-~]*)?$`)

type loginPage struct {
	Next, Error string
	SignOn      bool
}

func (v *visit) next() string {
	if next := v.form.Get("next"); ownPath().MatchString(next) && !strings.HasPrefix(path.Clean(next), "/login") {
		return next
	}
	return "/"
}

func showLogin(v *visit) error {
	return v.render(http.StatusOK, "login", "Sign in", loginPage{SignOn: v.options.Provider != nil, Next: v.next()})
}

func login(v *visit) error {
	const month = 30 * 24 * 60 * 60
	secret := strings.TrimSpace(v.form.Get("token"))
	if _, err := v.gate.Authenticate(v.r, secret); err != nil {
		message := "This server does not accept that token. It may be mistyped, expired or revoked."
		if !skill.Is(err, skill.Unauthenticated) {
			message = explain(err)
		}
		return v.render(gate.Status(v.w.Header(), err), "login", "Sign in", loginPage{
			SignOn: v.options.Provider != nil, Next: v.next(), Error: message,
		})
	}
	v.keepToken(secret, month)
	return v.done(v.next())
}

func logout(v *visit) error {
	if session, err := v.options.Registry.Authenticate(gate.Secret(v.r)); err == nil {
		if err := session.Accounts().SignOut(v.r.Context()); err != nil {
			v.gate.LogCause(v.r, err) // the browser forgets the token all the same
		}
	}
	v.keepToken("", 0)
	// For the tabs that have left the console, and so do not hear of it.
	v.w.Header().Set("Clear-Site-Data", `"storage"`)
	return v.done("/")
}

// startHandover gives a terminal the secret of a link that signs its user's browser in.
func startHandover(v *visit) error {
	secret, err := v.options.Registry.SignOn().HandOver(v.r.Context(), v.Accounts())
	if err != nil {
		return err
	}
	return answerDevice(v, http.StatusOK, map[string]any{"code": secret})
}

// finishHandover follows such a link. Another site must not send its visitors here, to sign them in as someone else.
func finishHandover(v *visit) error {
	if site := v.r.Header.Get("Sec-Fetch-Site"); site != "" && site != "none" {
		return skill.Errorf(skill.Forbidden, "this link must be opened from a terminal")
	}
	issued, err := v.options.Registry.SignOn().FinishLogin(v.r.Context(), v.form.Get("code"), "browser")
	if skill.Is(err, skill.NotFound) || err == nil && issued == nil {
		return v.done(v.next()) // it was used or has expired, so the page asks to sign in if need be
	} else if err != nil {
		return err
	}
	v.keepToken(issued.Secret, int(time.Until(*issued.ExpiresAt).Seconds()))
	return v.done(v.next())
}
