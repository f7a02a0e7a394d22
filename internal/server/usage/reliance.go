package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Subject names a skill in any state.
type Subject struct {
	SkillID, SkillName string
	// Retired says in a word how it was retired; empty if it was not.
	Retired string
}

func subjectOf(view *catalog.View, s *skill.Skill) Subject {
	subject := Subject{SkillID: s.ID, SkillName: s.QualifiedName()}
	head := view.Newest(s.ID)
	standing := s.Standing(head != nil && head.Deprecation != nil)
	if s.Purged() {
		subject.Retired = "purged"
	} else if standing != skill.StandingLive {
		subject.Retired = strings.ToLower(string(standing))
	}
	return subject
}

// Reliance is how one project relies on one skill.
type Reliance struct {
	Project string
	Subject
	// Named says that its manifest has the skill. Pinned is the revision that its lock has; 0 for none.
	Named  bool
	Pinned int
	// Taken is how often the skill was fetched or invoked there.
	Taken    int
	LastSeen string
}

// Reliances has up to a page of them, by project and then by skill.
type Reliances struct {
	TotalCount int
	Nodes      []Reliance
}

// A watched skill is one whose ties are wanted: by default all of them.
type watched struct {
	Subject
	// retiredIn, if it is set, leaves out the uses before that revision was made.
	retiredIn *skill.Revision
	// onlyPins, if it is set, leaves out all but the pins of these revisions.
	onlyPins []int
}

func (w watched) countsUse(t skill.Taking) bool {
	if w.retiredIn == nil {
		return w.onlyPins == nil
	}
	// A count has only its day. On the day of the retirement, the revision tells which came first.
	return t.Day > skill.DayOf(w.retiredIn.CreatedAt) || t.Revision >= w.retiredIn.Number
}

// reliances returns the ties of projects to some skills, by their ids.
func (c Counter) reliances(
	ctx context.Context, subjects map[string]watched, since skill.Day,
) (*Reliances, error) {
	if len(subjects) == 0 {
		return &Reliances{}, nil
	}
	found := ties{subjects: subjects, all: map[tie]*Reliance{}}
	_, err := replica.Read(ctx, c.session, func(db *store.Reader) (_ any, err error) {
		if found.names, err = c.readProjectNames(db); err != nil {
			return nil, err
		}
		ids := slices.Collect(maps.Keys(subjects))
		if err := db.Usage.EachProject(since, ids, found.addChoice); err != nil {
			return nil, err
		}
		return nil, db.Usage.EachTaking(since, ids, func(t skill.Taking) {
			if subjects[t.Skill].countsUse(t) {
				found.seen(t.Project, t.Skill, t.Day).Taken += t.Count
			}
		})
	})
	return found.sorted(), err
}

// ties gathers reliances. Projects that the reader may not know of stay apart, though all have one name.
type ties struct {
	subjects map[string]watched
	names    projectNames
	all      map[tie]*Reliance
}

type tie struct{ project, skill string }

func (ts *ties) seen(project skill.ProjectID, id string, day skill.Day) *Reliance {
	key := tie{ts.names.identify(project).String(), id}
	if ts.all[key] == nil {
		ts.all[key] = &Reliance{Project: ts.names.label(project), Subject: ts.subjects[id].Subject}
	}
	r := ts.all[key]
	r.LastSeen = max(r.LastSeen, day.String())
	return r
}

func (ts *ties) addChoice(p skill.ProjectChoice) {
	for _, pin := range p.Pins {
		if w, ok := ts.subjects[pin.Skill]; ok && (w.onlyPins == nil || slices.Contains(w.onlyPins, pin.Revision)) {
			ts.seen(p.Project, pin.Skill, p.Day).Pinned = pin.Revision
		}
	}
	for _, id := range p.Named {
		if w, ok := ts.subjects[id]; ok && w.onlyPins == nil {
			ts.seen(p.Project, id, p.Day).Named = true
		}
	}
}

func (ts *ties) sorted() *Reliances {
	all := slices.SortedFunc(maps.Values(ts.all), func(a, b *Reliance) int {
		return cmp.Or(strings.Compare(a.Project, b.Project), strings.Compare(a.SkillName, b.SkillName),
			strings.Compare(b.LastSeen, a.LastSeen), a.Pinned-b.Pinned, b.Taken-a.Taken)
	})
	page := &Reliances{TotalCount: len(all)}
	for _, r := range all[:min(len(all), skill.MaxPage)] {
		page.Nodes = append(page.Nodes, *r)
	}
	return page
}
