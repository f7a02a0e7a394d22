package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/webhook"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Webhooks returns all, oldest first.
func (r *Reader) Webhooks() ([]skill.Webhook, error) {
	rows, err := r.ent.Webhook.Query().Order(webhook.ByCreatedAt(), webhook.ByID()).All(r.ctx)
	return convertAll(rows, toWebhook), err
}

// Webhook returns the one with an id.
func (r *Reader) Webhook(id string) (*skill.Webhook, error) {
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
	}
}

// CreateWebhook stores one that hears of what happens from now on, and sets its id. name is what the log calls it.
func (tx *Tx) CreateWebhook(w *skill.Webhook, name string) error {
	w.ID, w.CreatedAt, w.NotBefore, w.Position = newID("wh"), tx.now, tx.now, tx.mark.Position
	row := tx.ent.Webhook.Create().SetID(w.ID).SetURL(w.URL).SetSecret(w.Secret).SetOnlyCollection(w.Only).SetCreatedAt(w.CreatedAt)
	if err := row.SetPosition(w.Position).SetNotBefore(w.NotBefore).SetFailures(0).SetLastError("").Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindWebhook, skill.Created, w.ID, name)
}

// SaveProgress stores how far a webhook has come, if it still exists. It is not logged.
func (tx *Tx) SaveProgress(w *skill.Webhook) error {
	row := tx.ent.Webhook.Update().Where(webhook.ID(w.ID))
	return row.SetPosition(w.Position).SetNotBefore(w.NotBefore).SetFailures(w.Failures).SetLastError(w.LastError).Exec(tx.ctx)
}

// DeleteWebhook deletes one that exists.
func (tx *Tx) DeleteWebhook(id, name string) error {
	if err := tx.ent.Webhook.DeleteOneID(id).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.log(skill.KindWebhook, skill.Deleted, id, name)
}
