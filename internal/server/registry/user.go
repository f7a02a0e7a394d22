package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Users returns all by name, for an admin.
func (a Accounts) Users(ctx context.Context) (users []skill.User, err error) {
	if err := a.caller.require(skill.Admin); err != nil {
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
	if err := a.caller.require(skill.Admin); err != nil {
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

// findUser returns the user with a name. With create, one is made if there is none, so that an admin can choose a newcomer's name.
func findUser(tx *store.Tx, name string, create bool) (*skill.User, error) {
	if err := skill.ValidateUser(name); err != nil {
		return nil, err
	}
	if create {
		return tx.Accounts.EnsureUser(name)
	}
	user, err := tx.Accounts.User(name)
	if err == nil && user == nil {
		return nil, skill.Errorf(skill.NotFound, "no user is named %s; `skillgraph user list` shows them", skill.Quote(name))
	}
	return user, err
}

func (a Accounts) changeUser(tx *store.Tx, user *skill.User, change skill.UserChange) error {
	if change.Link != nil {
		if err := a.link(tx, user, *change.Link); err != nil {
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

func changeRole(tx *store.Tx, user *skill.User, change skill.UserChange) error {
	switch {
	case change.Role != nil && change.RoleFromGroups:
		return skill.Errorf(skill.Invalid, "give a role, or let groups decide, but not both")
	case change.Role != nil:
		return fixRole(tx, user, *change.Role)
	case !change.RoleFromGroups || user.FixedRole == "":
		return nil
	}
	// What their groups give is known only at a sign-in, so they must sign in again.
	if err := revoke(tx, fromSignIn(user.Tokens)); err != nil {
		return err
	}
	user.FixedRole = ""
	return tx.Accounts.SaveUser(user, "groups decide the role")
}

// fixRole gives a role to a user's tokens, and to their later sign-ins.
func fixRole(tx *store.Tx, user *skill.User, role skill.Role) error {
	if err := role.Validate(); err != nil {
		return err
	}
	if err := setRole(tx, user.Tokens, role); err != nil {
		return err
	}
	if err := followRole(tx, user.Name, role); err != nil {
		return err
	}
	if user.Identity.Subject == "" || user.FixedRole == role {
		return nil
	}
	user.FixedRole = role
	return tx.Accounts.SaveUser(user, "signs in as "+strings.ToLower(string(role)))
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

// followRole stops the webhooks of a user who has been given a role, and is left without an admin's token.
func followRole(tx *store.Tx, name string, role skill.Role) error {
	user, err := tx.Accounts.User(name)
	if err != nil || role == skill.Admin || skill.HasAdmin(user.Tokens, tx.Now()) {
		return err
	}
	return stopWebhooks(tx, name, name+" is not an admin any more")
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

func setRole(tx *store.Tx, tokens []skill.Token, role skill.Role) error {
	for i := range tokens {
		t := &tokens[i]
		raising := !t.Role.Includes(role)
		if t.Role == role || raising && !t.RisesWithUser() {
			continue
		}
		if err := tx.Accounts.SetTokenRole(t, role); err != nil {
			return err
		}
	}
	return nil
}

// link makes an identity sign in as a user, and no longer as any other.
func (a Accounts) link(tx *store.Tx, user *skill.User, id skill.Identity) error {
	if id.Subject == "" {
		return unlink(tx, user)
	}
	if id.Issuer = cmp.Or(id.Issuer, a.issuer); id.Issuer == "" {
		return skill.Errorf(skill.Invalid, "no sign-in provider is known here; name it with --issuer")
	}
	if err := id.Validate(); err != nil || id == user.Identity {
		return err
	}
	other, err := tx.Accounts.UserOf(id)
	if err != nil {
		return err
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
	user.Identity, user.FixedRole = skill.Identity{}, ""
	return tx.Accounts.SaveUser(user, "unlinked")
}
