package account

import (
	"context"
	"crypto/rand"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A terminal's code can be approved for LoginLifetime, and at most maxPendingLogins wait at once.
// One address cannot take all the places.
const (
	LoginLifetime              = 10 * time.Minute
	maxPendingLogins           = 2000
	maxPendingLoginsPerAddress = 100
)

// codeLetters make no words, and are not mistaken for digits.
const codeLetters = "BCDFGHJKLMNPQRSTVWXZ"

var errNoLogin = skill.Errorf(skill.NotFound,
	"no terminal is waiting with that code; it may have expired, so run `skillgraph login` again")

// StartLogin returns a code for a person to approve, and the secret that their terminal asks for its token with.
func (r SignOn) StartLogin(ctx context.Context, address string) (code, secret string, err error) {
	return r.startLogin(ctx, skill.Login{Address: address}, LoginLifetime)
}

func (r SignOn) startLogin(
	ctx context.Context, login skill.Login, lifetime time.Duration,
) (code, secret string, err error) {
	secret = rand.Text()
	letters := make([]byte, 8)
	for i := range letters {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(codeLetters)))) // never fails
		letters[i] = codeLetters[n.Int64()]
	}
	code = formatCode(string(letters))
	err = r.Replica.WriteAs(ctx, skill.Provider, func(tx *store.Tx) error {
		waiting, err := tx.Accounts.DeleteExpiredLogins()
		if err != nil {
			return err
		}
		if len(waiting) >= maxPendingLogins ||
			len(slices.DeleteFunc(waiting,
				func(other string) bool { return other != login.Address })) >= maxPendingLoginsPerAddress {
			return skill.Errorf(skill.Unavailable, "too many logins are waiting; try again in a few minutes")
		}
		login.Hash, login.Code, login.ExpiresAt = skill.HashSecret(secret), code, tx.Now().Add(lifetime)
		return tx.Accounts.SaveLogin(&login)
	})
	return code, secret, err
}

// HandOver returns a secret with which FinishLogin signs one browser in as a terminal's user, for a short while.
func (r SignOn) HandOver(ctx context.Context, terminal Accounts) (secret string, err error) {
	const lifetime = 2 * time.Minute
	_, err = get(ctx, terminal, func(db *store.Reader) (bool, error) { return true, terminal.mayApproveLogin(db) })
	if err != nil {
		return "", err
	}
	login := skill.Login{Address: "user " + terminal.caller.User, ApprovedWith: terminal.caller.TokenID}
	_, secret, err = r.startLogin(ctx, login, lifetime)
	return secret, err
}

// formatCode reads a code however it was typed: in either case, and with or without its hyphen.
func formatCode(typed string) string {
	letters := strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, strings.ToUpper(skill.Shorten(typed, 32)))
	half := len(letters) / 2
	return letters[:half] + "-" + letters[half:]
}

// WaitingLogin returns the login with a code, for the caller to decide on.
func (a Accounts) WaitingLogin(ctx context.Context, code string) (*skill.Login, error) {
	return get(ctx, a, func(db *store.Reader) (*skill.Login, error) { return a.waitingLogin(db, code) })
}

// mayApproveLogin fails unless the caller's token may make another that has all its user's rights.
func (a Accounts) mayApproveLogin(db *store.Reader) error {
	if a.caller.TokenID == "" {
		return access.ErrNoToken
	}
	if err := a.caller.RequireWhole(); err != nil {
		return err
	}
	own, err := db.Accounts.Token(a.caller.TokenID)
	if own != nil && !own.RisesWithUser() { // the new token would, and so could outrank it
		return skill.Errorf(skill.Forbidden, "this token cannot log in a terminal or a browser; sign in first")
	}
	return err
}

func (a Accounts) waitingLogin(db *store.Reader, code string) (*skill.Login, error) {
	if err := a.mayApproveLogin(db); err != nil {
		return nil, err
	}
	login, err := db.Accounts.LoginWithCode(formatCode(code))
	if err == nil && (login == nil || login.ApprovedWith != "" || time.Now().After(login.ExpiresAt)) {
		return nil, errNoLogin
	}
	return login, err
}

// DecideLogin lets the terminal that shows a code act as the caller, or refuses it.
func (a Accounts) DecideLogin(ctx context.Context, code string, approve bool) error {
	return a.write(ctx, func(tx *store.Tx) error {
		login, err := a.waitingLogin(&tx.Reader, code)
		if err != nil {
			return err
		}
		if approve {
			login.ApprovedWith = a.caller.TokenID
			return tx.Accounts.SaveLogin(login)
		}
		return tx.Accounts.DeleteLogin(login)
	})
}

// FinishLogin returns the token of a terminal or a browser, once. label says which.
// It is nil while the code waits, and NOT_FOUND if that was refused or has expired.
func (r SignOn) FinishLogin(ctx context.Context, secret, label string) (issued *Issued, err error) {
	find := func(db *store.Reader) (*skill.Login, error) {
		login, err := db.Accounts.Login(skill.HashSecret(secret))
		if err == nil && (login == nil || time.Now().After(login.ExpiresAt)) {
			return nil, errNoLogin
		}
		return login, err
	}
	if login, err := store.Get(ctx, r.Replica.Store(), find); err != nil || login.ApprovedWith == "" {
		return nil, err
	}
	err = r.Replica.WriteAs(ctx, skill.Provider, func(tx *store.Tx) error {
		login, err := find(&tx.Reader)
		if err != nil {
			return err
		}
		approver, err := tx.Accounts.Token(login.ApprovedWith)
		if err != nil {
			return err
		} else if approver == nil || !approver.Live(tx.Now()) {
			return errNoLogin
		}
		if issued, err = r.issueFor(tx, skill.Token{User: approver.User, Role: approver.Role, Label: label},
			approver); err != nil {
			return err
		}
		return tx.Accounts.DeleteLogin(login)
	})
	return issued, err
}
