package usage

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/report"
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
	used []SkillUsage
	// subject is nil unless the report is of one skill.
	subject *skill.Skill
	sums    *skill.UsageSums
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

// Report covers the last days: of all skills, or of a collection's, or of one in any state, which the caller sees.
func (c Counter) Report(ctx context.Context, days int, collection string, subject *skill.Skill) (*Report, error) {
	if err := c.startReport(ctx); err != nil {
		return nil, err
	}
	filter, err := c.tallyFilter(days, collection)
	if err != nil {
		return nil, err
	}
	if subject != nil {
		filter.SkillID = subject.ID
	}
	u := &Report{Counting: c.recorder != nil, Since: filter.Since.String(), subject: subject, filter: filter,
		counter: c}
	if u.sums, err = c.sums(ctx, filter); err != nil {
		return nil, err
	}
	people, err := replica.Read(ctx, c.session, func(db *store.Reader) (map[string]int, error) {
		return db.Usage.People(filter.Since, filter.SkillID)
	})
	for id, counts := range u.sums.BySkill {
		e := c.session.View().Newest(id)
		if e != nil || subject != nil { // which may be deleted
			u.Total = u.Total.Plus(*counts)
		}
		if e != nil {
			u.used = append(u.used, SkillUsage{e, *counts, people[e.ID]})
		}
	}
	slices.SortFunc(u.used, func(a, b SkillUsage) int {
		return cmp.Or(byTaken(a.Counts, b.Counts), strings.Compare(a.Skill.QualifiedName(), b.Skill.QualifiedName()))
	})
	return u, err
}

// startReport checks the caller, and stores what this replica has counted so far.
func (c Counter) startReport(ctx context.Context) error {
	if err := c.session.Require(skill.Reader); err != nil {
		return err
	}
	if c.recorder == nil || c.session.Replica().CheckDatabase() != nil {
		return nil //nolint:nilerr // there is nothing to flush to, and the report's own read says so
	}
	return c.session.Meter.In(budget.Database, func() error { return c.recorder.Flush(context.WithoutCancel(ctx)) })
}

func byTaken(a, b skill.Counts) int {
	return cmp.Or(cmp.Compare(b.Taken(), a.Taken()), cmp.Compare(b.Suggested, a.Suggested))
}

func (c Counter) tallyFilter(days int, collection string) (f store.TallyFilter, _ error) {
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
	return f, nil
}

func (u *Report) covers(e *catalog.Entry) bool { return e != nil && u.coversSkill(e.Skill) }

func (u *Report) coversSkill(s *skill.Skill) bool {
	f := u.filter
	return (f.SkillID == "" || f.SkillID == s.ID) &&
		(f.Collection == nil || s.Location == skill.Location{Collection: *f.Collection})
}

func (c Counter) sums(ctx context.Context, f store.TallyFilter) (*skill.UsageSums, error) {
	return replica.Read(ctx, c.session, func(db *store.Reader) (*skill.UsageSums, error) { return db.Usage.Sums(f) })
}

func byKey(a, b skill.Tally) int { return strings.Compare(a.Key, b.Key) }

// mostTaken returns up to a page of some tallies, the most taken first.
func mostTaken(tallies []skill.Tally) []skill.Tally {
	slices.SortFunc(tallies, func(a, b skill.Tally) int { return cmp.Or(byTaken(a.Counts, b.Counts), byKey(a, b)) })
	return tallies[:min(len(tallies), skill.MaxPage)]
}

// Days has those on which anything was counted, in order.
func (u *Report) Days() []skill.Tally {
	days := u.sums.ByDay.Tallies(skill.Day.String)
	slices.SortFunc(days, byKey)
	return days
}

// Agents sums by agent.
func (u *Report) Agents() []skill.Tally {
	return mostTaken(u.sums.ByAgent.Tallies(func(agent string) string { return agent }))
}

// Revisions is empty unless the report is of one skill.
func (u *Report) Revisions() []skill.Tally {
	if u.filter.SkillID == "" {
		return nil
	}
	return mostTaken(u.sums.ByRevision.Tallies(strconv.Itoa))
}

// Reports returns the open reports of those skills that the caller maintains, however old they are.
func (u *Report) Reports(ctx context.Context, first int) (*report.Page, error) {
	filter := report.Filter{SkillID: u.filter.SkillID, Collection: u.filter.Collection}
	return report.For(u.counter.session).Open(ctx, filter, first)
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
