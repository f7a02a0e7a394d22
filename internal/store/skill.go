package store

import (
	"slices"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/reference"
	"github.com/skillgraph/skillgraph/ent/revision"
	"github.com/skillgraph/skillgraph/ent/ruletext"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/ent/symbol"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Skill returns the skill with an id, even a deleted one. Like every lookup of one thing, it is nil if there is none.
func (r *Reader) Skill(id string) (*skill.Skill, error) {
	if !skill.IsText(id) { // PostgreSQL would reject the query
		return nil, nil
	}
	return r.firstSkill(r.ent.Skill.Query().Where(entskill.ID(id)).WithHead(withWords))
}

// SeededSkill returns the skill that began as the built-in with a slug.
func (r *Reader) SeededSkill(seed string) (*skill.Skill, error) {
	return r.firstSkill(r.ent.Skill.Query().Where(entskill.Seed(seed)).WithHead(withWords))
}

// Namesake returns the live skill of a layer that has a slug, or else the one that had it and changed last.
// Of its words it has only the name: Skill reads the rest.
func (r *Reader) Namesake(owner, slug string) (*skill.Skill, error) {
	query := r.ent.Skill.Query().Where(entskill.SlugID(symbolID(skill.KindSkill, slug)), entskill.Owner(owner))
	rows, err := query.WithHead().All(r.ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	chosen := slices.MaxFunc(rows, func(a, b *ent.Skill) int { return a.Edges.Head.CreatedAt.Compare(b.Edges.Head.CreatedAt) })
	if live := slices.IndexFunc(rows, func(row *ent.Skill) bool { return row.LiveSlug != nil }); live >= 0 {
		chosen = rows[live]
	}
	s, err := toSkill(chosen)
	return &s, err
}

// Rival returns another live skill of s's layer that has its slug or its slash command. It has only the id and the name.
func (r *Reader) Rival(s *skill.Skill) (*skill.Skill, error) {
	taken := []predicate.Skill{entskill.LiveSlug(s.Slug())}
	if s.Command() != "" {
		taken = append(taken, entskill.LiveToken(s.Command()))
	}
	for _, where := range taken {
		row, err := r.ent.Skill.Query().Where(entskill.Owner(s.Owner), where, entskill.IDNEQ(s.ID)).First(r.ctx)
		if !ent.IsNotFound(err) {
			return found(row, err, toIdentity)
		}
	}
	return nil, nil
}

// LiveSlugs returns the slugs of a layer's live skills.
func (r *Reader) LiveSlugs(owner string) ([]string, error) {
	return r.ent.Skill.Query().Where(entskill.Owner(owner), entskill.LiveSlugNotNil()).Select(entskill.FieldLiveSlug).Strings(r.ctx)
}

// SkillsUsingRule returns the ids of the live skills, in every layer, whose body has a rule's marker.
func (r *Reader) SkillsUsingRule(id string) ([]string, error) {
	naming := content.HasReferencesWith(reference.HasSymbolWith(symbol.ID(symbolID(skill.KindRule, id))))
	query := r.ent.Skill.Query().Where(entskill.LiveSlugNotNil(), entskill.HasHeadWith(revision.HasContentWith(naming)))
	return query.Order(entskill.ByID()).IDs(r.ctx)
}

func (r *Reader) firstSkill(query *ent.SkillQuery) (*skill.Skill, error) {
	row, err := query.First(r.ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	s, err := toSkill(row)
	return &s, err
}

// withWords loads all that a revision delivers.
func withWords(query *ent.RevisionQuery) {
	query.WithContent(func(c *ent.ContentQuery) { c.WithFiles() }).WithRuleTexts()
}

// Revisions returns up to limit revisions of a skill, newest first, starting at number from.
func (r *Reader) Revisions(s *skill.Skill, from, limit int) ([]skill.Revision, error) {
	query := r.ent.Revision.Query().Where(revision.SkillID(s.ID), revision.NumberLTE(from))
	withWords(query)
	rows, err := query.Order(ent.Desc(revision.FieldNumber)).Limit(limit).All(r.ctx)
	if err != nil {
		return nil, err
	}
	revisions := make([]skill.Revision, len(rows))
	for i, row := range rows {
		if revisions[i], err = toRevision(row, s.Name); err != nil {
			return nil, err
		}
	}
	return revisions, nil
}

// Publication is what Publish records beside the skill.
type Publication struct {
	Action skill.Action
	// Was is how the skill stood in lists until now.
	Was skill.Listing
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
	s.Action, s.Author, s.CreatedAt, s.PurgedBy = p.Action, tx.actor, tx.now, ""
	if err := tx.putSkillRow(s, p.Bytes+p.FileBytes); err != nil {
		return err
	}
	ruleTexts, err := tx.putRuleTexts(s.Rules)
	if err != nil {
		return err
	}
	head := tx.ent.Revision.Create().SetID(partID(s.ID, s.Number)).SetSkillID(s.ID).SetHeadOfID(s.ID).SetNumber(s.Number)
	head.SetContentID(string(s.ContentID)).AddRuleTextIDs(ruleTexts...).SetBytes(p.Bytes)
	head.SetAction(string(p.Action)).SetOrigin(string(s.Origin)).SetAuthor(s.Author).SetCreatedAt(s.CreatedAt)
	if err := head.Exec(tx.ctx); err != nil {
		return err
	}
	return tx.logSkill(p.Action, s, p.Was)
}

// MarkImported records that an import brought the content that a skill has already. No fetch shows that, so it is not logged.
func (tx *Tx) MarkImported(s *skill.Skill) error {
	return tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetImportedID(string(s.ContentID)).Exec(tx.ctx)
}

func (tx *Tx) putSkillRow(s *skill.Skill, addedBytes int64) error {
	slug := symbolID(skill.KindSkill, s.Slug())
	if err := tx.putSymbols(slug); err != nil {
		return err
	}
	create := tx.ent.Skill.Create().SetID(s.ID).SetOwner(s.Owner).SetName(s.Name).SetSlugID(slug)
	create.SetArchived(s.Archived).SetDeleted(s.Deleted).SetSeed(s.Seed).SetNillableImportedID(nullable(string(s.Imported)))
	if s.Live() {
		create.SetLiveSlug(s.Slug()).SetNillableLiveToken(nullable(s.Command()))
	}
	upsert := create.SetStoredBytes(addedBytes).OnConflictColumns(entskill.FieldID)
	return upsert.Update(func(row *ent.SkillUpsert) {
		row.UpdateName().UpdateSlugID().UpdateLiveSlug().UpdateLiveToken().UpdateArchived().UpdateDeleted()
		row.UpdateSeed().UpdateImportedID().AddStoredBytes(addedBytes)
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
