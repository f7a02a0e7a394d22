package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Usage is a report on the skills that a caller sees, whatever the scope. Its methods read the rest of it.
type Usage struct {
	// Counting says that the server counts now.
	Counting bool
	// Since is the first day.
	Since string
	// Total is the sum of all.
	Total skill.Counts
	// used has the skills with any count, most taken first.
	used    []SkillUsage
	filter  store.TallyFilter
	session *Session
}

// SkillUsage is the counts of one skill.
type SkillUsage struct {
	Skill *catalog.Entry
	skill.Counts
	// People is how many took it.
	People int
}

// StalePin is a project's pin of a revision that is not the newest, or of a skill that is archived.
type StalePin struct {
	Project, LastSeen string
	Skill             *catalog.Entry
	Revision          int
}

// Usage reports on the last days: of all skills, or of a collection's, or of one.
func (s *Session) Usage(ctx context.Context, days int, collection, ref string) (*Usage, error) {
	if err := s.require(skill.Reader); err != nil {
		return nil, err
	}
	filter, err := s.tallyFilter(days, collection, ref)
	if err != nil {
		return nil, err
	}
	u := &Usage{Counting: s.registry.usage != nil, Since: filter.Since.String(), filter: filter, session: s}
	if u.Counting && s.registry.checkDatabase() == nil {
		if err := s.Meter.In(budget.Database, func() error { return s.registry.usage.Flush(context.WithoutCancel(ctx)) }); err != nil {
			return nil, err
		}
	}
	tallies, err := u.read(ctx, store.BySkill)
	if err != nil {
		return nil, err
	}
	people, err := readFor(ctx, s, func(db *store.Reader) (map[string]int, error) { return db.Usage.People(filter.Since) })
	for _, t := range tallies {
		if e := s.View().Newest(t.Key); e != nil {
			u.Total, u.used = u.Total.Plus(t.Counts), append(u.used, SkillUsage{e, t.Counts, people[e.ID]})
		}
	}
	slices.SortFunc(u.used, func(a, b SkillUsage) int {
		return cmp.Or(byTaken(a.Counts, b.Counts), strings.Compare(a.Skill.QualifiedName(), b.Skill.QualifiedName()))
	})
	return u, err
}

func byTaken(a, b skill.Counts) int {
	return cmp.Or(cmp.Compare(b.Taken(), a.Taken()), cmp.Compare(b.Suggested, a.Suggested))
}

func (s *Session) tallyFilter(days int, collection, ref string) (f store.TallyFilter, _ error) {
	if days < 1 || days > skill.UsageDays {
		return f, skill.Errorf(skill.Invalid, "a report covers 1 to %d days, which is how long counts are kept; not %d", skill.UsageDays, days)
	}
	f = store.TallyFilter{Since: skill.DayOf(time.Now()) - skill.Day(days-1), Viewer: new(s.Viewer())}
	if collection != "" {
		c, err := s.View().Collection(collection)
		if err != nil {
			return f, err
		}
		f.Collection = &c.ID
	}
	if ref != "" {
		e, err := s.View().Find(ref)
		if err != nil {
			return f, err
		}
		f.SkillID = e.ID
	}
	return f, nil
}

func (u *Usage) covers(e *catalog.Entry) bool {
	f := u.filter
	return e != nil && (f.SkillID == "" || f.SkillID == e.ID) && (f.Collection == nil || e.Location == skill.Location{Collection: *f.Collection})
}

func (u *Usage) read(ctx context.Context, by store.Dimension) ([]skill.Tally, error) {
	return readFor(ctx, u.session, func(db *store.Reader) ([]skill.Tally, error) { return db.Usage.Tallies(u.filter, by) })
}

func byKey(a, b skill.Tally) int { return strings.Compare(a.Key, b.Key) }

// mostTaken returns up to a page of some tallies, the most taken first.
func mostTaken(tallies []skill.Tally) []skill.Tally {
	slices.SortFunc(tallies, func(a, b skill.Tally) int { return cmp.Or(byTaken(a.Counts, b.Counts), byKey(a, b)) })
	return tallies[:min(len(tallies), skill.MaxPage)]
}

// Days has those on which anything was counted, in order.
func (u *Usage) Days(ctx context.Context) ([]skill.Tally, error) {
	days, err := u.read(ctx, store.ByDay)
	slices.SortFunc(days, byKey)
	return days, err
}

// Agents sums by agent.
func (u *Usage) Agents(ctx context.Context) ([]skill.Tally, error) {
	agents, err := u.read(ctx, store.ByAgent)
	return mostTaken(agents), err
}

// Revisions is empty unless the report is of one skill.
func (u *Usage) Revisions(ctx context.Context) ([]skill.Tally, error) {
	if u.filter.SkillID == "" {
		return nil, nil
	}
	revisions, err := u.read(ctx, store.ByRevision)
	return mostTaken(revisions), err
}

// Used returns the skills that were fetched or invoked, most often first.
func (u *Usage) Used(first int) ([]SkillUsage, error) {
	return firstOf(slices.DeleteFunc(slices.Clone(u.used), func(s SkillUsage) bool { return s.Taken() == 0 }), first)
}

// Ignored returns the skills that were taken after fewer than a fifth of their suggestions, most suggested first.
func (u *Usage) Ignored(first int) ([]SkillUsage, error) {
	ignored := slices.DeleteFunc(slices.Clone(u.used), func(s SkillUsage) bool { return 5*s.Taken() >= s.Suggested })
	slices.SortStableFunc(ignored, func(a, b SkillUsage) int { return cmp.Compare(b.Suggested, a.Suggested) })
	return firstOf(ignored, first)
}

func firstOf[T any](all []T, first int) ([]T, error) {
	if err := catalog.CheckCount(first, skill.MaxPage); err != nil {
		return nil, err
	}
	return all[:min(first, len(all))], nil
}

// Unused returns a page of the live skills that nobody fetched or invoked.
func (u *Usage) Unused(first int, after string) (*catalog.List, error) {
	taken := map[string]bool{}
	for _, s := range u.used {
		taken[s.Skill.ID] = s.Taken() > 0
	}
	var unused []*catalog.Entry
	for e := range u.session.View().Everything() {
		if u.covers(e) && !taken[e.ID] {
			unused = append(unused, e)
		}
	}
	return u.session.View().ListOf(unused, first, after)
}

// StalePins returns up to a page of them, by project.
func (u *Usage) StalePins(ctx context.Context) ([]StalePin, error) {
	nameOf, err := u.projectNamer(ctx)
	if err != nil {
		return nil, err
	}
	return readFor(ctx, u.session, func(db *store.Reader) (stale []StalePin, _ error) {
		err := db.Usage.EachProject(u.filter.Since, func(p skill.ProjectPins) error {
			for _, pin := range p.Pins {
				if e := u.session.View().Newest(pin.Skill); u.covers(e) && (e.Number != pin.Revision || e.Archived()) && len(stale) < skill.MaxPage {
					stale = append(stale, StalePin{Project: nameOf(p.Project), LastSeen: p.Day.String(), Skill: e, Revision: pin.Revision})
				}
			}
			return ctx.Err()
		})
		slices.SortFunc(stale, func(a, b StalePin) int {
			return cmp.Or(strings.Compare(a.Project, b.Project), strings.Compare(a.Skill.QualifiedName(), b.Skill.QualifiedName()))
		})
		return stale, err
	})
}
