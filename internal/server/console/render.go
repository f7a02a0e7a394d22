package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// templates are parsed when first needed, since the same binary is also a hook that has to start quickly.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"lower":     func(value any) string { return strings.ToLower(strings.ReplaceAll(fmt.Sprint(value), "_", " ")) },
		"brief":     func(text string) string { return skill.Brief(text, 220) },
		"reveal":    reveal,
		"percent":   func(share float64) string { return fmt.Sprintf("%.0f", 100*share) },
		"sentence":  sentence,
		"revisions": skill.DescribeRevisions,
		"few":       func(skills []*catalog.Entry) []*catalog.Entry { return skills[:min(len(skills), 20)] },
		"json":      skill.JSON.Indented,
		"when":      func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"bytes":     func(n int64) string { return humanize.IBytes(uint64(n)) },
		"size":      func(n int) string { return humanize.IBytes(uint64(n)) },
		"count":     func(n int, noun string) string { return english.Plural(n, noun, "") },
		"audience":  describeAudience,
		"source":    func(text string) template.HTML { return newHighlighter().numbered(skill.DocumentName, text) },
	}).ParseFS(files, "templates/*.html"))
})

// A frame is what the layout puts around a page.
type frame struct {
	Title, Section  string
	Admitted        bool
	Caller          access.Caller
	Version, Digest string
	// Scope is that of the page's subscription, as JSON.
	Scope, LoginPath string
	// Audit is how long deliveries stay on record; empty if they are not recorded.
	Audit string
	Body  template.HTML
}

func (v *visit) render(status int, name, title string, data any) error {
	f := frame{Title: title, Section: name, Admitted: v.Session != nil, LoginPath: loginPath(v.r)}
	if f.Admitted {
		view := v.Unscoped()
		if v.follows != nil {
			scoped, _ := v.In(v.r.Context(), v.follows) // the page says what is wrong with it
			scope, _ := json.Marshal(v.follows)
			view = cmp.Or(scoped, view)
			f.Scope = string(scope)
		}
		if hours := v.AuditHours(); hours > 0 {
			f.Audit = skill.DescribeHours(hours)
		}
		f.Caller = v.Caller
		f.Version = view.Version()
		f.Digest = view.ContentDigest()
	}
	body := gate.Buffer{Meter: v.meter}
	page := gate.Buffer{Meter: v.meter}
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
	header.Set("Cache-Control", "no-store") // or Back would show it after a sign-out
	v.w.WriteHeader(status)
	_, _ = v.w.Write(page.Bytes()) // fails only when the client has gone
	return nil
}
