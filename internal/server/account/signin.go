package account

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// SignOn makes tokens for those who have none yet: people whom a provider vouches for, and their terminals.
type SignOn struct {
	Replica *replica.Replica
	// Lifetime is how long a sign-in lasts.
	Lifetime time.Duration
}

// Issued is a new token with its secret.
type Issued struct {
	skill.Token
	Secret string
}

// SignIn makes a token for someone whom the provider has vouched for. It brings their role and memberships
// into line with their groups, even if it then refuses them.
func (r SignOn) SignIn(ctx context.Context, arrival skill.Arrival) (*Issued, error) {
	var issued *Issued
	err := r.Replica.WriteAs(ctx, skill.Provider, func(tx *store.Tx) error {
		user, err := userFor(tx, arrival)
		if err != nil || user == nil {
			return err
		}
		if arrival.Role != "" { // a role that was set by hand does not let in someone who has left every group
			arrival.Role = cmp.Or(user.FixedRole, arrival.Role)
		}
		if err := followGroups(tx, user, arrival); err != nil {
			return err
		}
		if err := followRole(tx, user.Name, arrival.Role); err != nil || arrival.Role == "" {
			return err
		}
		issued, err = r.issueFor(tx, skill.Token{User: user.Name, Role: arrival.Role, SSO: true, Label: "browser"}, nil)
		return err
	})
	if err == nil && issued == nil {
		return nil, skill.Errorf(skill.Forbidden,
			"you have signed in, but none of your groups has access to this registry; ask an admin")
	}
	return issued, err
}

// userFor returns the user whom an identity is linked to.
// A newcomer is made one if they have a role, and is otherwise nil.
func userFor(tx *store.Tx, arrival skill.Arrival) (*skill.User, error) {
	if err := arrival.Validate(); err != nil {
		return nil, err
	}
	user, err := tx.Accounts.UserOf(arrival.Identity)
	switch {
	case user != nil && user.Disabled:
		return nil, skill.Errorf(skill.Forbidden, "%s is disabled; ask an admin", user.Name)
	case err != nil || user != nil || arrival.Role == "":
		return user, err
	}
	const mend = "an admin can link your subject, %[2]s, to a name"
	if skill.ValidateUser(arrival.Name) != nil {
		return nil, skill.Errorf(skill.Forbidden, "%[1]s cannot be a user's name here; "+mend,
			skill.Quote(arrival.Name), arrival.Subject)
	}
	if taken, err := tx.Accounts.HasUserLike(arrival.Name); err != nil {
		return nil, err
	} else if taken || strings.EqualFold(arrival.Name, skill.LocalUser) {
		return nil, skill.Errorf(skill.Forbidden,
			"a user is already named %[1]q, and your sign-in is not linked to them; "+
				mend, arrival.Name, arrival.Subject)
	}
	if user, err = tx.Accounts.EnsureUser(arrival.Name); err != nil {
		return nil, err
	}
	user.Identity = arrival.Identity
	return user, tx.Accounts.SaveUser(user, "first sign-in")
}

// followGroups gives a user's tokens from earlier sign-ins, and their memberships, what their groups give now.
// A membership that was added by hand stays as it is.
func followGroups(tx *store.Tx, user *skill.User, now skill.Arrival) error {
	var err error
	if now.Role == "" {
		err = revoke(tx, fromSignIn(user.Tokens))
	} else {
		err = setRole(tx, fromSignIn(user.Tokens), now.Role)
	}
	if err != nil {
		return err
	}
	names, err := tx.Collections.GroupMemberships(user.Name)
	names = skill.Distinct(append(names, slices.Sorted(maps.Keys(now.Maintains))...))
	for i := 0; i < len(names) && err == nil; i++ {
		err = followGroup(tx, user.Name, names[i], now.Maintains)
	}
	return err
}

func followGroup(tx *store.Tx, user, name string, maintains map[string]bool) error {
	c, err := tx.Collections.Named(name)
	if err != nil || c == nil {
		return err
	}
	maintainer, belongs := maintains[name]
	switch old, found := c.Member(user); {
	case found && (!old.FromGroup || belongs && old.Maintainer == maintainer):
		return nil
	case !belongs:
		return tx.Collections.DeleteMember(c, user)
	}
	return tx.Collections.PutMember(c, skill.Member{User: user, Maintainer: maintainer, FromGroup: true})
}

// issueFor stores a token that lasts as long as a sign-in does, and no longer than parent, which may be nil.
func (r SignOn) issueFor(tx *store.Tx, token skill.Token, parent *skill.Token) (*Issued, error) {
	token.SelfMade = true
	token.ExpiresAt = new(tx.Now().Add(r.Lifetime))
	if parent != nil {
		token.Inherit(parent)
	}
	if err := checkDailyTokens(tx, token.User); err != nil {
		return nil, err
	}
	secret, err := issue(tx, &token)
	return &Issued{Token: token, Secret: secret}, err
}

// SignOut revokes the caller's token if a sign-in made it. One that they were given stays.
func (a Accounts) SignOut(ctx context.Context) error {
	if a.caller.TokenID == "" {
		return nil
	}
	return a.write(ctx, func(tx *store.Tx) error {
		token, err := tx.Accounts.Token(a.caller.TokenID)
		if err != nil || !token.SSO {
			return err
		}
		return tx.Accounts.RevokeToken(token)
	})
}
