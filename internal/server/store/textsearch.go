package store

import (
	"strings"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent/blob"
	"github.com/skillgraph/skillgraph/ent/comment"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/proposal"
	"github.com/skillgraph/skillgraph/ent/revision"
	"github.com/skillgraph/skillgraph/ent/ruletext"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// EachPart visits each text and file of some revisions of a skill once, until visit returns false.
// It holds one at a time, so none counts as loaded. A part is SKILL.md, a file's path, or "rule" and a rule's id.
func (r *Reader) EachPart(id string, s Selection, visit func(part string, data []byte) bool) error {
	contents, err := r.ent.Revision.Query().Where(s.of(id)...).Order(revision.ByNumber()).
		Select(revision.FieldContentID).Strings(r.ctx)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, contentID := range skill.Distinct(contents) {
		row, err := r.ent.Content.Query().Where(content.ID(contentID)).WithFiles().Only(r.ctx)
		if err != nil || !visit(skill.DocumentName, []byte(row.Header+"\n"+row.Body)) {
			return err
		}
		for _, f := range row.Edges.Files {
			if seen[f.BlobID] {
				continue
			}
			seen[f.BlobID] = true
			if stored, err := r.ent.Blob.Get(r.ctx, f.BlobID); err != nil || !visit(f.Path, stored.Data) {
				return err
			}
		}
	}
	rules, err := r.ent.RuleText.Query().Where(ruletext.HasRevisionsWith(s.of(id)...)).Order(ruletext.ByID()).IDs(r.ctx)
	for _, textID := range rules {
		row, err := r.ent.RuleText.Get(r.ctx, textID)
		if err != nil || !visit("rule "+row.Rule, []byte(row.Agent+"\n"+row.Cli)) {
			return err
		}
	}
	return err
}

// HoldingText picks the revisions and proposals that have an ASCII text in their content, files or rules,
// or for a proposal in its note, examples or comments. It finds at most limit of each of those.
//
// It reads all that someone may see, so it does not belong in a write. Its result is quick to use in a later one.
func (r *Reader) HoldingText(o Onlooker, text string, limit int) (_ Holding, whole bool, _ error) {
	seen := o.sees()
	seenContent := content.Or(content.HasRevisionsWith(seen.revisions), content.HasProposalsWith(seen.proposals))
	contents, err := r.ent.Content.Query().Limit(limit).
		Where(content.Or(contains(content.FieldHeader, text), contains(content.FieldBody, text)),
			seenContent).IDs(r.ctx)
	if err != nil {
		return Holding{}, false, err
	}
	utf16 := []byte(strings.Join(strings.Split(text, ""), "\x00")) // in either byte order
	blobs, err := r.ent.Blob.Query().Limit(limit).Where(
		blob.Or(contains(blob.FieldData, []byte(text)), contains(blob.FieldData, utf16)),
		blob.HasFilesWith(file.HasContentWith(seenContent)),
	).IDs(r.ctx)
	if err != nil {
		return Holding{}, false, err
	}
	rules, err := r.ent.RuleText.Query().Limit(limit).Where(
		ruletext.Or(contains(ruletext.FieldAgent, text), contains(ruletext.FieldCli, text)),
		ruletext.Or(ruletext.HasRevisionsWith(seen.revisions), ruletext.HasProposalsWith(seen.proposals)),
	).IDs(r.ctx)
	if err != nil {
		return Holding{}, false, err
	}
	quotes := proposal.Or(contains(proposal.FieldNote, text), contains(proposal.FieldDetails, text),
		proposal.HasCommentsWith(contains(comment.FieldText, text)))
	quoting, err := r.ent.Proposal.Query().Limit(limit).Where(quotes, seen.proposals).IDs(r.ctx)
	inFile, inRule := contentWithBlob(blobs...), ruletext.IDIn(rules...)
	return Holding{
		revision.Or(revision.ContentIDIn(contents...), inFile, revision.HasRuleTextsWith(inRule)),
		proposal.Or(proposal.ContentIDIn(contents...), inFile, proposal.HasRuleTextsWith(inRule),
			proposal.And(proposal.IDIn(quoting...), quotes)), // a purge may have erased the quote since
	}, max(len(contents), len(blobs), len(rules), len(quoting)) < limit, err
}

// contains compares exactly, where SQLite's LIKE would ignore case, and would not read bytes.
func contains[T string | []byte](column string, part T) func(*sql.Selector) {
	return func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			if s.Dialect() == dialect.Postgres {
				b.WriteString("POSITION(").Arg(part).WriteString(" IN ").Ident(s.C(column))
			} else {
				b.WriteString("INSTR(").Ident(s.C(column)).Comma().Arg(part)
			}
			b.WriteString(") > 0")
		}))
	}
}
