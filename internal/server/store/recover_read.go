package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// accessSettings is who may do what in a database that is being replaced. What could not be read is absent.
type accessSettings struct {
	// Each of these is by id or name.
	tokens     map[string]tokenSetting
	users      map[string]userSetting
	visibility map[string]skill.Visibility
	// members says, by a collection's key and a user, whether they are a maintainer. It is nil if that is not known.
	members map[[2]string]bool
	// reviewed has the keys of the collections under review.
	reviewed map[string]bool
	// stoppedWebhooks has the reasons for which they were stopped.
	stoppedWebhooks map[string]string
	// ended has the ids of the tokens and webhooks that were revoked or removed, even if their rows are gone.
	ended map[string]bool
	// hiddenSkills has the name of the members-only collection that each is in.
	hiddenSkills map[string]string
	fixedRoles   map[string]skill.Role
	// required has the keys of the required collections.
	required map[string]bool
	// managers and executables have those settings, by a collection's key.
	managers    map[string]string
	executables map[string]bool
	// recalls has one for each recalled content, by the id of its row.
	recalls map[string]recallSetting
}

type tokenSetting struct {
	role    skill.Role
	revoked bool
}

type recallSetting struct {
	skill.Recall
	content skill.RecalledContent
}

type userSetting struct {
	disabled bool
	identity skill.Identity
}

// readAccessSettings reads a database of any schema without changing it.
// Each table is read by itself, so that damage to one does not hide the others.
func readAccessSettings(ctx context.Context, src source) (*accessSettings, error) {
	r := &settingsReader{ctx: ctx, source: src}
	err := src.transact(ctx, src.readOptions(), func(tx *sql.Tx) (err error) {
		r.version, err = schemaVersion(ctx, tx)
		return err
	})
	if err != nil {
		return &accessSettings{}, err
	}
	s := &accessSettings{}
	s.tokens = readMap(r, 1, "SELECT id, role, revoked_at IS NOT NULL FROM tokens",
		func(id *string, t *tokenSetting) []any { return []any{id, &t.role, &t.revoked} })
	s.visibility = readMap(r, 4, "SELECT id, visibility FROM collections", keyAndValue[skill.Visibility])
	s.members = readMap(r, 4, "SELECT collection_id, user_name, maintainer FROM memberships",
		func(key *[2]string, maintainer *bool) []any { return []any{&key[0], &key[1], maintainer} })
	s.hiddenSkills = readMap(r, 4, `SELECT s.id, c.live_name FROM skills s JOIN collections c ON c.id = s.collection_id
		WHERE c.visibility = 'MEMBERS' AND c.live_name IS NOT NULL`, keyAndValue[string])
	s.users = readMap(r, 5, "SELECT id, disabled, coalesce(issuer, ''), coalesce(subject, '') FROM users",
		func(name *string, u *userSetting) []any {
			return []any{name, &u.disabled, &u.identity.Issuer, &u.identity.Subject}
		})
	s.reviewed = readMap(r, 5, "SELECT id, review FROM collections", keyAndValue[bool])
	s.ended = readMap(r, 5, `SELECT "key", true FROM change_log
		WHERE kind = 'TOKEN' AND action = 'REVOKED' OR kind = 'WEBHOOK' AND action = 'DELETED'`, keyAndValue[bool])
	s.stoppedWebhooks = readMap(r, 8, "SELECT id, last_error FROM webhooks WHERE stopped", keyAndValue[string])
	s.fixedRoles = readMap(r, 8, "SELECT id, fixed_role FROM users", keyAndValue[skill.Role])
	s.required = readMap(r, 9, "SELECT id, required FROM collections", keyAndValue[bool])
	s.recalls = readMap(r, 9, "SELECT id, skill_id, digest, name, reason, actor, at FROM recalls",
		func(id *string, c *recallSetting) []any {
			return []any{id, &c.SkillID, &c.content.ID, &c.content.Name, &c.Reason, &c.By, &c.At}
		})
	s.managers = readMap(r, 10, "SELECT id, managed_by FROM collections", keyAndValue[string])
	s.executables = readMap(r, 10, "SELECT id, allow_executables FROM collections", keyAndValue[bool])
	return s, r.err
}

// A settingsReader gathers the failures of its queries.
type settingsReader struct {
	ctx     context.Context
	source  source
	version int64
	err     error
}

// readMap runs a query that schemas from firstVersion on can answer. It returns nil if it has no answer.
func readMap[K comparable, V any](
	r *settingsReader, firstVersion int64, query string, fields func(*K, *V) []any,
) map[K]V {
	if r.version < firstVersion {
		return nil
	}
	type row struct {
		key   K
		value V
	}
	var rows []row
	err := r.source.transact(r.ctx, r.source.readOptions(), func(tx *sql.Tx) (err error) {
		rows, err = selectAll(r.ctx, tx, func(one *row) []any { return fields(&one.key, &one.value) }, query)
		return err
	})
	if err != nil {
		r.err = errors.Join(r.err, err)
		return nil
	}
	values := make(map[K]V, len(rows))
	for _, one := range rows {
		values[one.key] = one.value
	}
	return values
}

func keyAndValue[V any](key *string, value *V) []any { return []any{key, value} }
