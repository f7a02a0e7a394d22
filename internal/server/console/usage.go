package console

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type usagePage struct {
	*usage.Report
	Span        int
	Spans       []int
	Collection  string
	Collections []*skill.Collection
	// Skill is nil unless the report is of one. SeeWho says that the caller may read its audit.
	Skill  *usage.Impact
	SeeWho bool
	// Address is the page's own.
	Address string

	Chart                   template.HTML
	MostUsed, Passed        []usage.SkillUsage
	Idle                    *catalog.List
	Breakdowns              []breakdown
	Behind                  *usage.Reliances
	Pins                    []usage.StalePin
	Examples                []usage.SuggestedExample
	Missed                  []usage.Miss
	KeepsPrompts, SeeMisses bool
}

// A breakdown is the counts by one thing. Most is the largest number taken.
type breakdown struct {
	Title string
	Rows  []skill.Tally
	Most  int64
}

const usageRows = 20

func showUsage(v *visit) (err error) {
	const usualDays = 30
	page := usagePage{
		Span: cmp.Or(v.number("days"), usualDays), Spans: []int{7, usualDays, 90, 365}, Address: v.r.URL.RequestURI(),
		Collection: v.form.Get("collection"), Collections: v.View().Collections().All(),
		KeepsPrompts: v.Status().PromptHours > 0, SeeWho: v.IsAdmin(),
	}
	if page.Report, err = v.UsageReport(v.r.Context(), page.Span, page.Collection, v.form.Get("skill")); err != nil {
		return err
	}
	if page.Skill, err = page.Impact(v.r.Context()); err != nil {
		return err
	}
	if err := readCounts(v, &page); err != nil {
		return err
	}
	if err := readLists(v, &page); err != nil {
		return err
	}
	return v.render(http.StatusOK, "usage", "Usage", page)
}

func readCounts(v *visit, page *usagePage) error {
	projects, err := page.Projects(v.r.Context())
	if err != nil {
		return err
	}
	if days := page.Days(); len(days) > 0 {
		if page.Chart, err = drawDays(days, page.Span); err != nil {
			return err
		}
	}
	for _, by := range []breakdown{
		{Title: "Project", Rows: projects}, {Title: "Agent", Rows: page.Agents()},
		{Title: "Revision", Rows: page.Revisions()},
	} {
		if len(by.Rows) > 0 {
			by.Rows, by.Most = by.Rows[:min(len(by.Rows), usageRows)], by.Rows[0].Taken()
			page.Breakdowns = append(page.Breakdowns, by)
		}
	}
	return nil
}

func readLists(v *visit, page *usagePage) (err error) {
	ctx := v.r.Context()
	page.MostUsed, _ = page.Used(usageRows) // these fail only for too many rows
	page.Passed, _ = page.Ignored(usageRows)
	if page.Idle, err = page.Unused(ctx, pageSize, v.form.Get("after")); err != nil {
		return err
	}
	if page.Pins, err = page.StalePins(ctx); err != nil {
		return err
	}
	// Behind has the pins of archived skills.
	page.Pins = slices.DeleteFunc(page.Pins, func(p usage.StalePin) bool { return p.Skill.Archived() })
	if page.Behind, err = page.YetToMove(ctx); err != nil {
		return err
	}
	if page.Examples, err = page.SuggestedExamples(ctx); err != nil {
		return err
	}
	page.Missed, err = page.Misses(ctx)
	page.SeeMisses = err == nil && page.Skill == nil
	if skill.Is(err, skill.Forbidden) {
		return nil
	}
	return err
}
