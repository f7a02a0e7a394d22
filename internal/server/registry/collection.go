package registry

import (
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Collections changes collections and their members.
type Collections struct{ session *Session }

// Create makes a collection whose maintainer is the caller.
func (cs Collections) Create(
	ctx context.Context, typed string, settings CollectionSettings,
) (c *skill.Collection, err error) {
	err = cs.session.write(ctx, skill.Editor, func(tx publish.Tx) error {
		if err := cs.session.RequireDefiner(); err != nil {
			return err
		}
		name, err := skill.CollectionName(typed)
		if err != nil {
			return err
		}
		c = &skill.Collection{
			ID: store.NewCollectionID(name), Visibility: skill.Everyone,
			Members: []skill.Member{{User: cs.session.User, Maintainer: true}},
		}
		notes := settings.apply(c, tx.Now())
		if err := cs.checkSettings(tx, &skill.Collection{}, c); err != nil {
			return err
		}
		if err := checkRoomFor(tx, name); err != nil {
			return err
		}
		if err := tx.Collections.Create(c, strings.Join(notes, ", ")); err != nil {
			return err
		}
		return cs.admitManager(tx, c)
	})
	return c, err
}

// checkRoomFor says the same of a hidden collection's name as of a reserved one.
func checkRoomFor(tx publish.Tx, name string) error {
	if other, err := tx.Collections.Named(name); err != nil {
		return err
	} else if other != nil {
		return skill.Errorf(skill.Conflict, "the name %q is not free; choose another", name)
	}
	count, err := tx.Collections.Count()
	if err == nil && count >= skill.MaxCollections {
		return skill.Errorf(skill.TooLarge, "the registry has its limit of %d collections", skill.MaxCollections)
	}
	return err
}

// maintain runs fn on a collection whose settings the caller may change.
func (cs Collections) maintain(
	ctx context.Context, name string, fn func(publish.Tx, *skill.Collection) error,
) (c *skill.Collection, err error) {
	err = cs.session.write(ctx, skill.Reader, func(tx publish.Tx) error {
		if c, err = cs.session.LoadCollection(&tx.Reader, name); err != nil {
			return err
		}
		if err := cs.session.RequireMaintainer(c); err != nil {
			return err
		}
		return fn(tx, c)
	})
	return c, err
}

// Update changes a collection's settings.
func (cs Collections) Update(ctx context.Context, name string, settings CollectionSettings) (*skill.Collection, error) {
	return cs.maintain(ctx, name, func(tx publish.Tx, c *skill.Collection) error {
		before := *c
		notes := settings.apply(c, tx.Now())
		if err := cs.checkSettings(tx, &before, c); err != nil || len(notes) == 0 {
			return err
		}
		action := skill.Updated
		if c.Required != before.Required {
			action = skill.Mandated
		}
		err := tx.Collections.Save(c, action, strings.Join(notes, ", "))
		if err != nil || c.ManagedBy == before.ManagedBy {
			return err
		}
		return cs.admitManager(tx, c)
	})
}

// admitManager makes the user who manages a collection a member, so that they see it.
func (cs Collections) admitManager(tx publish.Tx, c *skill.Collection) error {
	if _, isMember := c.Member(c.ManagedBy); isMember || c.ManagedBy == "" {
		return nil
	}
	m := skill.Member{User: c.ManagedBy}
	if err := cs.replaceMember(tx, c, m.User, m); err != nil {
		return err
	}
	return tx.Collections.PutMember(c, m)
}

// Delete removes a collection that has no live skills, or with force, deletes those too. Their history stays.
func (cs Collections) Delete(ctx context.Context, name string, force bool) (*skill.Collection, error) {
	return cs.maintain(ctx, name, func(tx publish.Tx, c *skill.Collection) error {
		if err := cs.checkMandate(c, nil); err != nil {
			return err
		}
		ids, err := tx.Collections.SkillsIn(c.ID)
		switch {
		case err != nil:
			return err
		case c.ID == "":
			return skill.Errorf(skill.Invalid, "the commons cannot be deleted")
		case len(ids) > 0 && c.Review:
			return access.ErrReviewed(c.Location())
		case len(ids) > 0 && !force:
			return skill.RemedyForce.Errorf(skill.Conflict,
				"%s has %d live skills; move or archive them, or force it to delete them too", c.Location().Where(),
				len(ids))
		}
		for _, id := range ids {
			sk, err := tx.Skill(id)
			if err != nil {
				return err
			}
			deleted := *sk
			deleted.State = skill.StateDeleted
			if err := tx.Publish(sk, deleted, skill.Deleted, nil); err != nil {
				return err
			}
		}
		if err := tx.WithdrawAll(store.ProposalFilter{Collection: &c.ID}); err != nil {
			return err
		}
		c.Deleted = true
		return tx.Collections.Save(c, skill.Deleted, "")
	})
}
