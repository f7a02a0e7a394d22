package console

import (
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/report"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// reportsOf returns the newest open reports of a skill. It has none unless the caller maintains it.
func reportsOf(v *visit, e *catalog.Entry) (*report.Page, error) {
	const shown = 20
	filter := report.Filter{SkillID: e.ID}
	if e.Owner == "" { // so that the database is asked only for a maintainer
		filter.Collection = &e.Collection
	}
	page, err := v.Reports().Open(v.r.Context(), filter, shown)
	if skill.Is(err, skill.Unavailable) { // the rest of the page needs no database
		return nil, nil
	}
	return page, err
}

// fileReport tells the maintainers of the revision that the page showed.
func fileReport(v *visit) error {
	var revision *int
	if v.form.Has("revision") {
		revision = new(v.number("revision"))
	}
	filed, err := v.Reports().File(v.r.Context(), v.r.PathValue("ref"), v.form.Get("text"), revision)
	if err != nil {
		return err
	}
	return v.done(skillPath(filed.SkillID) + "?reported=1")
}

func closeReport(v *visit) error {
	if _, err := v.Reports().Close(v.r.Context(), v.form["close"]); err != nil {
		return err
	}
	return v.done(v.next())
}
