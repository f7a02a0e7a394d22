package store

import (
	"context"

	"github.com/skillgraph/skillgraph/ent/blob"
	"github.com/skillgraph/skillgraph/ent/comment"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/proposal"
	"github.com/skillgraph/skillgraph/ent/reference"
	"github.com/skillgraph/skillgraph/ent/revision"
	"github.com/skillgraph/skillgraph/ent/ruletext"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	entsource "github.com/skillgraph/skillgraph/ent/source"
	"github.com/skillgraph/skillgraph/ent/symbol"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Selection picks revisions of a skill. The zero value picks all.
type Selection struct {
	// Content, if set, is what a revision must hold.
	Content skill.ContentID
	// Rules, if set, are texts of which a revision must hold one.
	Rules []skill.Rule
}

func (s Selection) of(id string) []predicate.Revision {
	where := []predicate.Revision{revision.SkillID(id), revision.ContentIDNotNil()}
	if s.Content != "" {
		where = append(where, revision.ContentID(string(s.Content)))
	}
	if s.Rules != nil {
		where = append(where, revision.HasRuleTextsWith(ruletext.IDIn(ruleTextIDs(s.Rules)...)))
	}
	return where
}

// Unlink takes the content from revisions of a skill, and returns those revisions, oldest first, without their content.
// A skill whose newest revision is among them is deleted. The content stays stored until DeleteUnused.
func (tx *Tx) Unlink(s *skill.Skill, selection Selection) ([]skill.Revision, error) {
	rows, err := tx.ent.Revision.Query().Where(selection.of(s.ID)...).Order(revision.ByNumber()).All(tx.ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	for _, row := range rows {
		err := tx.ent.Revision.Update().Where(revision.ID(row.ID)).
			ClearContentID().ClearRuleTexts().SetPurgedBy(tx.actor).Exec(tx.ctx)
		if err != nil {
			return nil, err
		}
	}
	erased := convertAll(rows, toRevisionRecord)
	if err := tx.forgetGenerated(s, erased); err != nil {
		return nil, err
	}
	if err := tx.Reports.deleteAgainst(s.ID, erased); err != nil {
		return nil, err
	}
	if rows[len(rows)-1].HeadOfID != "" {
		row := tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetState(string(skill.StateDeleted)).
			ClearLiveSlug().ClearLiveToken().ClearSourceID().SetSourcePath("").SetTeaching("")
		if err := row.Exec(tx.ctx); err != nil {
			return nil, err
		}
	}
	if err := tx.unlinkUpstream(s.ID); err != nil {
		return nil, err
	}
	if err := tx.unlinkProposals(s.ID, selection); err != nil {
		return nil, err
	}
	if s.Owner != "" {
		if err := tx.recountBytes(s.ID); err != nil {
			return nil, err
		}
	}
	tx.purged = true
	return erased, tx.logSkill(skill.Purged, s, s.Listing())
}

// unlinkUpstream forgets what an import last read for a skill, unless a revision still has it.
// A merge keeps that content beside the revisions, and it may hold what is being erased.
func (tx *Tx) unlinkUpstream(id string) error {
	inHistory := entskill.HasImportedWith(content.HasRevisionsWith(revision.SkillID(id)))
	return tx.ent.Skill.Update().Where(entskill.ID(id), entskill.Not(inHistory)).ClearImportedID().Exec(tx.ctx)
}

// unlinkProposals takes the same content from the skill's proposals, with their notes and comments, which may quote it.
// One that was still pending is withdrawn.
func (tx *Tx) unlinkProposals(id string, s Selection) error {
	query := tx.ent.Proposal.Query().Where(proposal.SkillID(id))
	if s.Content != "" {
		generatedFrom := proposal.DetailsContains(s.Content.GenerationKey())
		query.Where(proposal.Or(
			proposal.ContentID(string(s.Content)), proposal.UpstreamIDNotNil(),
			proposal.And(proposal.Kind(string(skill.TeachSkill)), generatedFrom),
		))
	}
	if s.Rules != nil {
		query.Where(proposal.HasRuleTextsWith(ruletext.IDIn(ruleTextIDs(s.Rules)...)))
	}
	proposals, err := tx.Proposals.proposals(query)
	for i := 0; i < len(proposals) && err == nil; i++ {
		p := &proposals[i]
		action := skill.Purged
		if p.Pending() {
			p.State = skill.Withdrawn
			p.DecidedBy = tx.actor
			action = skill.Withdrawn
		}
		p.ContentID, p.Upstream = "", ""
		p.Commit = nil
		p.Rules = nil
		p.Lesson = skill.Lesson{}
		p.Note = ""
		p.Bytes = 0
		err = tx.deleteAll(tx.ent.Comment.Delete().Where(comment.ProposalID(p.ID)))
		if err == nil {
			err = tx.Proposals.Save(p, action)
		}
	}
	return err
}

// PromotedCopies returns the private skills that a skill of the commons was promoted from, unless they are live again.
// Each has only its identity and its name.
func (r *Reader) PromotedCopies(id string) ([]skill.Skill, error) {
	promoted := revision.Action(string(skill.Promoted))
	brought := content.HasRevisionsWith(promoted, revision.HasSkillWith(entskill.ID(id), entskill.Owner("")))
	rows, err := r.ent.Skill.Query().Where(
		entskill.OwnerNEQ(""), entskill.LiveSlugIsNil(),
		entskill.HasRevisionsWith(promoted, revision.HasContentWith(brought)),
	).All(r.ctx)
	return convertAll(rows, toIdentity), err
}

// DeleteUnused deletes the contents, files, blobs, rule texts and symbols that no skill or proposal reaches.
func (tx *Tx) DeleteUnused() error {
	unused := unusedContent()
	return tx.deleteAll(
		tx.ent.Reference.Delete().Where(reference.HasContentWith(unused)),
		tx.ent.File.Delete().Where(file.HasContentWith(unused)),
		tx.ent.Content.Delete().Where(unused),
		tx.ent.Blob.Delete().Where(blob.Not(blob.HasFiles())),
		tx.ent.RuleText.Delete().Where(ruletext.Not(ruletext.HasRevisions()), ruletext.Not(ruletext.HasProposals())),
		tx.ent.Source.Delete().Where(entsource.Not(entsource.HasSkills())),
		tx.ent.Symbol.Delete().Where(unusedSymbol()),
	)
}

// DeleteIfUnused is DeleteUnused for one content and its files, without a look at the others. The id may be empty.
func (tx *Tx) DeleteIfUnused(id skill.ContentID) error {
	if id == "" {
		return nil
	}
	unused, err := tx.ent.Content.Query().Where(content.ID(string(id)), unusedContent()).Exist(tx.ctx)
	if err != nil || !unused {
		return err
	}
	blobs, err := tx.ent.File.Query().Where(file.ContentID(string(id))).Select(file.FieldBlobID).Strings(tx.ctx)
	if err != nil {
		return err
	}
	symbols, err := tx.ent.Reference.Query().Where(reference.ContentID(string(id))).Select(reference.FieldSymbolID).
		Strings(tx.ctx)
	if err != nil {
		return err
	}
	tx.purged = true
	return tx.deleteAll(
		tx.ent.Reference.Delete().Where(reference.ContentID(string(id))),
		tx.ent.File.Delete().Where(file.ContentID(string(id))),
		tx.ent.Content.Delete().Where(content.ID(string(id))),
		tx.ent.Blob.Delete().Where(blob.IDIn(blobs...), blob.Not(blob.HasFiles())),
		tx.ent.Symbol.Delete().Where(symbol.IDIn(symbols...), unusedSymbol()),
	)
}

func unusedContent() predicate.Content {
	return content.And(
		content.Not(content.HasRevisions()), content.Not(content.HasProposals()),
		content.Not(content.HasImportedBy()), content.Not(content.HasUpstreamOf()),
	)
}

func unusedSymbol() predicate.Symbol {
	unbound := symbol.And(symbol.ToolIDIsNil(), symbol.RuleIDIsNil(), symbol.EntitySchemaIDIsNil())
	return symbol.And(unbound, symbol.Not(symbol.HasReferences()), symbol.Not(symbol.HasSkills()))
}

func (tx *writing) deleteAll(deletions ...deleter) error {
	for _, deletion := range deletions {
		if _, err := deletion.Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

type deleter interface {
	Exec(context.Context) (int, error)
}
