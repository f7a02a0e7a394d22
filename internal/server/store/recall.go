package store

import (
	"encoding/json"
	"slices"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/recall"
	"github.com/skillgraph/skillgraph/ent/revision"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// OfSkills returns the recalls of some skills, oldest first.
func (r RecallReader) OfSkills(ids ...string) ([]skill.Recall, error) {
	return r.list(recall.SkillIDIn(ids...))
}

// OfContent returns the recalls of a content, on any skill that someone may know of, oldest first.
func (r RecallReader) OfContent(v skill.Viewer, id skill.ContentID) ([]skill.Recall, error) {
	// An import asks this for every skill, and the whole query is slow to build.
	if recalled, err := r.ent.Recall.Query().Where(recall.Digest(string(id))).Exist(r.ctx); err != nil || !recalled {
		return nil, err
	}
	return r.list(recall.Digest(string(id)), recall.HasSkillWith(seenBy(v)))
}

// list makes one Recall of the rows that one write gave one skill.
func (r RecallReader) list(where ...predicate.Recall) (all []skill.Recall, _ error) {
	rows, err := r.ent.Recall.Query().Where(where...).Order(recall.ByAt(), recall.BySkillID(), recall.ByID()).
		WithSkill().All(r.ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		recalled := skill.RecalledContent{ID: skill.ContentID(row.Digest), Name: row.Name}
		if err := json.Unmarshal([]byte(row.Revisions), &recalled.Revisions); err != nil {
			return nil, err
		}
		if last := len(all) - 1; last < 0 || all[last].SkillID != row.SkillID || !all[last].At.Equal(row.At) {
			s := toIdentity(row.Edges.Skill)
			all = append(all, skill.Recall{
				SkillID: s.ID, Name: s.Name, Location: s.Location, State: s.State,
				Reason: row.Reason, By: row.Actor, At: row.At.UTC(),
			})
		}
		all[len(all)-1].Contents = append(all[len(all)-1].Contents, recalled)
	}
	return all, nil
}

// A HeldContent is one that some revisions of a skill have.
type HeldContent struct {
	skill.RecalledContent
	Deprecated bool
}

// ContentsOf returns those of a skill that are neither recalled nor purged, the one that it had last first.
func (r RecallReader) ContentsOf(id string) (held []HeldContent, _ error) {
	recalled, err := r.ent.Recall.Query().Where(recall.SkillID(id)).Select(recall.FieldDigest).Strings(r.ctx)
	if err != nil {
		return nil, err
	}
	rows, err := r.ent.Revision.Query().Where(Selection{}.of(id)...).Order(ent.Desc(revision.FieldNumber)).
		WithContent(func(c *ent.ContentQuery) { c.Select(content.FieldHeader) }).All(r.ctx)
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	for _, row := range rows {
		if slices.Contains(recalled, row.ContentID) {
			continue
		}
		if _, known := places[row.ContentID]; !known {
			header, err := toContent(row.Edges.Content)
			if err != nil {
				return nil, err
			}
			places[row.ContentID] = len(held)
			held = append(held, HeldContent{
				RecalledContent: skill.RecalledContent{ID: skill.ContentID(row.ContentID), Name: header.Name},
				Deprecated:      header.Deprecation() != nil,
			})
		}
		one := &held[places[row.ContentID]]
		one.Revisions = append(one.Revisions, row.Number)
	}
	return held, nil
}

// Holders returns the ids of the skills, whoever may see them, that have any of some contents in any revision.
func (r RecallReader) Holders(contents []skill.ContentID) (ids []string, _ error) {
	for some := range slices.Chunk(texts(contents), chunk) {
		found, err := r.ent.Revision.Query().Where(revision.ContentIDIn(some...)).Select(revision.FieldSkillID).
			Strings(r.ctx)
		if err != nil {
			return nil, err
		}
		ids = append(ids, found...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Add stores a recall of a skill. If that covers the newest content of a live one, it sets the skill's state.
func (tx RecallWriter) Add(s *skill.Skill, r *skill.Recall) error {
	for some := range slices.Chunk(r.Contents, chunk) {
		rows := tx.ent.Recall.MapCreateBulk(some, func(row *ent.RecallCreate, i int) {
			revisions, _ := json.Marshal(some[i].Revisions) // of plain values
			row.SetID(recallID(s.ID, some[i].ID)).SetSkillID(s.ID).SetDigest(string(some[i].ID)).SetName(some[i].Name)
			row.SetRevisions(string(revisions)).SetReason(r.Reason).SetActor(r.By).SetAt(r.At)
		})
		if err := rows.OnConflictColumns(recall.FieldID).DoNothing().Exec(tx.ctx); err != nil {
			return err
		}
	}
	was := s.Listing()
	if s.Live() && r.Covers(s.ContentID) {
		s.State = s.Following(skill.TakenBack)
		row := tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetState(string(s.State)).ClearLiveSlug().ClearLiveToken()
		if err := row.Exec(tx.ctx); err != nil {
			return err
		}
	}
	r.SkillID, r.Name, r.Location, r.State = s.ID, s.Name, s.Location, s.State
	return tx.logSkill(skill.TakenBack, s, was)
}

// Remove ends the recall of some of a skill's contents. It leaves the skill's state as it is.
func (tx RecallWriter) Remove(s *skill.Skill, contents []skill.RecalledContent) error {
	for _, c := range contents {
		if err := tx.deleteAll(tx.ent.Recall.Delete().Where(recall.ID(recallID(s.ID, c.ID)))); err != nil {
			return err
		}
	}
	return tx.logSkill(skill.Lifted, s, s.Listing())
}

func recallID(skillID string, id skill.ContentID) string {
	return skill.HashOf(skillID, string(id)).String()
}
