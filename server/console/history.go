package console

import (
	"cmp"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/registry"
)

type historyPage struct {
	*registry.History
	Shown      int
	Diff       []diffLine
	MayRestore bool
	// Before is where this page starts, and Older where the next does; 0 for none.
	Before, Older int
}

func (v *visit) history() error {
	const page = 20
	ctx, before := v.r.Context(), v.number("before")
	history, err := v.History(ctx, v.r.PathValue("ref"), page, before)
	if err != nil {
		return err
	}
	p := historyPage{History: history, Shown: cmp.Or(v.number("revision"), history.Revision), Before: before}
	p.MayRestore = v.MayWrite(history.Layer()) && (p.Shown != history.Revision || history.Deleted)
	if n := len(history.Revisions); n > 0 && history.Revisions[n-1].Number > 1 {
		p.Older = history.Revisions[n-1].Number
	}
	diff, err := v.Diff(ctx, history.ID, nil, &p.Shown)
	if err != nil {
		return err
	}
	p.Diff = diffLines(diff)
	return v.render(http.StatusOK, "history", "History of "+history.Name, p)
}

func (v *visit) restore() error {
	return v.showSaved(v.RestoreSkill(v.r.Context(), v.r.PathValue("ref"), v.number("revision"), new(v.number("newest"))))
}
