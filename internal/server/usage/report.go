package usage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Report covers the skills that a caller sees, whatever the scope. Its methods read the rest of it.
type Report struct {
	// Counting says that the server counts now.
	Counting bool
	// Since is the first day.
	Since string
	// Total is the sum of all.
	Total skill.Counts
	// used has the skills with any count, most taken first.
	used    []SkillUsage
	filter  store.TallyFilter
	counter Counter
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

// Report covers the last days: of all skills, or of a collection's, or of one.
func (c Counter) Report(ctx context.Context, days int, collection, ref string) (*Report, error) {
	if err := c.session.Require(skill.Reader); err != nil {
		return nil, err
	}
	filter, err := c.tallyFilter(days, collection, ref)
	if err != nil {
		return nil, err
	}
	u := &Report{Counting: c.recorder != nil, Since: filter.Since.String(), filter: filter, counter: c}
	if u.Counting && c.session.Replica().CheckDatabase() == nil {
		if err := c.session.Meter.In(budget.Database,
			func() error { return c.recorder.Flush(context.WithoutCancel(ctx)) }); err != nil {
			return nil, err
		}
	}
	tallies, err := u.read(ctx, store.BySkill)
	if err != nil {
		return nil, err
	}
	people, err := replica.Read(ctx, c.session, func(db *store.Reader) (map[string]int, error) {
		return db.Usage.People(filter.Since)
	})
	for _, t := range tallies {
		if e := c.session.View().Newest(t.Key); e != nil {
			u.Total = u.Total.Plus(t.Counts)
			u.used = append(u.used, SkillUsage{e, t.Counts, people[e.ID]})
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

func (c Counter) tallyFilter(days int, collection, ref string) (f store.TallyFilter, _ error) {
	if days < 1 || days > skill.UsageDays {
		return f, skill.Errorf(skill.Invalid, "a report covers 1 to %d days, which is how long counts are kept; not %d",
			skill.UsageDays, days)
	}
	f = store.TallyFilter{Since: skill.DayOf(time.Now()) - skill.Day(days-1), Viewer: new(c.session.Viewer())}
	if collection != "" {
		found, err := c.session.View().Collections().Named(collection)
		if err != nil {
			return f, err
		}
		f.Collection = &found.ID
	}
	if ref != "" {
		e, err := c.session.View().Find(ref)
		if err != nil {
			return f, err
		}
		f.SkillID = e.ID
	}
	return f, nil
}

func (u *Report) covers(e *catalog.Entry) bool {
	f := u.filter
	return e != nil && (f.SkillID == "" || f.SkillID == e.ID) &&
		(f.Collection == nil || e.Location == skill.Location{Collection: *f.Collection})
}

func (u *Report) read(ctx context.Context, by store.Dimension) ([]skill.Tally, error) {
	return replica.Read(ctx, u.counter.session, func(db *store.Reader) ([]skill.Tally, error) {
		return db.Usage.Tallies(u.filter, by)
	})
}

func byKey(a, b skill.Tally) int { return strings.Compare(a.Key, b.Key) }

// mostTaken returns up to a page of some tallies, the most taken first.
func mostTaken(tallies []skill.Tally) []skill.Tally {
	slices.SortFunc(tallies, func(a, b skill.Tally) int { return cmp.Or(byTaken(a.Counts, b.Counts), byKey(a, b)) })
	return tallies[:min(len(tallies), skill.MaxPage)]
}

// Days has those on which anything was counted, in order.
func (u *Report) Days(ctx context.Context) ([]skill.Tally, error) {
	days, err := u.read(ctx, store.ByDay)
	slices.SortFunc(days, byKey)
	return days, err
}

// Agents sums by agent.
func (u *Report) Agents(ctx context.Context) ([]skill.Tally, error) {
	agents, err := u.read(ctx, store.ByAgent)
	return mostTaken(agents), err
}

// Revisions is empty unless the report is of one skill.
func (u *Report) Revisions(ctx context.Context) ([]skill.Tally, error) {
	if u.filter.SkillID == "" {
		return nil, nil
	}
	revisions, err := u.read(ctx, store.ByRevision)
	return mostTaken(revisions), err
}

// Used returns the skills that were fetched or invoked, most often first.
func (u *Report) Used(first int) ([]SkillUsage, error) {
	return firstOf(slices.DeleteFunc(slices.Clone(u.used), func(s SkillUsage) bool { return s.Taken() == 0 }), first)
}

// Ignored returns the skills that were taken after fewer than a fifth of their suggestions, most suggested first.
func (u *Report) Ignored(first int) ([]SkillUsage, error) {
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
func (u *Report) Unused(first int, after string) (*catalog.List, error) {
	taken := map[string]bool{}
	for _, s := range u.used {
		taken[s.Skill.ID] = s.Taken() > 0
	}
	var unused []*catalog.Entry
	for e := range u.counter.session.View().Everything() {
		if u.covers(e) && !taken[e.ID] {
			unused = append(unused, e)
		}
	}
	return u.counter.session.View().ListOf(unused, first, after)
}

// StalePins returns up to a page of them, by project.
func (u *Report) StalePins(ctx context.Context) ([]StalePin, error) {
	nameOf, err := u.projectNamer(ctx)
	if err != nil {
		return nil, err
	}
	return replica.Read(ctx, u.counter.session, func(db *store.Reader) (stale []StalePin, _ error) {
		err := db.Usage.EachProject(u.filter.Since, func(p skill.ProjectPins) error {
			for _, pin := range p.Pins {
				if e := u.counter.session.View().Newest(pin.Skill); u.covers(e) &&
					(e.Number != pin.Revision || e.Archived()) && len(stale) < skill.MaxPage {
					stale = append(stale, StalePin{
						Project: nameOf(p.Project), LastSeen: p.Day.String(), Skill: e, Revision: pin.Revision,
					})
				}
			}
			return ctx.Err()
		})
		slices.SortFunc(stale, func(a, b StalePin) int {
			return cmp.Or(strings.Compare(a.Project, b.Project),
				strings.Compare(a.Skill.QualifiedName(), b.Skill.QualifiedName()))
		})
		return stale, err
	})
}
