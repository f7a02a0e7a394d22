package account

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// dailyTokens bounds the tokens that someone makes for themselves in a day, since every replica keeps each in memory.
const dailyTokens = 200

// CreateToken makes a token and returns its secret, which is stored only as a hash and so can never be shown again.
func (a Accounts) CreateToken(
	ctx context.Context, request skill.TokenRequest,
) (token *skill.Token, secret string, err error) {
	err = a.write(ctx, func(tx *store.Tx) error {
		token = &skill.Token{
			User: request.User, Role: request.Role, ExpiresAt: request.ExpiresAt,
			Label: strings.TrimSpace(request.Label),
		}
		if token.Narrowing, err = a.narrowing(tx, request); err != nil {
			return err
		}
		if a.caller.IsAdmin() {
			err = a.tieToSignIn(tx, token)
		} else {
			err = a.limitToOwn(tx, token)
		}
		if err != nil {
			return err
		}
		secret, err = issue(tx, token)
		return err
	})
	return token, secret, err
}

// tieToSignIn makes a token that a signed-in admin makes for themselves end with that sign-in.
// One for another user, such as a CI job, is that user's and lasts as long as was asked.
func (a Accounts) tieToSignIn(tx *store.Tx, token *skill.Token) error {
	if token.User != a.caller.User {
		return nil
	}
	own, err := tx.Accounts.Token(a.caller.TokenID)
	if own != nil && own.SSO {
		token.Inherit(own)
	}
	return err
}

func (a Accounts) narrowing(tx *store.Tx, request skill.TokenRequest) (skill.Narrowing, error) {
	n := skill.Narrowing{ReadOnly: request.ReadOnly}
	if request.Collection == "" {
		return n, nil
	}
	c, err := a.visibleCollection(tx, request.Collection)
	if err != nil {
		return n, err
	}
	n.Only = c.ID.Key()
	return n, nil
}

// limitToOwn lets someone make only a token that can do less than the one that they hold, and lasts no longer.
func (a Accounts) limitToOwn(tx *store.Tx, token *skill.Token) error {
	if err := a.caller.RequireWhole(); err != nil {
		return err
	}
	if token.User != a.caller.User || !token.Narrowed() || !a.caller.Role.Includes(token.Role) {
		return skill.RemedyNarrowToken.Errorf(skill.Forbidden,
			"%s; for yourself, you can make a token that is read-only or for one collection, in your own role or a lower one",
			a.caller.Require(skill.Admin))
	}
	own, err := tx.Accounts.Token(a.caller.TokenID)
	if err != nil {
		return err
	}
	token.Inherit(own)
	token.SelfMade = true
	return checkDailyTokens(tx, token.User)
}

func checkDailyTokens(tx *store.Tx, user string) error {
	made, err := tx.Accounts.CountTokens(user, tx.Now().Add(-24*time.Hour))
	if err == nil && made >= dailyTokens {
		return skill.Errorf(skill.TooLarge,
			"%s has had %d new tokens in a day, which is the limit; keep one and use it again", user, dailyTokens)
	}
	return err
}

// issue stores a token, and returns its secret.
func issue(tx *store.Tx, token *skill.Token) (string, error) {
	secret := "sgt_" + rand.Text()
	token.Hash = skill.HashSecret(secret)
	token.CreatedAt = tx.Now()
	if token.ExpiresAt != nil {
		token.ExpiresAt = new(token.ExpiresAt.UTC().Truncate(time.Microsecond))
	}
	if err := token.Validate(); err != nil {
		return "", err
	}
	if user, err := tx.Accounts.User(token.User); err != nil {
		return "", err
	} else if user != nil && user.Disabled {
		return "", skill.RemedyEnableUser.Of(user.Name).Errorf(skill.Conflict,
			"%s is disabled, and must be enabled first", user.Name)
	}
	return secret, tx.Accounts.CreateToken(token)
}

