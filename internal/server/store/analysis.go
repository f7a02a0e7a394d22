package store

import (
	"context"
	"maps"
	"slices"

	"github.com/segmentio/encoding/json"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/analysis"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/revision"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// loadSkills puts some skills in a delta:
// each with its analysis if there is one of the format, and otherwise with its body.
func (r *Reader) loadSkills(delta *skill.Delta, ids []string, format int) error {
	delta.Analyses = map[skill.ContentID]skill.Analysis{}
	delta.Recalls = map[string][]skill.Recall{}
	for some := range slices.Chunk(ids, chunk) {
		recalls, err := r.Recalls.OfSkills(some...)
		if err != nil {
			return err
		}
		for _, one := range recalls {
			delta.Recalls[one.SkillID] = append(delta.Recalls[one.SkillID], one)
		}
		rows, err := r.ent.Skill.Query().Where(entskill.IDIn(some...)).
			WithSource().WithHead(func(head *ent.RevisionQuery) {
			head.WithRuleTexts().WithContent(func(c *ent.ContentQuery) {
				c.WithFiles().WithAnalysis().Select(content.FieldHeader)
			})
		}).All(r.ctx)
		if err != nil {
			return err
		}
		if err := r.addBodies(delta, rows, format); err != nil {
			return err
		}
		for _, row := range rows {
			s, err := toSkill(row)
			if err != nil {
				return err
			}
			delta.Skills = append(delta.Skills, s)
		}
	}
	return nil
}

// addBodies moves the analyses of some skills to a delta, and reads the bodies of those without one.
func (r *Reader) addBodies(delta *skill.Delta, rows []*ent.Skill, format int) error {
	lacking := map[string]*ent.Content{}
	for _, row := range rows {
		switch c := row.Edges.Head.Edges.Content; {
		case c == nil || skill.State(row.State).Deleted():
		case c.Edges.Analysis != nil && c.Edges.Analysis.Format == format:
			a, err := toAnalysis(c.Edges.Analysis)
			if err != nil {
				return err
			}
			delta.Analyses[skill.ContentID(c.ID)] = a
		default:
			lacking[c.ID] = c // the skills that have one content share its row
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	bodies, err := r.ent.Content.Query().Where(content.IDIn(slices.Collect(maps.Keys(lacking))...)).
		Select(content.FieldBody).All(r.ctx)
	for _, row := range bodies {
		lacking[row.ID].Body = row.Body
	}
	return err
}

func toAnalysis(row *ent.Analysis) (a skill.Analysis, err error) {
	a.Body, a.Terms = row.Body, row.Terms
	err = json.Unmarshal(row.SkillReferences, &a.Outline)
	return a, err
}

// PutAnalysis stores the analysis of a stored content.
func (tx *Tx) PutAnalysis(id skill.ContentID, format int, a skill.Analysis) error {
	return putAnalyses(tx.ctx, tx.ent.Analysis, format, map[skill.ContentID]skill.Analysis{id: a})
}

// DropAnalysis deletes the analysis of a content, unless that is still some skill's newest.
func (tx *Tx) DropAnalysis(id skill.ContentID) error {
	used, err := tx.ent.Revision.Query().Where(revision.ContentID(string(id)), revision.HeadOfIDNotNil()).Exist(tx.ctx)
	if err == nil && !used {
		_, err = tx.ent.Analysis.Delete().Where(analysis.ID(string(id))).Exec(tx.ctx)
	}
	return err
}

// SaveAnalyses stores analyses that were missing, in short statements outside the queue of writers.
// It fails for a content that was purged meanwhile.
func (s *Store) SaveAnalyses(ctx context.Context, format int, all map[skill.ContentID]skill.Analysis) error {
	return classify(putAnalyses(ctx, s.client.Analysis, format, all))
}

func putAnalyses(
	ctx context.Context, table *ent.AnalysisClient, format int, all map[skill.ContentID]skill.Analysis,
) error {
	const perStatement = 100
	// In order of id, so that two replicas cannot deadlock.
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(all)), perStatement) {
		rows := table.MapCreateBulk(ids, func(create *ent.AnalysisCreate, i int) {
			id := string(ids[i])
			a := all[ids[i]]
			outline, _ := json.Marshal(a.Outline) // of plain values
			create.SetID(id).SetContentID(id).SetFormat(format).SetBody(a.Body).SetTerms(a.Terms).
				SetSkillReferences(outline)
		})
		if err := rows.OnConflictColumns(analysis.FieldID).UpdateNewValues().Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
