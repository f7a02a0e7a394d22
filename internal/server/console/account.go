package console

import (
	"net/http"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type accountPage struct {
	access.Caller
	Tokens      []skill.Token
	Collections []*skill.Collection
	// Secret is that of a token that was just made.
	Secret string
}

func showOwnTokens(v *visit) error { return showAccount(v, "") }

func showAccount(v *visit, secret string) error {
	tokens, err := v.Accounts().OwnTokens(v.r.Context())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "account", "Your tokens", accountPage{
		Caller: v.Caller, Tokens: tokens, Collections: v.View().Collections().All(), Secret: secret,
	})
}

// changeToken revokes a token, or makes a narrowed one.
func changeToken(v *visit) error {
	if v.form.Has("revoke") {
		if _, err := v.Accounts().RevokeToken(v.r.Context(), v.form.Get("revoke"), false); err != nil {
			return err
		}
		return v.done(v.next())
	}
	request := skill.TokenRequest{
		User: v.User, Role: v.Role, Collection: v.form.Get("collection"), ReadOnly: v.form.Get("collection") == "",
	}
	request.Label = v.form.Get("label")
	if days := v.number("days"); days > 0 {
		request.ExpiresAt = new(time.Now().AddDate(0, 0, days))
	}
	_, secret, err := v.Accounts().CreateToken(v.r.Context(), request)
	if err != nil {
		return err
	}
	return showAccount(v, secret)
}
