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

// A Holder is a revision or a proposal that holds something.
type Holder struct {
	// ID and Name are the skill's, or the proposal's. Revision is 0 for a proposal.
	ID, Name string
	Revision int
}

// A Holding picks the revisions and the proposals that hold something.
type Holding struct {
	revisions predicate.Revision
	proposals predicate.Proposal
}

// An Onlooker is who holders are named to.
type Onlooker struct {
	Skills    skill.Viewer
	Proposals *ProposalViewer
}

func (o Onlooker) sees() Holding {
	return Holding{
		revision.HasSkillWith(seenBy(o.Skills)), proposal.And(ProposalFilter{Viewer: o.Proposals}.where()...),
	}
}

// HoldingContent picks those that have a content.
func HoldingContent(id skill.ContentID) Holding {
	return Holding{revision.ContentID(string(id)), proposal.ContentID(string(id))}
}

// HoldingBlob picks those that have a file with some bytes.
func HoldingBlob(digest string) Holding {
	has := contentWithBlob(digest)
	return Holding{has, has}
}

// HoldingRule picks those that have a text of a rule.
func HoldingRule(rule skill.Rule) Holding {
	is := ruletext.ID(rule.Fingerprint())
	return Holding{revision.HasRuleTextsWith(is), proposal.HasRuleTextsWith(is)}
}

// contentWithBlob picks the rows whose content has a file with one of some digests.
func contentWithBlob(digests ...string) func(*sql.Selector) {
	values := make([]any, len(digests))
	for i, digest := range digests {
		values[i] = digest
	}
	return contentAmong(file.Table, sql.In(file.FieldBlobID, values...))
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

// Holders returns at most limit of those that someone may see: the revisions, oldest first, and then the proposals.
func (r *Reader) Holders(o Onlooker, h Holding, limit int) (holders []Holder, _ error) {
	seen := o.sees()
	revisions, err := r.ent.Revision.Query().Where(h.revisions, seen.revisions).
		Order(revision.ByCreatedAt(), revision.ByNumber(), revision.ByID()).WithSkill().Limit(limit).All(r.ctx)
	if err != nil {
		return nil, err
	}
	holders = convertAll(revisions, func(row *ent.Revision) Holder {
		return Holder{row.SkillID, row.Edges.Skill.Name, row.Number}
	})
	if len(holders) == limit {
		return holders, nil
	}
	proposals, err := r.ent.Proposal.Query().Where(h.proposals, seen.proposals).Order(proposal.ByID()).
		Limit(limit-len(holders)).Select(proposal.FieldID, proposal.FieldName).All(r.ctx)
	for _, row := range proposals {
		holders = append(holders, Holder{ID: row.ID, Name: row.Name})
	}
	return holders, err
}
