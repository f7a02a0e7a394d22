package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type errorPage struct {
	Message string
	// Text is what the user was saving.
	Text     string
	NotFound bool
	// SourceLink leads to the file in git that is to be changed instead.
	SourceLink string
}

// fail shows an error, with any text that the user was saving.
func (v *visit) fail(err error) {
	v.gate.LogCause(v.r, err)
	if skill.Is(err, skill.Unauthenticated) && v.r.Method == http.MethodGet {
		v.keepToken("", 0) // one that has ended would shut its holder out of a public commons too
		http.Redirect(v.w, v.r, loginPath(v.r), http.StatusSeeOther)
		return
	}
	status := gate.Status(v.w.Header(), err)
	page := errorPage{Message: explain(err), NotFound: status == http.StatusNotFound}
	if v.r.Method == http.MethodPost {
		page.Text = cmp.Or(v.form.Get("markdown"), v.form.Get("command"), v.form.Get("description"), v.form.Get("add"),
			v.form.Get("text"))
	}
	v.meter.Sent() // the page that failed takes no room from this one
	if v.render(status, "error", http.StatusText(status), page) != nil {
		http.Error(v.w, page.Message, status)
	}
}

// loginPath leads to the sign-in page, and from there back to the page that was asked for.
func loginPath(r *http.Request) string {
	if r.Method != http.MethodGet {
		return "/login"
	}
	return "/login?next=" + url.QueryEscape(r.URL.RequestURI())
}

func showNotFound(v *visit) error {
	return skill.Errorf(skill.NotFound, "there is no page at %s", skill.Quote(v.r.URL.Path))
}

// explain words an error for someone who is in a browser.
func explain(err error) string {
	e := skill.AsError(err)
	if e.Code == skill.Unauthenticated {
		return "You are not signed in, or your token has ended. Sign in from another tab, then try again here."
	}
	if finding, ok := errors.AsType[skillmd.Finding](err); ok && finding.File != "" {
		return e.Message + "." // it starts with a path, which keeps its case
	}
	return sentence(e.Message)
}

// sentence makes one of a message.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if word, _, _ := strings.Cut(text, " "); !strings.Contains(word, "_") { // an id keeps its case
		first = unicode.ToUpper(first)
	}
	return strings.Replace(string(first)+text[size:]+".", "?.", "?", 1)
}
