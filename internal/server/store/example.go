package store

import (
	"encoding/json"
	"slices"

	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Teach stores a skill's examples. For a private skill, the change in their size counts against the quota.
func (tx *Tx) Teach(s *skill.Skill, next skill.Teaching) error {
	row := tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetTeaching(encodeTeaching(next))
	if s.Owner != "" {
		row.AddStoredBytes(TeachingBytes(next) - TeachingBytes(s.Teaching))
	}
	if err := row.Exec(tx.ctx); err != nil {
		return err
	}
	s.Teaching = next
	return tx.logSkill(skill.Taught, s, s.Listing())
}

// TeachingBytes is what a skill's examples take.
func TeachingBytes(t skill.Teaching) int64 { return int64(len(encodeTeaching(t))) }

func encodeTeaching(t skill.Teaching) string {
	if len(t.Examples)+len(t.ImportedExamples) == 0 && t.Generated.From == "" {
		return ""
	}
	data, _ := json.Marshal(t) // of plain values
	return string(data)
}

func decodeTeaching(text string) (t skill.Teaching) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &t) // encodeTeaching wrote it
	}
	return t
}

// forgetGenerated removes the examples that a model wrote from revisions that are being erased, and may quote them.
func (tx *Tx) forgetGenerated(s *skill.Skill, erased []skill.Revision) error {
	if !slices.ContainsFunc(erased, func(r skill.Revision) bool { return s.Generated.IsFrom(r.ContentID) }) {
		return nil
	}
	next := s.After(skill.Lesson{Remove: s.Generated.Examples, FromFile: true})
	return tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetTeaching(encodeTeaching(next)).Exec(tx.ctx)
}
