package client

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Recalls is some that the registry has made.
type Recalls []Recall

// Covering returns the one that takes a revision of a skill back; nil if none does.
// With the revision 0, which stands for one that is not known, that is any of the skill's.
func (all Recalls) Covering(id string, revision int) *Recall {
	for i, r := range all {
		if r.SkillId == id && (revision == 0 || slices.Contains(r.Revisions, revision)) {
			return &all[i]
		}
	}
	return nil
}

// Key tells a recall from all others, also from a later one of the same content.
func (r *Recall) Key() string { return skill.HashOf(r.SkillId, r.At.UTC().String()).String()[:10] }

// Ref is what a person types to mean the skill from anywhere.
func (r *Recall) Ref() string { return skill.ParseRef(r.QualifiedName).Canonical().String() }

// Err is the refusal that the registry would give.
func (r *Recall) Err() error { return &Error{Code: string(skill.Recalled), Message: r.Message} }

// AnswersTo reports whether an id or a name, with or without its collection, may mean the recalled skill.
func (r *Recall) AnswersTo(ref string) bool {
	return ref == r.SkillId || skill.SameName(ref, r.QualifiedName) ||
		skill.SameName(ref, skill.ParseRef(r.QualifiedName).Name)
}
