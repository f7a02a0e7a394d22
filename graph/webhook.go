package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) Webhooks(ctx context.Context) ([]skill.Webhook, error) {
	return session(ctx).Accounts().Webhooks(ctx)
}

func (mutation) CreateWebhook(ctx context.Context, url string, collection *string) (*model.WebhookPayload, error) {
	hook, err := session(ctx).Accounts().CreateWebhook(ctx, url, orZero(collection))
	if err != nil {
		return nil, err
	}
	return &model.WebhookPayload{Webhook: hook, Secret: hook.Secret}, nil
}

func (mutation) DeleteWebhook(ctx context.Context, id string) (*skill.Webhook, error) {
	return session(ctx).Accounts().DeleteWebhook(ctx, id)
}

type webhookFields struct{}

func (webhookFields) Collection(_ context.Context, w *skill.Webhook) (*string, error) {
	return nullable(w.Collection()), nil
}

func (webhookFields) LastError(_ context.Context, w *skill.Webhook) (*string, error) {
	return nullable(w.LastError), nil
}
