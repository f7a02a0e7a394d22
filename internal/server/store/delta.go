package store

import (
	"slices"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/change"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/ent/token"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// skillsPerDelta bounds the memory of loading a whole library. It is as many as one segment of the search index holds.
const skillsPerDelta = 4096

// Since gives apply what a snapshot at a mark lacks, with the analyses that are of a format.
//
// That is everything when the snapshot is empty, or has seen an entry that the log lacks because
// a backup was restored. Everything comes in several deltas, and only the first is marked Whole.
func (r *Reader) Since(mark skill.Mark, format int, apply func(skill.Delta)) error {
	newest, err := r.Mark()
	if err != nil || newest == mark {
		return err
	}
	if continues, err := r.hasEntry(mark); err != nil {
		return err
	} else if !continues {
		return r.everything(newest, format, apply)
	}
	query := r.ent.Change.Query().Where(change.IDGT(mark.Position))
	rows, err := query.Select(change.FieldKind, change.FieldKey, change.FieldAction).All(r.ctx)
	if err != nil {
		return err
	}
	delta := skill.Delta{Mark: newest}
	keys := map[skill.Kind][]string{}
	for _, row := range rows {
		keys[skill.Kind(row.Kind)] = append(keys[skill.Kind(row.Kind)], row.Key)
		delta.Purged = delta.Purged || skill.Action(row.Action) == skill.Purged
	}
	delta.TokensChanged = len(keys[skill.KindToken]) > 0
	delta.ProposalsChanged = len(keys[skill.KindProposal])+len(keys[skill.KindReport]) > 0
	if err := r.Definitions.loadDefinitions(&delta, keys); err != nil {
		return err
	}
	if delta.Collections, err = r.Collections.loadCollections(keys[skill.KindCollection]); err != nil {
		return err
	}
	if delta.FormerNames, err = r.formerNames(mark.Position); err != nil {
		return err
	}
	if err := r.loadSkills(&delta, skill.Distinct(keys[skill.KindSkill]), format); err != nil {
		return err
	}
	apply(delta)
	return nil
}

func (r *Reader) everything(newest skill.Mark, format int, apply func(skill.Delta)) error {
	delta := skill.Delta{Mark: newest, Whole: true, TokensChanged: true, ProposalsChanged: true}
	keys, err := r.Definitions.definitionKeys()
	if err != nil {
		return err
	}
	if delta.Registry, err = r.identity(); err != nil {
		return err
	}
	if err := r.Definitions.loadDefinitions(&delta, keys); err != nil {
		return err
	}
	collections, err := r.ent.Collection.Query().WithMemberships().All(r.ctx)
	if err != nil {
		return err
	}
	delta.Collections = convertAll(collections, toCollection)
	if delta.FormerNames, err = r.formerNames(0); err != nil {
		return err
	}
	apply(delta)
	ids, err := r.ent.Skill.Query().Where(entskill.Or(notDeleted(), entskill.HasRecalls())).IDs(r.ctx)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, skillsPerDelta) {
		delta := skill.Delta{Mark: newest}
		if err := r.loadSkills(&delta, some, format); err != nil {
			return err
		}
		apply(delta)
	}
	return nil
}

// TokensSince is Since for tokens, which are followed apart so that no content can delay a revocation.
func (r *Reader) TokensSince(mark skill.Mark) (delta skill.TokenDelta, err error) {
	delta.Mark, err = r.Mark()
	if err != nil || delta.Mark == mark {
		return delta, err
	}
	continues, err := r.hasEntry(mark)
	if err != nil {
		return delta, err
	}
	var ids []string
	if continues {
		query := r.ent.Change.Query().Where(change.IDGT(mark.Position), change.Kind(string(skill.KindToken)))
		if ids, err = query.Select(change.FieldKey).Strings(r.ctx); err != nil {
			return delta, err
		}
	}
	someWereDeleted := slices.Contains(ids, "") // that entry names no token
	delta.Whole = !continues || someWereDeleted
	if delta.Whole {
		delta.Tokens, err = r.Accounts.Tokens(TokenFilter{})
		return delta, err
	}
	delta.Tokens, err = byKeys(ids, toToken, func(some []string) ([]*ent.Token, error) {
		return r.ent.Token.Query().Where(token.IDIn(some...)).All(r.ctx)
	})
	return delta, err
}

// byKeys loads and converts the rows with some keys, a chunk at a time.
func byKeys[Row, Value any](
	keys []string, convert func(*Row) Value, load func([]string) ([]*Row, error),
) (values []Value, _ error) {
	for some := range slices.Chunk(skill.Distinct(keys), chunk) {
		rows, err := load(some)
		if err != nil {
			return nil, err
		}
		values = append(values, convertAll(rows, convert)...)
	}
	return values, nil
}
