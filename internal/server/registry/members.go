package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// AddMember makes a user a member or a maintainer, whichever they were before.
func (cs Collections) AddMember(ctx context.Context, name string, m skill.Member) (*skill.Collection, error) {
	m.User = strings.TrimSpace(m.User)
	return cs.maintain(ctx, name, func(tx publish.Tx, c *skill.Collection) error {
		if err := skill.ValidateUser(m.User); err != nil {
			return err
		}
		if err := cs.checkKnown(tx, m.User); err != nil {
			return err
		}
		return cs.putMember(tx, c, m)
	})
}

// ChangeMember is AddMember for someone who is a member already. It lets in nobody who was removed meanwhile.
func (cs Collections) ChangeMember(ctx context.Context, name string, m skill.Member) (*skill.Collection, error) {
	return cs.maintain(ctx, name, func(tx publish.Tx, c *skill.Collection) error {
		if err := requireMember(c, m.User); err != nil {
			return err
		}
		return cs.putMember(tx, c, m)
	})
}

func (cs Collections) putMember(tx publish.Tx, c *skill.Collection, m skill.Member) error {
	if old, found := c.Member(m.User); found && old == m {
		return nil
	}
	if err := cs.replaceMember(tx, c, m.User, m); err != nil {
		return err
	}
	return tx.Collections.PutMember(c, m)
}

func requireMember(c *skill.Collection, user string) error {
	if _, found := c.Member(user); !found {
		return skill.Errorf(skill.NotFound, "%s is no member of %s", skill.Quote(user), c.Location().Where())
	}
	return nil
}

// checkKnown refuses a new name where people sign in at a provider. It would be taken when its owner first came.
func (cs Collections) checkKnown(tx publish.Tx, name string) error {
	if cs.session.registry.options.Issuer == "" {
		return nil
	}
	user, err := tx.Accounts.User(name)
	if err == nil && user == nil {
		return skill.Errorf(skill.NotFound,
			"no user is named %s yet; add them once they have signed in or have a token", skill.Quote(name))
	}
	return err
}

// RemoveMember ends a user's membership.
func (cs Collections) RemoveMember(ctx context.Context, name, user string) (*skill.Collection, error) {
	return cs.maintain(ctx, name, func(tx publish.Tx, c *skill.Collection) error {
		if err := requireMember(c, user); err != nil {
			return err
		}
		if err := cs.replaceMember(tx, c, user); err != nil {
			return err
		}
		return tx.Collections.DeleteMember(c, user)
	})
}

// replaceMember changes one user's place among the members.
// Only an admin may leave a collection without a maintainer who can act.
func (cs Collections) replaceMember(tx publish.Tx, c *skill.Collection, user string, with ...skill.Member) error {
	c.Members = append(slices.DeleteFunc(c.Members, func(m skill.Member) bool { return m.User == user }), with...)
	slices.SortFunc(c.Members, func(a, b skill.Member) int { return strings.Compare(a.User, b.User) })
	if len(c.Members) > skill.MaxMembers {
		return skill.Errorf(skill.TooLarge, "a collection has at most %d members", skill.MaxMembers)
	}
	if own, _ := c.Member(cs.session.User); own.Maintainer || cs.session.Role.Includes(skill.Admin) {
		return nil
	}
	idle, err := cs.idleMaintainers(&tx.Reader, c)
	if err == nil && len(idle) == len(c.Maintainers()) {
		return skill.Errorf(skill.Conflict, "%s is the last maintainer of %s who can act; add another first", user,
			c.Location().Where())
	}
	return err
}

// IdleMaintainers says, for each maintainer of a collection that the caller sees who cannot act, why not.
func (cs Collections) IdleMaintainers(ctx context.Context, c *skill.Collection) (map[string]string, error) {
	return replica.Read(ctx, cs.session.Session, func(db *store.Reader) (map[string]string, error) {
		return cs.idleMaintainers(db, c)
	})
}

func (cs Collections) idleMaintainers(db *store.Reader, c *skill.Collection) (map[string]string, error) {
	idle := map[string]string{}
	for _, m := range c.Members {
		isLocalCaller := m.User == cs.session.User && cs.session.TokenID == "" // who needs no token
		if !m.Maintainer || isLocalCaller {
			continue
		}
		user, err := db.Accounts.User(m.User)
		if err != nil {
			return nil, err
		}
		if reason := user.WhyCannotMaintain(m); reason != "" {
			idle[m.User] = reason
		}
	}
	return idle, nil
}
