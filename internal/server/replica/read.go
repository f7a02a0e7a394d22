package replica

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Read reads the database for a caller, whose meter pays for the time and for what is loaded.
// They are not kept waiting on a database that is down, nor charged for one that hangs.
func Read[T any](ctx context.Context, s *Session, fn func(*store.Reader) (T, error)) (value T, err error) {
	if err := s.replica.CheckDatabase(); err != nil {
		return value, err
	}
	err = s.Meter.In(budget.Database, func() error {
		began := time.Now()
		value, err = store.Get(ctx, s.replica.store, func(db *store.Reader) (T, error) {
			db.Meter(s.Hold)
			return fn(db)
		})
		if !skill.Is(err, skill.Unavailable) || ctx.Err() != nil {
			s.Meter.ChargeSince(began)
		}
		return err
	})
	return value, err
}

// Hold counts memory that a request keeps until it ends. It counts by half, since what is sent of it counts again.
func (s *Session) Hold(bytes int) error { return s.Meter.Grow(bytes / 2) }

// LoadCollection returns a live collection. One that the caller may not see is as if it did not exist.
func (s *Session) LoadCollection(db *store.Reader, name string) (*skill.Collection, error) {
	collection, err := db.Collections.Named(catalog.SlugOf(name))
	if err == nil && (collection == nil || !collection.VisibleTo(s.Viewer())) {
		return nil, s.View().Collections().Unknown(name)
	}
	return collection, err
}

// LoadSkill returns a skill in any state. One that the caller may not see is as if it did not exist.
func (s *Session) LoadSkill(db *store.Reader, id string) (*skill.Skill, error) {
	sk, err := db.SkillSeenBy(s.Viewer(), id)
	if err == nil && sk == nil {
		return nil, ErrNoSkill(id)
	}
	return sk, err
}

// ErrNoSkill is the one answer for a skill that does not exist, or is hidden, or is deleted.
func ErrNoSkill(id string) error {
	return skill.Errorf(skill.NotFound, "no skill has the id %s", skill.Quote(id))
}
