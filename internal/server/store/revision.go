package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/revision"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Revisions returns up to limit revisions of a skill, newest first, starting at number from.
func (r *Reader) Revisions(s *skill.Skill, from, limit int) (revisions []skill.Revision, _ error) {
	const perQuery = 5 // so that their memory is counted before it is much
	for len(revisions) < limit && from > 0 {
		query := r.ent.Revision.Query().Where(revision.SkillID(s.ID), revision.NumberLTE(from))
		withContent(query)
		rows, err := query.Order(ent.Desc(revision.FieldNumber)).Limit(min(perQuery, limit-len(revisions))).All(r.ctx)
		if err != nil || len(rows) == 0 {
			return revisions, err
		}
		for _, row := range rows {
			one, err := toRevision(row, s.Name)
			if err != nil {
				return nil, err
			}
			if err := r.loaded(one.TextBytes()); err != nil {
				return nil, err
			}
			revisions = append(revisions, one)
			from = one.Number - 1
		}
	}
	return revisions, nil
}

// RevisionRecord returns a revision of a skill, even a purged one. It fails if there is none with the number.
func (r *Reader) RevisionRecord(s *skill.Skill, number int) (skill.Revision, error) {
	revisions, err := r.Revisions(s, number, 1)
	if err != nil {
		return skill.Revision{}, err
	}
	if len(revisions) == 0 || revisions[0].Number != number {
		return skill.Revision{}, skill.Errorf(skill.NotFound, "skill %q has no revision %d; its newest is %d", s.Name,
			number, s.Number)
	}
	return revisions[0], nil
}

// Revision is RevisionRecord for a revision that still has its content.
func (r *Reader) Revision(s *skill.Skill, number int) (skill.Revision, error) {
	found, err := r.RevisionRecord(s, number)
	if err == nil && found.Purged() {
		err = skill.RemedyShowHistory.Of(s.ID).Errorf(skill.NotFound, "revision %d of %q was purged by %s", number,
			s.Name, found.PurgedBy)
	}
	return found, err
}
