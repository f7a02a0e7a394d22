package account

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Users returns all by name, for an admin.
func (a Accounts) Users(ctx context.Context) (users []skill.User, err error) {
	if err := a.caller.Require(skill.Admin); err != nil {
		return nil, err
	}
	a.flushUses(ctx)
	err = a.read(ctx, func(db *store.Reader) error {
		users, err = db.Accounts.Users()
		return err
	})
	return users, err
}

// UpdateUser changes a user, for an admin. Disabling revokes all their tokens, and enabling brings none back.
func (a Accounts) UpdateUser(ctx context.Context, name string, change skill.UserChange) (user *skill.User, err error) {
	if err := a.caller.Require(skill.Admin); err != nil {
		return nil, err
	}
	err = a.keepingAdmin(ctx, change.Force, func(tx *store.Tx) error {
		if user, err = findUser(tx, name, change.Link != nil); err != nil {
			return err
		}
		if err := a.changeUser(tx, user, change); err != nil {
			return err
		}
		user, err = tx.Accounts.User(user.Name)
		return err
	})
	return user, err
}

// findUser returns the user with a name.
// With create, one is made if there is none, so that an admin can choose a newcomer's name.
func findUser(tx *store.Tx, name string, create bool) (*skill.User, error) {
	if err := skill.ValidateUser(name); err != nil {
		return nil, err
	}
	if create {
		return tx.Accounts.EnsureUser(name)
	}
	user, err := tx.Accounts.User(name)
	if err == nil && user == nil {
		return nil, skill.RemedyList.Of("user").Errorf(skill.NotFound, "no user is named %s", skill.Quote(name))
	}
	return user, err
}

func (a Accounts) changeUser(tx *store.Tx, user *skill.User, change skill.UserChange) error {
	if change.Stamp != "" && change.Stamp != user.Stamp() {
		return skill.Errorf(skill.Conflict, "nothing was done, because %s has changed since you looked; look again",
			user.Name)
	}
	if change.Link != nil {
		if err := a.link(tx, user, *change.Link, change.TakenFrom); err != nil {
			return err
		}
	}
	if err := changeRole(tx, user, change); err != nil {
		return err
	}
	switch {
	case change.Disabled == nil || *change.Disabled == user.Disabled:
		return nil
	case *change.Disabled:
		return disable(tx, user)
	}
	user.Disabled = false
	return tx.Accounts.SaveUser(user, "enabled")
}

func disable(tx *store.Tx, user *skill.User) error {
	if err := revoke(tx, user.Tokens); err != nil {
		return err
	}
	if err := stopWebhooks(tx, user.Name, user.Name+" was disabled"); err != nil {
		return err
	}
	user.Disabled = true
	return tx.Accounts.SaveUser(user, "disabled")
}

func fromSignIn(tokens []skill.Token) []skill.Token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t skill.Token) bool { return !t.SSO })
}

func revoke(tx *store.Tx, tokens []skill.Token) error {
	for i := range tokens {
		if err := tx.Accounts.RevokeToken(&tokens[i]); err != nil {
			return err
		}
	}
	return nil
}

// link makes an identity sign in as a user, and no longer as any other.
func (a Accounts) link(tx *store.Tx, user *skill.User, id skill.Identity, takenFrom *string) error {
	if id.Subject == "" {
		return unlink(tx, user)
	}
	id.Issuer = cmp.Or(id.Issuer, a.issuer)
	if id.Issuer == "" {
		return skill.RemedyNameIssuer.Errorf(skill.Invalid, "no sign-in provider is known here, so give its issuer")
	}
	if err := id.Validate(); err != nil || id == user.Identity {
		return err
	}
	other, err := tx.Accounts.UserOf(id)
	if err != nil {
		return err
	}
	if takenFrom != nil && other != nil && other.Name != *takenFrom {
		return skill.Errorf(skill.Conflict, "nothing was done, because %s now signs in as %s; look again",
			skill.Quote(id.Subject), other.Name)
	}
	for _, former := range []*skill.User{other, user} {
		if err := unlink(tx, former); err != nil {
			return err
		}
	}
	user.Identity = id
	return tx.Accounts.SaveUser(user, "linked to "+id.Subject)
}

// unlink ends a user's sign-in at the provider, with all that it gave them. The user may be nil.
func unlink(tx *store.Tx, user *skill.User) error {
	if user == nil || user.Identity == (skill.Identity{}) {
		return nil
	}
	if err := followGroups(tx, user, skill.Arrival{}); err != nil {
		return err
	}
	user.Tokens = slices.DeleteFunc(user.Tokens, func(t skill.Token) bool { return t.SSO })
	user.Identity = skill.Identity{}
	user.FixedRole = ""
	return tx.Accounts.SaveUser(user, "unlinked")
}
