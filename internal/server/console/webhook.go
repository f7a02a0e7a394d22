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

func (v *visit) webhooks() error { return v.showWebhooks("") }

func (v *visit) showWebhooks(secret string) error {
	all, err := v.Webhooks(v.r.Context())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "webhooks", "Webhooks", webhooksPage{Webhooks: all, Collections: v.View().Collections(), Secret: secret})
}

func (v *visit) changeWebhook() error {
	if v.form.Has("remove") {
		if _, err := v.DeleteWebhook(v.r.Context(), v.form.Get("remove")); err != nil {
			return err
		}
		return v.done("/webhooks")
	}
	made, err := v.CreateWebhook(v.r.Context(), strings.TrimSpace(v.form.Get("url")), v.form.Get("collection"))
	if err != nil {
		return err
	}
	return v.showWebhooks(made.Secret)
}
