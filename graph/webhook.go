package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Webhooks(ctx context.Context) ([]skill.Webhook, error) {
	return session(ctx).Webhooks(ctx)
}

func (mutation) CreateWebhook(ctx context.Context, url string, collection *string) (*model.WebhookPayload, error) {
	hook, err := session(ctx).CreateWebhook(ctx, url, orZero(collection))
	if err != nil {
		return nil, err
	}
	return &model.WebhookPayload{Webhook: hook, Secret: hook.Secret}, nil
}

func (mutation) DeleteWebhook(ctx context.Context, id string) (*skill.Webhook, error) {
	return session(ctx).DeleteWebhook(ctx, id)
}

type webhookFields struct{}

func (webhookFields) Collection(_ context.Context, w *skill.Webhook) (*string, error) {
	return nullable(w.Collection()), nil
}

func (webhookFields) LastError(_ context.Context, w *skill.Webhook) (*string, error) {
	return nullable(w.LastError), nil
}
