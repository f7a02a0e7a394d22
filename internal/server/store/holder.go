package store

import (
	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/proposal"
	"github.com/skillgraph/skillgraph/ent/revision"
	"github.com/skillgraph/skillgraph/ent/ruletext"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// HolderOfContent returns a revision that has a content and that someone may see, as its skill without that content.
// Failing that it returns such a proposal, as a skill that has the proposal's id and name.
func (r *Reader) HolderOfContent(v skill.Viewer, id skill.ContentID) (*skill.Skill, error) {
	return r.holder(v, revision.ContentID(string(id)), proposal.ContentID(string(id)))
}

// HolderOfBlob is HolderOfContent for the bytes of a file.
func (r *Reader) HolderOfBlob(v skill.Viewer, digest string) (*skill.Skill, error) {
	has := contentAmong(file.Table, sql.EQ(file.FieldBlobID, digest))
	return r.holder(v, has, has)
}

// contentAmong picks the rows whose content is that of some rows of another table.
// It starts from those, where for ent's HasContentWith SQLite would read every row.
func contentAmong(table string, where *sql.Predicate) func(*sql.Selector) {
	const column = "content_id"
	return func(s *sql.Selector) {
		build := sql.Dialect(s.Dialect())
		s.Where(sql.In(s.C(column), build.Select(column).From(build.Table(table)).Where(where)))
	}
}

// HolderOfRule is HolderOfContent for a text of a rule.
func (r *Reader) HolderOfRule(v skill.Viewer, rule skill.Rule) (*skill.Skill, error) {
	is := ruletext.ID(rule.Fingerprint())
	return r.holder(v, revision.HasRuleTextsWith(is), proposal.HasRuleTextsWith(is))
}

func (r *Reader) holder(v skill.Viewer, holds predicate.Revision, proposes predicate.Proposal) (*skill.Skill, error) {
	visible := revision.HasSkillWith(seenBy(v))
	row, err := r.ent.Revision.Query().Where(holds, visible).Order(revision.ByCreatedAt(), revision.ByID()).
		WithSkill().First(r.ctx)
	if ent.IsNotFound(err) {
		return r.proposer(v, proposes)
	}
	return found(row, err, func(row *ent.Revision) skill.Skill {
		s := toIdentity(row.Edges.Skill)
		s.Number = row.Number
		return s
	})
}

func (r *Reader) proposer(v skill.Viewer, proposes predicate.Proposal) (*skill.Skill, error) {
	query := r.ent.Proposal.Query().Where(proposes)
	if !v.Admin {
		query.Where(proposal.Author(v.User))
	}
	row, err := query.Order(proposal.ByID()).First(r.ctx)
	return found(row, err, func(row *ent.Proposal) skill.Skill {
		s := skill.Skill{ID: row.ID}
		s.Name = row.Name
		return s
	})
}
