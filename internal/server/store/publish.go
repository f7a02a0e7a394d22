package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/revision"
	"github.com/skillgraph/skillgraph/ent/ruletext"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Publication is what Publish records beside the skill.
type Publication struct {
	Action skill.Action
	// Author is set if the write approves that user's proposal.
	Author string
	// Was is how the skill stood in lists until now, and From where.
	From skill.Location
	Was  skill.Listing
	// Bytes and FileBytes are what the revision and its new files take of the owner's quota.
	Bytes, FileBytes int64
}

// Publish makes a stored content, with s's rules and state, the skill's next revision.
// It sets the skill's id if it is new, and the revision's number, action, author and time.
func (tx *Tx) Publish(s *skill.Skill, p Publication) error {
	if s.ID == "" {
		s.ID = newID("sk")
	} else if err := tx.ent.Revision.Update().Where(revision.HeadOfID(s.ID)).ClearHeadOfID().Exec(tx.ctx); err != nil {
		return err
	}
	s.Number++
	s.Action = p.Action
	s.Author = tx.actor
	s.CreatedAt = tx.now
	s.PurgedBy = ""
	s.Approver = ""
	if p.Author != "" {
		s.Author, s.Approver = p.Author, tx.actor
	}
	if err := tx.putSkillRow(s, p.Bytes+p.FileBytes); err != nil {
		return err
	}
	ruleTexts, err := tx.putRuleTexts(s.Rules)
	if err != nil {
		return err
	}
	head := tx.ent.Revision.Create().SetID(partID(s.ID, s.Number)).SetSkillID(s.ID).SetHeadOfID(s.ID).
		SetNumber(s.Number)
	head.SetContentID(string(s.ContentID)).AddRuleTextIDs(ruleTexts...).SetBytes(p.Bytes).SetSourceCommit(s.Commit)
	head.SetAction(string(p.Action)).SetOrigin(string(s.Origin)).SetAuthor(s.Author).SetApprover(s.Approver).
		SetCreatedAt(s.CreatedAt)
	if err := head.Exec(tx.ctx); err != nil {
		return err
	}
	if p.Action != skill.Moved {
		return tx.logSkill(p.Action, s, p.Was)
	}
	left := *s
	left.Location = p.From
	if err := tx.logSkill(p.Action, &left, p.Was); err != nil {
		return err
	}
	return tx.logSkill(p.Action, s, skill.Listing{})
}

func (tx *Tx) putSkillRow(s *skill.Skill, addedBytes int64) error {
	slug := symbolID(skill.KindSkill, s.Slug())
	if err := tx.putSymbols(slug); err != nil {
		return err
	}
	source, err := tx.putSource(s.Source)
	if err != nil {
		return err
	}
	create := tx.ent.Skill.Create().SetID(s.ID).SetOwner(s.Owner).SetName(s.Name).SetSlugID(slug)
	create.SetState(string(s.State)).SetSeed(s.Seed).SetNillableImportedID(nullable(string(s.Imported)))
	create.SetNillableCollectionID(nullable(string(s.Collection))).SetNillableSourceID(source).
		SetSourcePath(s.SourcePath).SetImportedInto(string(s.ImportedInto))
	create.SetNillableNamedAt(nullable(s.NamedAt))
	if s.Live() {
		create.SetLiveSlug(liveKey(s.Location, s.Slug())).
			SetNillableLiveToken(nullable(liveKey(s.Location, s.Command())))
	}
	upsert := create.SetStoredBytes(addedBytes).OnConflictColumns(entskill.FieldID)
	return upsert.Update(func(row *ent.SkillUpsert) {
		row.UpdateName().UpdateSlugID().UpdateLiveSlug().UpdateLiveToken().UpdateState().UpdateNamedAt()
		row.UpdateSeed().UpdateImportedID().UpdateCollectionID().UpdateSourceID().
			UpdateSourcePath().UpdateImportedInto().AddStoredBytes(addedBytes)
	}).Exec(tx.ctx)
}

func (tx *Tx) putRuleTexts(rules []skill.Rule) (ids []string, err error) {
	if len(rules) == 0 {
		return nil, nil
	}
	ids = ruleTextIDs(rules)
	rows := tx.ent.RuleText.MapCreateBulk(rules, func(create *ent.RuleTextCreate, i int) {
		create.SetID(ids[i]).SetRule(rules[i].ID).SetAgent(rules[i].Agent).SetCli(rules[i].CLI)
	})
	return ids, rows.OnConflictColumns(ruletext.FieldID).DoNothing().Exec(tx.ctx)
}

func ruleTextIDs(rules []skill.Rule) []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.Fingerprint()
	}
	return ids
}
