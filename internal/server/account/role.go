package account

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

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

// followRole stops the webhooks of a user who has been given a role, and is left without an admin's token.
func followRole(tx *store.Tx, name string, role skill.Role) error {
	user, err := tx.Accounts.User(name)
	if err != nil || role == skill.Admin || skill.HasAdmin(user.Tokens, tx.Now()) {
		return err
	}
	return stopWebhooks(tx, name, name+" is not an admin any more")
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