// Tokens returns those that the caller may manage, oldest first: up to limit, or with 0 all, after the one with an id.
func (a Accounts) Tokens(ctx context.Context, limit int, after string) (tokens []skill.Token, err error) {
	if err := a.caller.Require(skill.Reader); err != nil {
		return nil, err
	}
	if err := catalog.CheckCount(limit, skill.MaxPage); err != nil {
		return nil, err
	}
	filter := store.TokenFilter{After: after, Limit: limit}
	switch {
	case a.caller.Narrowed():
		filter.ID = a.caller.TokenID
	case !a.caller.IsAdmin():
		filter.User = a.caller.User
	}
	a.flushUses(ctx)
	err = a.read(ctx, func(db *store.Reader) error {
		if err := a.checkCursor(db, after); err != nil {
			return err
		}
		tokens, err = db.Accounts.Tokens(filter)
		return err
	})
	return tokens, err
}

// checkCursor keeps a list from seeming to end at a token that has just been dropped.
func (a Accounts) checkCursor(db *store.Reader, after string) error {
	if after == "" {
		return nil
	}
	last, err := db.Accounts.Token(after)
	if err == nil && (last == nil || !a.manages(last)) {
		return skill.Errorf(skill.NotFound, "after is not the id of a listed token; start again from the first page")
	}
	return err
}

// OwnTokens returns the caller's that work now, oldest first.
func (a Accounts) OwnTokens(ctx context.Context) (tokens []skill.Token, err error) {
	if err := a.caller.Require(skill.Reader); err != nil {
		return nil, err
	}
	a.flushUses(ctx)
	err = a.read(ctx, func(db *store.Reader) error {
		user, err := db.Accounts.User(a.caller.User)
		if user != nil {
			tokens = slices.DeleteFunc(user.Tokens, func(t skill.Token) bool { return !a.manages(&t) })
		}
		return err
	})
	return tokens, err
}

// manages reports whether the caller may see and revoke a token. A narrowed one manages only itself.
func (a Accounts) manages(t *skill.Token) bool {
	return a.caller.IsAdmin() || t.ID == a.caller.TokenID || t.User == a.caller.User && !a.caller.Narrowed()
}

// RevokeToken ends a token and those that its user made with it, and closes the websockets that they opened.
func (a Accounts) RevokeToken(ctx context.Context, id string, force bool) (token *skill.Token, err error) {
	err = a.keepingAdmin(ctx, force, func(tx *store.Tx) error {
		token, err = tx.Accounts.Token(id)
		switch {
		case err != nil:
			return err
		case token != nil && a.manages(token):
		case a.caller.IsAdmin(): // the id is not quoted: it may be a secret, pasted by mistake
			return skill.RemedyList.Of("token").Errorf(skill.NotFound, "no token has that id")
		default:
			return skill.RemedyList.Of("token").Errorf(skill.Forbidden,
				"you manage no token with that id; %s", a.caller.Require(skill.Admin))
		}
		return revokeWithDescendants(tx, token)
	})
	return token, err
}

// revokeWithDescendants leaves whoever held a leaked token nothing that they made with it.
func revokeWithDescendants(tx *store.Tx, token *skill.Token) error {
	if token.RevokedAt == nil {
		if err := tx.Accounts.RevokeToken(token); err != nil {
			return err
		}
	}
	all, err := tx.Accounts.Tokens(store.TokenFilter{User: token.User})
	if err != nil {
		return err
	}
	children := map[string][]skill.Token{}
	for _, t := range all {
		children[t.Parent] = append(children[t.Parent], t)
	}
	descendants := children[token.ID]
	for i := 0; i < len(descendants); i++ {
		descendants = append(descendants, children[descendants[i].ID]...)
	}
	return revoke(tx, slices.DeleteFunc(descendants, func(t skill.Token) bool { return !t.Live(tx.Now()) }))
}

// Others counts the working tokens of a token's user, beside that one.
func (a Accounts) Others(ctx context.Context, token *skill.Token) (others int, err error) {
	err = a.read(ctx, func(db *store.Reader) error {
		user, err := db.Accounts.User(token.User)
		if user != nil {
			others = len(slices.DeleteFunc(user.Tokens, func(t skill.Token) bool { return t.ID == token.ID }))
		}
		return err
	})
	return others, err
}
