package store

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/collection"
	"github.com/skillgraph/skillgraph/ent/membership"
	"github.com/skillgraph/skillgraph/ent/predicate"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func toCollection(row *ent.Collection) skill.Collection {
	c := skill.Collection{
		ID: toCollectionID(row.ID), Description: row.Description,
		Visibility: skill.Visibility(row.Visibility), Review: row.Review,
		ReviewedAt: row.ReviewedAt.UTC(), Required: row.Required, Deleted: row.LiveName == nil,
		ManagedBy: row.ManagedBy, AllowExecutables: row.AllowExecutables,
	}
	for _, m := range row.Edges.Memberships {
		c.Members = append(c.Members, skill.Member{User: m.UserName, Maintainer: m.Maintainer, FromGroup: m.FromGroup})
	}
	slices.SortFunc(c.Members, func(a, b skill.Member) int { return strings.Compare(a.User, b.User) })
	return c
}

func toCollectionID(key string) skill.CollectionID {
	if key == skill.CommonsName {
		return ""
	}
	return skill.CollectionID(key)
}

// Get returns the one with an id, even a deleted one. It is never nil, since a skill's collection has a row.
func (r CollectionReader) Get(id skill.CollectionID) (*skill.Collection, error) {
	row, err := r.ent.Collection.Query().Where(collection.ID(id.Key())).WithMemberships().Only(r.ctx)
	if ent.IsNotFound(err) && id == "" {
		return skill.TheCommons(), nil
	} else if err != nil {
		return nil, err
	}
	return new(toCollection(row)), nil
}

// Named returns the live collection with a name.
func (r CollectionReader) Named(name string) (*skill.Collection, error) {
	if name == skill.CommonsName {
		return r.Get("")
	}
	row, err := r.ent.Collection.Query().Where(collection.LiveName(name)).WithMemberships().Only(r.ctx)
	return found(row, err, toCollection)
}

// Count counts the live ones.
func (r CollectionReader) Count() (int, error) {
	return r.ent.Collection.Query().Where(collection.LiveNameNotNil()).Count(r.ctx)
}

// Reviewed returns the live collections that have review on.
func (r CollectionReader) Reviewed() ([]skill.CollectionID, error) {
	rows, err := r.ent.Collection.Query().Where(collection.LiveNameNotNil(), collection.Review(true)).All(r.ctx)
	return convertAll(rows, func(row *ent.Collection) skill.CollectionID { return toCollection(row).ID }), err
}

// GroupMemberships returns the names of the live collections that a user is in by a group at the sign-in provider.
func (r CollectionReader) GroupMemberships(user string) ([]string, error) {
	byGroup := collection.HasMembershipsWith(membership.UserName(user), membership.FromGroup(true))
	return r.ent.Collection.Query().Where(collection.LiveNameNotNil(), byGroup).Select(collection.FieldLiveName).
		Strings(r.ctx)
}

// SkillsIn returns the ids of a collection's live skills.
func (r CollectionReader) SkillsIn(id skill.CollectionID) ([]string, error) {
	return r.ent.Skill.Query().Where(at(skill.Location{Collection: id}), entskill.LiveSlugNotNil()).
		Order(entskill.ByID()).IDs(r.ctx)
}

func (r CollectionReader) loadCollections(ids []string) ([]skill.Collection, error) {
	return byKeys(ids, toCollection, func(some []string) ([]*ent.Collection, error) {
		return r.ent.Collection.Query().Where(collection.IDIn(some...)).WithMemberships().All(r.ctx)
	})
}

// NewCollectionID returns an id for a collection with a name.
func NewCollectionID(name string) skill.CollectionID {
	return skill.CollectionID(name + "." + strings.ToLower(rand.Text()[:8]))
}

