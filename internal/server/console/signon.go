package console

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/signon"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// attemptCookie starts the name of the cookie that holds a sign-in under way. Each tab has its own.
const attemptCookie = "skillgraph_attempt_"

// An attempt is a sign-in under way, with the page to show after it.
type attempt struct {
	signon.Attempt
	Next string
}

var errNoSignOn = skill.Errorf(skill.NotFound, "this server has no single sign-on")

func callbackURL(v *visit) string { return v.ownURL() + "/auth/callback" }

func cookieOf(state string) string { return attemptCookie + skill.HashOf(state).String()[:12] }

func beginSignOn(v *visit) error {
	if v.options.Provider == nil {
		return errNoSignOn
	}
	return sendToProvider(v, v.options.Provider.Begin)
}

func sendToProvider(v *visit, begin func(context.Context, string) (string, signon.Attempt, error)) error {
	v.meter.Rest()
	page, begun, err := begin(v.r.Context(), callbackURL(v))
	if err != nil {
		return err
	}
	data, _ := json.Marshal(attempt{begun, v.next()}) // of plain values
	v.setCookie(cookieOf(begun.State), base64.RawURLEncoding.EncodeToString(data), int(account.LoginLifetime.Seconds()))
	return v.done(page)
}

// takeAttempt returns the sign-in that the request's state belongs to, once.
// It is the zero value if this browser began none.
func takeAttempt(v *visit) (begun attempt) {
	if cookie, err := v.r.Cookie(cookieOf(v.form.Get("state"))); err == nil {
		data, _ := base64.RawURLEncoding.DecodeString(cookie.Value)
		_ = json.Unmarshal(data, &begun)
		v.setCookie(cookie.Name, "", -1)
	}
	return begun
}

func finishSignOn(v *visit) error {
	if v.options.Provider == nil {
		return errNoSignOn
	}
	begun := takeAttempt(v)
	v.form.Set("next", begun.Next)
	if begun.MustRetry(v.form) {
		return sendToProvider(v, v.options.Provider.Retry)
	}
	v.meter.Rest()
	result, err := v.options.Provider.Finish(v.r.Context(), callbackURL(v), begun.Attempt, v.form)
	if err != nil {
		return err
	}
	issued, err := v.options.Registry.SignOn().SignIn(v.r.Context(), result.Arrival)
	if err != nil {
		return result.Explain(err)
	}
	v.keepToken(issued.Secret, int(time.Until(*issued.ExpiresAt).Seconds())+1)
	return v.done(v.next())
}
