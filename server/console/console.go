// Package console serves the web pages on which people read, try and correct skills.
// It calls the registry's use cases, and so has no permissions or validation of its own.
package console

import (
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/budget"
	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/server/gate"
)

//go:embed templates static
var files embed.FS

const (
	// securityPolicy lets a page load only the console's own files, whatever a skill's text holds.
	securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
	// positionCookie makes the page after a write show it, whichever replica answers.
	positionCookie = "skillgraph_position"
	// maxFormBytes holds the largest SKILL.md, percent-encoded.
	maxFormBytes = 4 * skill.MaxDocumentBytes
)

type console struct{ gate *gate.Gate }

// A visit is one request for a page. Its session is nil until the caller is admitted.
type visit struct {
	*console
	*registry.Session
	meter *budget.Meter
	w     http.ResponseWriter
	r     *http.Request
	form  url.Values
	// follows is the collection whose changes the page shows; nil for the caller's usual list.
	follows *skill.Collection
}

// Routes returns the console's routes.
func Routes(g *gate.Gate) map[string]http.Handler {
	c := &console{gate: g}
	return map[string]http.Handler{
		"GET /{$}":                         c.page((*visit).library),
		"GET /new":                         c.page((*visit).showNew),
		"POST /new":                        c.page((*visit).saveNew),
		"GET /skills/{ref}":                c.page((*visit).showSkill),
		"GET /skills/{ref}/edit":           c.page((*visit).showEditor),
		"POST /skills/{ref}/edit":          c.page((*visit).saveEdit),
		"GET /skills/{ref}/history":        c.page((*visit).history),
		"POST /skills/{ref}/restore":       c.page((*visit).restore),
		"POST /skills/{ref}/archive":       c.page((*visit).archive),
		"POST /skills/{ref}/unarchive":     c.page((*visit).unarchive),
		"POST /skills/{ref}/promote":       c.page((*visit).promote),
		"GET /skills/{ref}/purge":          c.page((*visit).showPurge),
		"POST /skills/{ref}/purge":         c.page((*visit).purge),
		"POST /skills/{ref}/move":          c.page((*visit).move),
		"GET /collections":                 c.page((*visit).collections),
		"POST /collections":                c.page((*visit).createCollection),
		"GET /collections/{name}":          c.page((*visit).showCollection),
		"POST /collections/{name}":         c.page((*visit).updateCollection),
		"POST /collections/{name}/members": c.page((*visit).changeMember),
		"GET /tools":                       c.page((*visit).tools),
		"POST /tools":                      c.page((*visit).saveTool),
		"GET /storage":                     c.page((*visit).storage),
		"POST /storage":                    c.page((*visit).purgeUser),
		"GET /login":                       c.open((*visit).showLogin),
		"POST /login":                      c.open((*visit).login),
		"POST /logout":                     c.open((*visit).logout),
		"GET /static/":                     http.FileServerFS(files),
	}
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
		if cookie, err := r.Cookie(positionCookie); err == nil {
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
	v.w, v.meter = pass, pass.Meter
	err := v.readForm()
	if err == nil {
		err = v.meter.Work()
	}
	if err == nil {
		err = handle(v)
	}
	if err != nil {
		v.fail(err)
	}
}

func (v *visit) readForm() error {
	if v.form = v.r.URL.Query(); v.r.Method != http.MethodPost {
		return nil
	}
	if v.r.ContentLength < 0 || v.r.ContentLength > maxFormBytes {
		return skill.Errorf(skill.TooLarge, "the text is larger than the limit of 1 MiB; go back, and it is still there")
	}
	body, err := gate.ReadBody(v.w, v.r, v.meter)
	if err != nil {
		return err
	}
	if v.form, err = url.ParseQuery(string(body)); err != nil {
		return skill.Errorf(skill.Invalid, "the form could not be read")
	}
	return nil
}

func (v *visit) number(field string) int {
	n, _ := strconv.Atoi(v.form.Get(field)) // anything else reads as absent
	return n
}

// fail shows an error, with any text that the user was saving.
func (v *visit) fail(err error) {
	v.gate.LogCause(v.r, err)
	if skill.Is(err, skill.Unauthenticated) && v.r.Method == http.MethodGet {
		v.setCookie(gate.TokenCookie, "", -1) // one that has ended would shut its holder out of a public commons too
		http.Redirect(v.w, v.r, "/login?next="+url.QueryEscape(v.r.URL.RequestURI()), http.StatusSeeOther)
		return
	}
	status := gate.Status(v.w.Header(), err)
	v.meter.Sent() // the page that failed takes no room from this one
	if v.render(status, "error", http.StatusText(status), struct{ Message, Text string }{explain(err), v.form.Get("markdown")}) != nil {
		http.Error(v.w, explain(err)+" Go back, and any text is still there.", status)
	}
}

// explain words an error for someone who is in a browser.
func explain(err error) string {
	e := skill.AsError(err)
	if e.Code == skill.Unauthenticated {
		return "You are not signed in, or your token has ended. Sign in from another tab, then reload this one."
	}
	return strings.Replace(strings.ToUpper(e.Message[:1])+e.Message[1:]+".", "?.", "?", 1)
}

// done sends the browser on after a write.
func (v *visit) done(path string) error {
	const replicasCatchUp = 60
	if v.Session != nil && v.Position() > 0 {
		v.setCookie(positionCookie, strconv.FormatInt(v.Position(), 10), replicasCatchUp)
	}
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// setCookie uses Lax, so that a link to a skill opens signed in. The gate refuses every cross-origin write.
func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, Secure: v.gate.IsSecure(v.r), SameSite: http.SameSiteLaxMode,
	})
}

// templates are parsed when first needed, since the same binary is also a hook that has to start quickly.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"lower":   func(value any) string { return strings.ToLower(strings.ReplaceAll(fmt.Sprint(value), "_", " ")) },
		"brief":   func(text string) string { return skill.Brief(text, 220) },
		"reveal":  reveal,
		"percent": func(share float64) string { return fmt.Sprintf("%.0f", 100*share) },
		"fileURL": fileURL,
		"few":     func(skills []*catalog.Entry) []*catalog.Entry { return skills[:min(len(skills), 20)] },
		"json":    indented,
		"bytes":   func(n int64) string { return humanize.IBytes(uint64(n)) },
	}).ParseFS(files, "templates/*.html"))
})

// A frame is what the layout puts around a page.
type frame struct {
	Title, Section              string
	Admitted                    bool
	Caller                      registry.Caller
	Version, Digest, Collection string
	Body                        template.HTML
}

func (v *visit) render(status int, name, title string, data any) error {
	f := frame{Title: title, Section: name, Admitted: v.Session != nil}
	if f.Admitted {
		view := v.View()
		if v.follows != nil {
			view, f.Collection = view.Of(v.follows), v.follows.Name()
		}
		f.Caller, f.Version, f.Digest = v.Caller, view.Version(), view.ContentDigest()
	}
	body, page := gate.Buffer{Meter: v.meter}, gate.Buffer{Meter: v.meter}
	if err := templates().ExecuteTemplate(&body, name+".html", data); err != nil {
		return err
	}
	f.Body = template.HTML(body.Bytes()) //nolint:gosec // a template has just escaped it
	if err := templates().ExecuteTemplate(&page, "layout.html", f); err != nil {
		return err
	}
	header := v.w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "private, no-cache")
	v.w.WriteHeader(status)
	_, _ = v.w.Write(page.Bytes()) // fails only when the client has gone
	return nil
}
