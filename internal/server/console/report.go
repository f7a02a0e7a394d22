package console

import (
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/report"
)

// reportsOf returns the newest open reports of a skill. It has none unless the caller maintains it.
func reportsOf(v *visit, e *catalog.Entry) (*report.Page, error) {
	const shown = 20
	return v.Reports().Open(v.r.Context(), report.Filter{SkillID: e.ID}, shown)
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
