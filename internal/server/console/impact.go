package console

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/usage"
)

// A confirmPage says what relies on a skill, and asks before it is archived or moved.
type confirmPage struct {
	*usage.Impact
	// Verb is the last part of the form's address. Collection is where a move leads.
	Verb, Collection string
}

// submitOnceWarned is submit, but if anything relies on the skill it first says so, and asks.
func (v *visit) submitOnceWarned(verb string, change registry.Change) error {
	e := v.View().Newest(v.r.PathValue("ref"))
	if v.form.Has("confirm") || e == nil || !v.mayWrite(e.Location) { // submit has the words for a refusal
		return v.submit(change)
	}
	impact, err := v.Impact(v.r.Context(), e.ID)
	if err != nil {
		return err
	}
	if impact.Empty() {
		return v.submit(change)
	}
	page := confirmPage{Impact: impact, Verb: verb, Collection: change.Target.Collection}
	return v.render(http.StatusConflict, "confirm", "Confirm", page)
}
