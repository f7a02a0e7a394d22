package console

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/audit"
)

func showAudit(v *visit) error {
	const rows = 100
	page, err := v.Receipts(v.r.Context(), v.r.PathValue("ref"), audit.Query{First: rows, After: v.form.Get("after")})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "audit", "Deliveries of "+page.SkillName, page)
}
