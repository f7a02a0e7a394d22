package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file is what a collection remembers of its sources.

// CollectionCheckpoint is a checkpoint with the name of its collection.
type CollectionCheckpoint struct {
	skill.Checkpoint
	Collection string
}

// Checkpoints returns those of the collection with a name, or with an empty name, of all that the caller sees.
func (cs Collections) Checkpoints(ctx context.Context, name string) ([]CollectionCheckpoint, error) {
	collections := cs.session.View().Collections().All()
	if name != "" {
		named, err := cs.session.View().Collections().Named(name)
		if err != nil {
			return nil, err
		}
		collections = []*skill.Collection{named}
	}
	var ids []skill.CollectionID
	for _, c := range collections {
		ids = append(ids, c.ID)
	}
	cs.session.Uncacheable = true // they can change while the view does not
	return replica.Read(ctx, cs.session.Session, func(db *store.Reader) (all []CollectionCheckpoint, _ error) {
		stored, err := db.Collections.Checkpoints(ids...)
		for _, id := range ids {
			for _, c := range stored[id] {
				all = append(all, CollectionCheckpoint{c, id.Name()})
			}
		}
		return all, err
	})
}

// followSources stores the import's checkpoints, and finds the skills that are to stay out.
func (im *importer) followSources(tx publish.Tx) (err error) {
	im.retired = nil
	if im.offering || im.location.Owner != "" {
		return nil
	}
	id := im.location.Collection
	if im.retired, err = tx.RetiredImports(id); err != nil || len(im.options.Checkpoints) == 0 {
		return err
	}
	stored, err := tx.Collections.Checkpoints(id)
	if err != nil {
		return err
	}
	all := stored[id]
	for _, c := range im.options.Checkpoints {
		c.URL = skill.WithoutCredentials(c.URL)
		if all, err = all.With(c); err != nil {
			return err
		}
	}
	return tx.Collections.SaveCheckpoints(id, all)
}
