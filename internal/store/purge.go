package store

import (
	"context"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/blob"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/file"
	"github.com/skillgraph/skillgraph/ent/predicate"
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

// Unlink takes the words from revisions of a skill, and returns those revisions, oldest first, without their words.
// A skill whose newest revision is among them is deleted. The words stay stored until DeleteUnused.
func (tx *Tx) Unlink(s *skill.Skill, selection Selection) ([]skill.Revision, error) {
	rows, err := tx.ent.Revision.Query().Where(selection.of(s.ID)...).Order(revision.ByNumber()).All(tx.ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	for _, row := range rows {
		err := tx.ent.Revision.Update().Where(revision.ID(row.ID)).ClearContentID().ClearRuleTexts().SetPurgedBy(tx.actor).Exec(tx.ctx)
		if err != nil {
			return nil, err
		}
	}
	if rows[len(rows)-1].HeadOfID != "" {
		err := tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetDeleted(true).ClearLiveSlug().ClearLiveToken().ClearSourceID().SetSourcePath("").Exec(tx.ctx)
		if err != nil {
			return nil, err
		}
	}
	if s.Owner != "" {
		if err := tx.recountBytes(s.ID); err != nil {
			return nil, err
		}
	}
	tx.purged = true
	return convertAll(rows, toRevisionRecord), tx.logSkill(skill.Purged, s, s.Listing())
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

// DeleteUnused deletes the contents, files, blobs, rule texts and symbols that no revision reaches.
func (tx *Tx) DeleteUnused() error {
	unused := content.Not(content.HasRevisions())
	unbound := symbol.And(symbol.ToolIDIsNil(), symbol.RuleIDIsNil(), symbol.EntitySchemaIDIsNil())
	for _, deletion := range []deleter{
		tx.ent.Reference.Delete().Where(reference.HasContentWith(unused)),
		tx.ent.File.Delete().Where(file.HasContentWith(unused)),
		tx.ent.Content.Delete().Where(unused),
		tx.ent.Blob.Delete().Where(blob.Not(blob.HasFiles())),
		tx.ent.RuleText.Delete().Where(ruletext.Not(ruletext.HasRevisions())),
		tx.ent.Source.Delete().Where(entsource.Not(entsource.HasSkills())),
		tx.ent.Symbol.Delete().Where(unbound, symbol.Not(symbol.HasReferences()), symbol.Not(symbol.HasSkills())),
	} {
		if _, err := deletion.Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

type deleter interface {
	Exec(context.Context) (int, error)
}

// HolderOfContent returns a revision that has a content and that someone may see, as its skill without its words.
func (r *Reader) HolderOfContent(v skill.Viewer, id skill.ContentID) (*skill.Skill, error) {
	return r.holder(v, revision.ContentID(string(id)))
}

// HolderOfBlob is HolderOfContent for the bytes of a file.
func (r *Reader) HolderOfBlob(v skill.Viewer, digest string) (*skill.Skill, error) {
	return r.holder(v, revision.HasContentWith(content.HasFilesWith(file.BlobID(digest))))
}

// HolderOfRule is HolderOfContent for a text of a rule.
func (r *Reader) HolderOfRule(v skill.Viewer, rule skill.Rule) (*skill.Skill, error) {
	return r.holder(v, revision.HasRuleTextsWith(ruletext.ID(rule.Fingerprint())))
}

func (r *Reader) holder(v skill.Viewer, holds predicate.Revision) (*skill.Skill, error) {
	visible := revision.HasSkillWith(seenBy(v))
	row, err := r.ent.Revision.Query().Where(holds, visible).Order(revision.ByCreatedAt(), revision.ByID()).WithSkill().First(r.ctx)
	return found(row, err, func(row *ent.Revision) skill.Skill {
		s := toIdentity(row.Edges.Skill)
		s.Number = row.Number
		return s
	})
}
