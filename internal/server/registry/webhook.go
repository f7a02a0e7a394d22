package registry

import (
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/webhook"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const mostWebhooks = 50

// Webhooks returns all, for an admin.
func (s *Session) Webhooks(ctx context.Context) ([]skill.Webhook, error) {
	if err := s.require(skill.Admin); err != nil {
		return nil, err
	}
	return readFor(ctx, s, func(db *store.Reader) ([]skill.Webhook, error) { return db.Accounts.Webhooks() })
}

// CreateWebhook tells an address of the proposals to a collection, or without one, to all that are for everyone.
func (s *Session) CreateWebhook(ctx context.Context, url, collection string) (*skill.Webhook, error) {
	hook := &skill.Webhook{URL: strings.TrimSpace(url), Secret: webhook.NewSecret()}
	return hook, s.write(ctx, skill.Admin, func(tx publisher) error {
		if err := webhook.ValidateURL(hook.URL); err != nil {
			return err
		}
		if collection != "" {
			c, err := s.loadCollection(&tx.Reader, collection)
			if err != nil {
				return err
			}
			hook.Only = c.ID.Key()
		}
		if all, err := tx.Accounts.Webhooks(); err != nil {
			return err
		} else if len(all) >= mostWebhooks {
			return skill.Errorf(skill.TooLarge, "the registry has its limit of %d webhooks", mostWebhooks)
		}
		return tx.Accounts.CreateWebhook(hook)
	})
}

// DeleteWebhook removes one, with what it has not yet been sent.
func (s *Session) DeleteWebhook(ctx context.Context, id string) (hook *skill.Webhook, err error) {
	err = s.write(ctx, skill.Admin, func(tx publisher) error {
		if hook, err = tx.Accounts.Webhook(id); err != nil {
			return err
		} else if hook == nil {
			return skill.Errorf(skill.NotFound, "no webhook has that id; `skillgraph webhook list` shows the ids")
		}
		return tx.Accounts.DeleteWebhook(hook)
	})
	return hook, err
}
