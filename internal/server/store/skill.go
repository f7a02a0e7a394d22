package store

import (
	"slices"
	"strings"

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
	return r.firstSkill(r.ent.Skill.Query().Where(entskill.ID(id)).WithHead(withContent))
}

// SkillSeenBy is Skill for an id that someone typed. One that they may not know of is nil too.
func (r *Reader) SkillSeenBy(v skill.Viewer, id string) (*skill.Skill, error) {
	if !skill.IsText(id) { // PostgreSQL would reject the query
		return nil, nil
	}
	return r.firstSkill(r.ent.Skill.Query().Where(entskill.ID(id), seenBy(v)).WithHead(withContent))
}

// Pinned returns the skills that someone may know of, each as it was at a pin's revision, in no order.
func (r *Reader) Pinned(v skill.Viewer, pins []skill.Pin) ([]skill.Skill, error) {
	var ids []string
	for _, pin := range pins {
		if skill.IsText(pin.Skill) {
			ids = append(ids, partID(pin.Skill, pin.Revision))
		}
	}
	return r.asOfRevisions(r.ent.Revision.Query().Where(revision.IDIn(ids...), revision.HasSkillWith(seenBy(v))))
}

// EarlierHolders returns a page of the revisions of a collection's skills that only a pin can deliver,
// and whose content holds a name.
func (r *Reader) EarlierHolders(id skill.CollectionID, name string, offset, limit int) ([]skill.Skill, error) {
	inContent := revision.HasContentWith(content.Or(content.BodyContains(name), content.HeaderContains(name)))
	return r.asOfRevisions(r.ent.Revision.Query().Order(revision.ByID()).Offset(offset).Limit(limit).Where(
		revision.HasSkillWith(at(skill.Location{Collection: id})),
		revision.Or(revision.HeadOfIDIsNil(), revision.HasSkillWith(entskill.LiveSlugIsNil())),
		revision.Or(inContent, revision.HasRuleTextsWith(ruletext.CliContains(name))),
	))
}

// asOfRevisions returns the skill of each revision, as it was then.
func (r *Reader) asOfRevisions(query *ent.RevisionQuery) ([]skill.Skill, error) {
	withContent(query)
	rows, err := query.WithSkill(func(s *ent.SkillQuery) { s.WithSource() }).All(r.ctx)
	if err != nil {
		return nil, err
	}
	skills := make([]skill.Skill, len(rows))
	for i, row := range rows {
		skills[i] = toIdentity(row.Edges.Skill)
		if skills[i].Revision, err = toRevision(row, row.Edges.Skill.Name); err != nil {
			return nil, err
		}
		if err := r.loaded(skills[i].TextBytes()); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

// SeededSkill returns the skill that began as the built-in with a slug.
func (r *Reader) SeededSkill(seed string) (*skill.Skill, error) {
	return r.firstSkill(r.ent.Skill.Query().Where(entskill.Seed(seed)).WithHead(withContent))
}

// Namesake returns the live skill of a layer that has a slug, or else the one that had it and changed last.
// Of its content it has only the name: Skill reads the rest.
func (r *Reader) Namesake(l skill.Location, slug string) (*skill.Skill, error) {
	query := r.ent.Skill.Query().Where(entskill.SlugID(symbolID(skill.KindSkill, slug)), at(l))
	rows, err := query.WithSource().WithHead().All(r.ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	chosen := slices.MaxFunc(rows, func(a, b *ent.Skill) int {
		return a.Edges.Head.CreatedAt.Compare(b.Edges.Head.CreatedAt)
	})
	if live := slices.IndexFunc(rows, func(row *ent.Skill) bool { return row.LiveSlug != nil }); live >= 0 {
		chosen = rows[live]
	}
	s, err := toSkill(chosen)
	return &s, err
}

// Rival returns another live skill of s's layer that has its slug or its slash command.
// It has only the id and the name.
func (r *Reader) Rival(s *skill.Skill) (*skill.Skill, error) {
	taken := []predicate.Skill{entskill.LiveSlug(liveKey(s.Location, s.Slug()))}
	if s.Command() != "" {
		taken = append(taken, entskill.LiveToken(liveKey(s.Location, s.Command())))
	}
	for _, where := range taken {
		row, err := r.ent.Skill.Query().Where(entskill.Owner(s.Owner), where, entskill.IDNEQ(s.ID)).First(r.ctx)
		if !ent.IsNotFound(err) {
			return found(row, err, toIdentity)
		}
	}
	return nil, nil
}

// LiveSlugs returns the slugs of a location's live skills.
func (r *Reader) LiveSlugs(l skill.Location) ([]string, error) {
	keys, err := r.ent.Skill.Query().Where(at(l), entskill.LiveSlugNotNil()).Select(entskill.FieldLiveSlug).
		Strings(r.ctx)
	for i, key := range keys {
		keys[i] = key[strings.LastIndexByte(key, ':')+1:]
	}
	return keys, err
}

// SkillsUsingRule returns the ids of the live skills, in every layer, whose body has a rule's marker.
func (r *Reader) SkillsUsingRule(id string) ([]string, error) {
	naming := content.HasReferencesWith(reference.HasSymbolWith(symbol.ID(symbolID(skill.KindRule, id))))
	query := r.ent.Skill.Query().Where(entskill.LiveSlugNotNil(), entskill.HasHeadWith(revision.HasContentWith(naming)))
	return query.Order(entskill.ByID()).IDs(r.ctx)
}

func (r *Reader) firstSkill(query *ent.SkillQuery) (*skill.Skill, error) {
	row, err := query.WithSource().First(r.ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	s, err := toSkill(row)
	return &s, err
}

func notDeleted() predicate.Skill { return entskill.StateNotIn(texts(skill.DeletedStates)...) }

// withContent loads all that a revision delivers.
func withContent(query *ent.RevisionQuery) {
	query.WithContent(func(c *ent.ContentQuery) { c.WithFiles() }).WithRuleTexts()
}
