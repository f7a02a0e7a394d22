package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/login"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Login returns the one whose secret has a hash, even if it has expired.
func (r AccountReader) Login(hash string) (*skill.Login, error) {
	row, err := r.ent.Login.Get(r.ctx, hash)
	return found(row, err, toLogin)
}

// LoginWithCode is Login for the code that a person reads.
func (r AccountReader) LoginWithCode(code string) (*skill.Login, error) {
	row, err := r.ent.Login.Query().Where(login.Code(code)).Only(r.ctx)
	return found(row, err, toLogin)
}

func toLogin(row *ent.Login) skill.Login {
	return skill.Login{
		Hash: row.ID, Code: row.Code, Address: row.Address, ExpiresAt: row.ExpiresAt.UTC(),
		ApprovedWith: row.ApprovedWith,
	}
}

// DeleteExpiredLogins returns the address of each that is left.
func (tx AccountWriter) DeleteExpiredLogins() (left []string, _ error) {
	if _, err := tx.ent.Login.Delete().Where(login.ExpiresAtLT(tx.now)).Exec(tx.ctx); err != nil {
		return nil, err
	}
	return tx.ent.Login.Query().Select(login.FieldAddress).Strings(tx.ctx)
}

// SaveLogin stores l. No snapshot holds logins, so it is not logged.
func (tx AccountWriter) SaveLogin(l *skill.Login) error {
	row := tx.ent.Login.Create().SetID(l.Hash).SetCode(l.Code).SetAddress(l.Address).SetExpiresAt(l.ExpiresAt)
	return row.SetApprovedWith(l.ApprovedWith).OnConflictColumns(login.FieldID).UpdateApprovedWith().Exec(tx.ctx)
}

// DeleteLogin deletes one that exists.
func (tx AccountWriter) DeleteLogin(l *skill.Login) error {
	return tx.ent.Login.DeleteOneID(l.Hash).Exec(tx.ctx)
}
