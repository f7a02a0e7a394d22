package account

import (
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/webhook"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const maxWebhooks = 50

// Webhooks returns all, for an admin.
func (a Accounts) Webhooks(ctx context.Context) ([]skill.Webhook, error) {
	if err := a.caller.Require(skill.Admin); err != nil {
		return nil, err
	}
	return get(ctx, a, func(db *store.Reader) ([]skill.Webhook, error) { return db.Accounts.Webhooks() })
}

// CreateWebhook tells an address of a collection's proposals and reports; without one, of all that are for everyone.
func (a Accounts) CreateWebhook(ctx context.Context, url, collection string) (*skill.Webhook, error) {
	hook := &skill.Webhook{URL: strings.TrimSpace(url), Secret: webhook.NewSecret()}
	return hook, a.writeAsAdmin(ctx, func(tx *store.Tx) error {
		if err := webhook.ValidateURL(hook.URL); err != nil {
			return err
		}
		if collection != "" {
			c, err := a.visibleCollection(tx, collection)
			if err != nil {
				return err
			}
			hook.Only = c.ID.Key()
		}
		if all, err := tx.Accounts.Webhooks(); err != nil {
			return err
		} else if len(all) >= maxWebhooks {
			return skill.Errorf(skill.TooLarge, "the registry has its limit of %d webhooks", maxWebhooks)
		}
		return tx.Accounts.CreateWebhook(hook)
	})
}

// DeleteWebhook removes one, with what it has not yet been sent.
func (a Accounts) DeleteWebhook(ctx context.Context, id string) (hook *skill.Webhook, err error) {
	err = a.writeAsAdmin(ctx, func(tx *store.Tx) error {
		if hook, err = tx.Accounts.Webhook(id); err != nil {
			return err
		} else if hook == nil {
			return skill.RemedyList.Of("webhook").Errorf(skill.NotFound, "no webhook has that id")
		}
		return tx.Accounts.DeleteWebhook(hook)
	})
	return hook, err
}

func (a Accounts) writeAsAdmin(ctx context.Context, fn func(*store.Tx) error) error {
	if err := a.caller.Require(skill.Admin); err != nil {
		return err
	}
	return a.write(ctx, fn)
}

// stopWebhooks stops those that a user added, since the user chose where they lead.
func stopWebhooks(tx *store.Tx, user, reason string) error {
	hooks, err := tx.Accounts.Webhooks()
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		if hook.CreatedBy != user {
			continue
		}
		if err := tx.Accounts.StopWebhook(&hook, reason); err != nil {
			return err
		}
	}
	return nil
}
