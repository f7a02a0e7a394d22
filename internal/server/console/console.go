// Package console serves the web pages on which people read, try and correct skills.
// It calls the registry's use cases, and so has no permissions or validation of its own.
package console

import (
	"embed"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/signon"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

//go:embed templates static
var files embed.FS

const (
	// securityPolicy lets a page load only the console's own files, whatever a skill's text holds.
	securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
	// positionCookie makes the page after a write show it, whichever replica answers.
	positionCookie = "skillgraph_position"
	// scriptHeader marks a form that the page's script sends. It goes on by itself, so it is not redirected.
	scriptHeader = "Skillgraph-Script"
)

// Options is what signing in needs.
type Options struct {
	Registry *registry.Registry
	// Provider is nil without single sign-on.
	Provider *signon.Provider
}

type console struct {
	gate    *gate.Gate
	options Options
}

// A visit is one request for a page. Its session is nil until the caller is admitted.
type visit struct {
	*console
	*registry.Session
	meter *budget.Meter
	w     http.ResponseWriter
	r     *http.Request
	form  url.Values
	// uploads are the files of the form.
	uploads []skillmd.Upload
	// follows is the scope whose changes the page shows; nil for the caller's usual list.
	follows *skill.Scope
}

// open serves a page that needs no session.
func (c *console) open(handle func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, w: w, r: r}
		if pass, err := c.gate.AdmitStranger(w, r); err != nil {
			v.fail(err)
		} else {
			v.serve(pass, handle)
		}
	})
}

// page serves a page to a caller whom the gate admits.
func (c *console) page(handle func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		position := ""
		if cookie, err := r.Cookie(gate.CookieName(r, positionCookie)); err == nil {
			position = cookie.Value
		}
		pass, session, refusal := c.gate.Admit(w, r, gate.Secret(r), position)
		switch v := (&visit{console: c, Session: session, w: w, r: r}); {
		case refusal == nil:
			v.serve(pass, handle)
		case r.Method == http.MethodPost: // its form is read all the same, to give the user their text back
			c.open(func(*visit) error { return refusal }).ServeHTTP(w, r)
		default:
			v.fail(refusal)
		}
	})
}

func (v *visit) serve(pass *gate.Pass, handle func(*visit) error) {
	defer pass.Close()
	v.w = pass
	v.meter = pass.Meter
	err := v.readForm()
	if err == nil {
		err = v.meter.Work()
	}
	if err == nil {
		v.expectWhatWasShown()
		err = handle(v)
	}
	if err != nil {
		v.fail(err)
	}
}

// submit makes a change to the skill that the address names, and leads to the skill or to the proposal.
func (v *visit) submit(change registry.Change) error {
	change.ID = v.r.PathValue("ref")
	return v.showResult(v.Submit(v.r.Context(), change))
}

func (v *visit) showResult(result *registry.Result, err error) error {
	switch {
	case err != nil:
		return err
	case result.Proposal != nil:
		return v.done(proposalPath(result.Proposal.ID))
	case v.form.Has("next"):
		return v.done(v.next())
	}
	return v.done(skillPath(result.Skill.ID))
}

func (v *visit) mayWrite(l skill.Location) bool {
	route, _ := v.Route(l, access.IfNeeded)
	return route == access.Write
}

func (v *visit) mustPropose(l skill.Location) bool {
	route, _ := v.Route(l, access.IfNeeded)
	return route == access.Propose
}

// mayKeepUp reports whether the caller may teach a skill or lift its recall, by a proposal if need be.
func (v *visit) mayKeepUp(sk *skill.Skill, action skill.Action) bool {
	route, _ := v.RouteOf(sk, action, access.IfNeeded)
	return route != access.Refuse
}

// notePosition has the next pages show the session's write, whichever replica answers.
func (v *visit) notePosition() {
	const replicasCatchUp = 60
	if v.Session != nil && v.Position() > 0 {
		v.setCookie(gate.CookieName(v.r, positionCookie), strconv.FormatInt(v.Position(), 10), replicasCatchUp)
	}
}

// done sends the browser on after a write.
func (v *visit) done(path string) error {
	v.notePosition()
	if v.r.Header.Get(scriptHeader) != "" {
		v.w.Header().Set("Location", path)
		v.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// keepToken signs the browser in, or with no secret, out.
func (v *visit) keepToken(secret string, seconds int) {
	if secret == "" {
		seconds = -1
	}
	v.setCookie(gate.CookieName(v.r, gate.TokenCookie), secret, seconds)
}

// setCookie uses Lax, so that a link to a skill opens signed in. The gate refuses every cross-origin write.
func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: v.gate.IsSecure(v.r),
		SameSite: http.SameSiteLaxMode,
	})
}

// ownURL is empty for a request that names no host.
func (v *visit) ownURL() string {
	base, err := v.gate.BaseURL(v.r)
	if err != nil {
		return ""
	}
	return base.String()
}
