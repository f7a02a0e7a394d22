package catalog

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// recalls holds those of every skill, deleted ones included, by its id. Its copies share their nodes.
type recalls struct {
	bySkill *btree.Map[string, []skill.Recall]
}

func newRecalls() recalls { return recalls{&btree.Map[string, []skill.Recall]{}} }

func (r recalls) after(delta *skill.Delta) recalls {
	next := recalls{r.bySkill.Copy()}
	for _, sk := range delta.Skills {
		if all := delta.Recalls[sk.ID]; all != nil {
			next.bySkill.Set(sk.ID, all)
		} else {
			next.bySkill.Delete(sk.ID)
		}
	}
	return next
}

// covering returns the one of a skill's recalls that has a content; nil if none does.
func covering(all []skill.Recall, id skill.ContentID) *skill.Recall {
	if at := slices.IndexFunc(all, func(r skill.Recall) bool { return r.Covers(id) }); at >= 0 {
		return &all[at]
	}
	return nil
}

// Recalls is those that a view's viewer may know of, whatever its scope.
type Recalls struct{ view *View }

// Recalls returns that part of the view.
func (v *View) Recalls() Recalls { return Recalls{v} }

// All returns them, oldest first.
func (rs Recalls) All() []skill.Recall {
	all := []skill.Recall{}
	rs.view.snapshot.recalls.bySkill.Scan(func(id string, _ []skill.Recall) bool {
		all = append(all, rs.Of(id)...)
		return true
	})
	slices.SortStableFunc(all, func(a, b skill.Recall) int { return a.At.Compare(b.At) })
	return all
}

// Of returns those of one skill, oldest first.
func (rs Recalls) Of(id string) []skill.Recall {
	if all, ok := rs.view.snapshot.recalls.bySkill.Get(id); ok && rs.view.Sees(all[0].Location) {
		return all
	}
	return nil
}

// Covering returns the one that bars a content of a skill; nil if none does.
func (rs Recalls) Covering(id string, content skill.ContentID) *skill.Recall {
	return covering(rs.Of(id), content)
}

// OfContent is Covering for any skill. It is for a proposal, which no recall names.
func (rs Recalls) OfContent(content skill.ContentID) *skill.Recall {
	return covering(rs.All(), content)
}

// ofRevision is Covering for a revision's number, which a purge leaves.
func (rs Recalls) ofRevision(id string, number int) *skill.Recall {
	all := rs.Of(id)
	if at := slices.IndexFunc(all,
		func(r skill.Recall) bool { return slices.Contains(r.Revisions(), number) }); at >= 0 {
		return &all[at]
	}
	return nil
}

// Version changes whenever All does. It is empty while there are none.
func (rs Recalls) Version() string {
	if rs.view.snapshot.recalls.bySkill.Len() == 0 {
		return ""
	}
	return rs.view.snapshot.View(rs.view.viewer).recallsVersion()
}

func (rs Recalls) sum() string {
	var parts []string
	for _, r := range rs.All() {
		parts = append(parts, r.SkillID, r.At.String(), r.Message())
	}
	if parts == nil {
		return ""
	}
	return skill.HashOf(parts...).String()[:16]
}