// Save stores a collection's settings. note says in the log what changed.
func (tx CollectionWriter) Save(c *skill.Collection, action skill.Action, note string) error {
	create := tx.ent.Collection.Create().SetID(c.ID.Key()).SetDescription(c.Description).
		SetVisibility(string(c.Visibility)).SetReview(c.Review).SetRequired(c.Required).
		SetNillableReviewedAt(nullable(c.ReviewedAt)).SetManagedBy(c.ManagedBy).SetAllowExecutables(c.AllowExecutables)
	if !c.Deleted {
		create.SetLiveName(c.Name())
	}
	err := create.OnConflictColumns(collection.FieldID).Update(func(row *ent.CollectionUpsert) {
		row.UpdateLiveName().UpdateDescription().UpdateVisibility().UpdateReview().UpdateReviewedAt().UpdateRequired()
		row.UpdateManagedBy().UpdateAllowExecutables()
	}).Exec(tx.ctx)
	if err != nil {
		return err
	}
	if note != "" {
		note = ": " + note
	}
	return tx.log(skill.KindCollection, action, c.ID.Key(), c.Name()+note)
}

// PutMember stores a membership of a stored collection.
func (tx CollectionWriter) PutMember(c *skill.Collection, m skill.Member) error {
	note := m.User + " is a member"
	if m.Maintainer {
		note = m.User + " is a maintainer"
	}
	if err := tx.Save(c, skill.Updated, note); err != nil {
		return err
	}
	return tx.putMemberRow(c.ID, m)
}

// Create stores a new collection with its members. note says in the log which settings it has.
func (tx CollectionWriter) Create(c *skill.Collection, note string) error {
	if err := tx.Save(c, skill.Created, note); err != nil {
		return err
	}
	for _, m := range c.Members {
		if err := tx.putMemberRow(c.ID, m); err != nil {
			return err
		}
	}
	return nil
}

func (tx CollectionWriter) putMemberRow(id skill.CollectionID, m skill.Member) error {
	if _, err := tx.whole.Accounts.EnsureUser(m.User); err != nil {
		return err
	}
	row := tx.ent.Membership.Create().SetID(id.Key() + "/" + m.User).SetCollectionID(id.Key()).SetUserName(m.User)
	row.SetMaintainer(m.Maintainer).SetFromGroup(m.FromGroup)
	return row.OnConflictColumns(membership.FieldID).UpdateMaintainer().UpdateFromGroup().Exec(tx.ctx)
}

// DeleteMember ends a membership.
func (tx CollectionWriter) DeleteMember(c *skill.Collection, user string) error {
	if err := tx.ent.Membership.DeleteOneID(c.ID.Key() + "/" + user).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.Save(c, skill.Updated, user+" is no member")
}

// at selects the skills of a location.
func at(l skill.Location) predicate.Skill {
	if l.Collection == "" {
		return entskill.And(entskill.Owner(l.Owner), entskill.CollectionIDIsNil())
	}
	return entskill.And(entskill.Owner(""), entskill.CollectionID(string(l.Collection)))
}

// seenBy selects the skills that someone may know of.
func seenBy(v skill.Viewer) predicate.Skill {
	own := entskill.OwnerIn("", v.Owner())
	if v.Admin && v.Only == "" {
		return own
	}
	return entskill.And(own, entskill.Or(entskill.CollectionIDIsNil(), entskill.HasCollectionWith(visibleTo(v))))
}

// visibleTo is Collection.VisibleTo for all but the commons.
func visibleTo(v skill.Viewer) predicate.Collection {
	reached := collection.IDNEQ("")
	if v.Only != "" {
		reached = collection.ID(v.Only)
	}
	if v.Admin {
		return reached
	}
	member := collection.HasMembershipsWith(membership.UserName(v.User))
	return collection.And(reached, collection.Or(collection.Visibility(string(skill.Everyone)), member))
}

// liveKey is what a live skill's slug or token is unique by, among those of one owner.
func liveKey(l skill.Location, word string) string {
	if l.Collection == "" || word == "" {
		return word
	}
	return string(l.Collection) + ":" + word
}

// MaintainedBy returns the live collections of which a user is a maintainer, by name.
func (r CollectionReader) MaintainedBy(user string) ([]skill.Collection, error) {
	maintains := collection.HasMembershipsWith(membership.UserName(user), membership.Maintainer(true))
	query := r.ent.Collection.Query().Where(collection.LiveNameNotNil(), maintains)
	rows, err := query.Order(collection.ByLiveName()).WithMemberships().All(r.ctx)
	return convertAll(rows, toCollection), err
}
