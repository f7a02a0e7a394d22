package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/webhook"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Webhooks returns all, oldest first.
func (r AccountReader) Webhooks() ([]skill.Webhook, error) {
	rows, err := r.ent.Webhook.Query().Order(webhook.ByCreatedAt(), webhook.ByID()).All(r.ctx)
	return convertAll(rows, toWebhook), err
}

// Webhook returns the one with an id.
func (r AccountReader) Webhook(id string) (*skill.Webhook, error) {
	if !skill.IsText(id) {
		return nil, nil
	}
	row, err := r.ent.Webhook.Get(r.ctx, id)
	return found(row, err, toWebhook)
}

func toWebhook(row *ent.Webhook) skill.Webhook {
	return skill.Webhook{
		ID: row.ID, URL: row.URL, Secret: row.Secret, Only: row.OnlyCollection, CreatedAt: row.CreatedAt.UTC(),
		Position: row.Position, NotBefore: row.NotBefore.UTC(), Failures: row.Failures, LastError: row.LastError,
		CreatedBy: row.CreatedBy, Stopped: row.Stopped,
	}
}

// CreateWebhook stores one that hears of what happens from now on, and sets its id.
func (tx AccountWriter) CreateWebhook(w *skill.Webhook) error {
	w.ID = newID("wh")
	w.CreatedBy = tx.actor
	w.CreatedAt = tx.now
	w.NotBefore = tx.now
	w.Position = tx.mark.Position
	row := tx.ent.Webhook.Create().SetID(w.ID).SetURL(w.URL).SetSecret(w.Secret).SetOnlyCollection(w.Only)
	row.SetCreatedAt(w.CreatedAt).SetCreatedBy(w.CreatedBy)
	row.SetPosition(w.Position).SetNotBefore(w.NotBefore).SetFailures(0).SetLastError("")
	if err := row.Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindWebhook, skill.Created, w.ID, w.Origin())
}

// StopWebhook ends a webhook's messages for good, and keeps it in the list with the reason.
func (tx AccountWriter) StopWebhook(w *skill.Webhook, reason string) error {
	row := tx.ent.Webhook.Update().Where(webhook.ID(w.ID), webhook.Stopped(false))
	stopped, err := row.SetStopped(true).SetLastError(reason).Save(tx.ctx)
	if err != nil || stopped == 0 {
		return err
	}
	return tx.log(skill.KindWebhook, skill.Updated, w.ID, w.Origin()+": stopped, since "+reason)
}

// SaveProgress stores how far a webhook has come, unless it was deleted or stopped. It is not logged.
func (tx AccountWriter) SaveProgress(w *skill.Webhook) error {
	row := tx.ent.Webhook.Update().Where(webhook.ID(w.ID), webhook.Stopped(false))
	return row.SetPosition(w.Position).SetNotBefore(w.NotBefore).SetFailures(w.Failures).SetLastError(w.LastError).
		Exec(tx.ctx)
}

// DeleteWebhook deletes one that exists.
func (tx AccountWriter) DeleteWebhook(w *skill.Webhook) error {
	if err := tx.ent.Webhook.DeleteOneID(w.ID).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindWebhook, skill.Deleted, w.ID, w.Origin())
}
