package usage

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// impactDays is how lately a project must have been heard from to be in an impact, unless a report says otherwise.
const impactDays = 30

// Impact is what relies on a skill.
type Impact struct {
	Subject
	// Counting says that the server counts now. If it does not, projects may be missing.
	Counting bool
	// Since is the first day that People and Projects cover.
	Since  string
	People int
	// These are live skills. One that requires it is not also among those that mention it.
	RequiredBy, MentionedBy []*catalog.Entry
	Projects                *Reliances
}

// Impact says what relies on a skill in any state, which the caller sees.
func (c Counter) Impact(ctx context.Context, s *skill.Skill) (*Impact, error) {
	if err := c.startReport(ctx); err != nil {
		return nil, err
	}
	return c.impact(ctx, s, skill.DayOf(time.Now())-(impactDays-1))
}

// Impact is nil unless the report is of one skill.
func (u *Report) Impact(ctx context.Context) (*Impact, error) {
	if u.subject == nil {
		return nil, nil
	}
	return u.counter.impact(ctx, u.subject, u.filter.Since)
}

func (c Counter) impact(ctx context.Context, s *skill.Skill, since skill.Day) (_ *Impact, err error) {
	view := c.session.View()
	impact := &Impact{Subject: subjectOf(view, s), Counting: c.recorder != nil, Since: since.String()}
	impact.RequiredBy, impact.MentionedBy = view.Graph().ByNeed(referrers(view, s), s)
	people, err := replica.Read(ctx, c.session, func(db *store.Reader) (map[string]int, error) {
		return db.Usage.People(since, s.ID)
	})
	if err != nil {
		return nil, err
	}
	impact.People = people[s.ID]
	impact.Projects, err = c.reliances(ctx, map[string]watched{s.ID: {Subject: impact.Subject}}, since)
	return impact, err
}

func referrers(view *catalog.View, s *skill.Skill) []*catalog.Entry {
	if e := view.Newest(s.ID); e != nil {
		return view.Graph().ReferencedBy(e)
	}
	return view.Graph().Dependents(s.Location, s.Slug())
}

// Empty reports whether nothing is known to rely on the skill.
func (i *Impact) Empty() bool { return len(i.RequiredBy)+len(i.MentionedBy)+i.Projects.TotalCount == 0 }

// How says in a few words how the project relies on the skill.
func (r Reliance) How() string { return skill.DescribeReliance(r.Named, r.Pinned, r.Taken) }
