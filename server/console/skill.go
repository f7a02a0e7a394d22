package console

import (
	"html/template"
	"net/http"
	"slices"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/server/gate"
)

type skillPage struct {
	*catalog.Entry
	Agent    bool
	HTML     template.HTML
	MayWrite bool
	// MayPropose is set where MayWrite is not. Proposable are the collections that a private skill can only be proposed to.
	MayPropose, IsProposal bool
	Proposable             []*skill.Collection
	// Destinations are the collections that it may be moved or promoted to, and Chosen the one that was tried.
	Destinations []*skill.Collection
	Chosen       string
	// Earlier says that this is a revision asked for by number, which cannot be acted on.
	Earlier      bool
	References   []catalog.Reference
	ReferencedBy []*catalog.Entry
	// Clash is why a promotion was refused, where force would get past it.
	Clash string
}

func skillPath(id string) string { return "/skills/" + id }

func (v *visit) skillPage(e *catalog.Entry) *skillPage {
	page := &skillPage{Entry: e, Agent: v.form.Get("audience") == "agent", Earlier: v.r.URL.Query().Get("revision") != ""}
	page.IsProposal = skill.IsProposalID(e.ID)
	if !page.Earlier && !page.IsProposal {
		page.MayWrite, page.MayPropose = v.MayWrite(e.Location), v.mustPropose(e.Location) && !e.Archived
	}
	if page.MayWrite && !e.Archived && e.Owner != "" {
		page.Proposable = v.proposable()
	}
	if page.MayWrite && !e.Archived {
		page.Destinations = slices.DeleteFunc(v.writable(), func(c *skill.Collection) bool { return c.Location() == e.Location })
	}
	page.References, page.ReferencedBy = v.View().References(e), v.View().ReferencedBy(e)
	audience := skill.CLI
	if page.Agent {
		audience = skill.Agent
	}
	page.HTML = renderMarkdown(e.Instructions(audience), page)
	return page
}

func (v *visit) showSkill() error {
	e, err := gate.Fetch(v.r, v.Session, v.r.PathValue("ref"))
	if err != nil {
		return err
	}
	if e.Collection != "" {
		v.follows = v.View().CollectionAt(e.Location)
	}
	return v.render(http.StatusOK, "skill", e.Name, v.skillPage(e))
}

func (v *visit) showSaved(saved *registry.Saved, err error) error {
	if err != nil {
		return err
	}
	return v.done(skillPath(saved.Skill.ID))
}

func (v *visit) archive() error {
	return v.showSaved(v.ArchiveSkill(v.r.Context(), v.r.PathValue("ref")))
}

func (v *visit) unarchive() error {
	return v.showSaved(v.UnarchiveSkill(v.r.Context(), v.r.PathValue("ref")))
}

func (v *visit) move() error {
	return v.showSaved(v.MoveSkill(v.r.Context(), v.r.PathValue("ref"), v.form.Get("collection")))
}

func (v *visit) promote() error {
	saved, err := v.PromoteSkill(v.r.Context(), v.r.PathValue("ref"), v.form.Get("collection"), v.form.Has("force"))
	if e, notFound := v.View().ByID(v.r.PathValue("ref")); skill.Is(err, skill.Conflict) && !v.form.Has("force") && notFound == nil {
		page := v.skillPage(e)
		page.Clash, page.Chosen = explain(err), v.form.Get("collection")
		return v.render(gate.Status(v.w.Header(), err), "skill", e.Name, page)
	}
	return v.showSaved(saved, err)
}
