package console

import (
	"cmp"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/registry"
)

type historyPage struct {
	*registry.History
	Shown                int
	Diff                 []diffLine
	MayRestore, MayPurge bool
	// MayPropose is MayRestore where that takes a proposal.
	MayPropose bool
	// PurgedBy is who erased the revision shown; empty if nobody did.
	PurgedBy string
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
	p := historyPage{History: history, Shown: cmp.Or(v.number("revision"), history.Number), Before: before}
	shown, err := v.History(ctx, history.ID, 1, p.Shown+1)
	if err != nil {
		return err
	}
	if len(shown.Revisions) > 0 {
		p.PurgedBy = shown.Revisions[0].PurgedBy
	}
	restorable := p.PurgedBy == "" && (p.Shown != history.Number || history.Deleted)
	p.MayRestore, p.MayPropose = restorable && v.MayWrite(history.Location), v.mustPropose(history.Location) && (restorable || history.Archived)
	p.MayPurge = v.MayPurge(history.Layer()) && !history.Purged()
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

type purgePage struct {
	*registry.Purged
	// Revision is nil when the whole skill is to go.
	Revision *int
	Done     bool
}

// showPurge says what a purge would erase, and asks.
func (v *visit) showPurge() error { return v.runPurge(false) }

func (v *visit) purge() error { return v.runPurge(true) }

func (v *visit) runPurge(confirmed bool) (err error) {
	page := purgePage{Done: confirmed}
	if v.form.Has("revision") {
		page.Revision = new(v.number("revision"))
	}
	if page.Purged, err = v.Purge(v.r.Context(), v.r.PathValue("ref"), page.Revision, !confirmed); err != nil {
		return err
	}
	return v.render(http.StatusOK, "purge", "Purge "+page.Name, page)
}
