package console

import (
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

type webhooksPage struct {
	Webhooks    []skill.Webhook
	Collections []*skill.Collection
	// Secret is that of a webhook that was just made.
	Secret string
}

func listWebhooks(v *visit) error { return showWebhooks(v, "") }

func showWebhooks(v *visit, secret string) error {
	all, err := v.Accounts().Webhooks(v.r.Context())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "webhooks", "Webhooks", webhooksPage{
		Webhooks: all, Collections: v.View().Collections().All(), Secret: secret,
	})
}

func changeWebhook(v *visit) error {
	if v.form.Has("remove") {
		if _, err := v.Accounts().DeleteWebhook(v.r.Context(), v.form.Get("remove")); err != nil {
			return err
		}
		return v.done("/webhooks")
	}
	made, err := v.Accounts().CreateWebhook(v.r.Context(), strings.TrimSpace(v.form.Get("url")),
		v.form.Get("collection"))
	if err != nil {
		return err
	}
	return showWebhooks(v, made.Secret)
}
