package console

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/registry"
)

type purgePage struct {
	*registry.Purged
	// Revision is nil when the whole skill is to go.
	Revision *int
	Newest   int
	Done     bool
}

// showPurge says what a purge would erase, and asks.
func showPurge(v *visit) error { return runPurge(v, false) }

func purgeSkill(v *visit) error { return runPurge(v, true) }

func runPurge(v *visit, confirmed bool) (err error) {
	page := purgePage{Done: confirmed}
	if v.form.Has("revision") {
		page.Revision = new(v.number("revision"))
	}
	if page.Newest, err = v.newestRevision(); err != nil {
		return err
	}
	if page.Purged, err = v.Purge(v.r.Context(), v.r.PathValue("ref"), page.Revision, !confirmed); err != nil {
		return err
	}
	return v.render(http.StatusOK, "purge", "Purge "+page.Name, page)
}
