package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A confirmPage asks before a skill is archived, moved or promoted. It says who will see it, and what relies on it.
type confirmPage struct {
	*catalog.Entry
	// Verb is the last part of the form's address.
	Verb     string
	Proposes bool
	Impact   *usage.Impact
	// From is nil for a private skill, and To for one that is archived.
	From, To *skill.Collection
	// LeftBehind are the skills that it requires, and that are neither in To nor in the commons.
	LeftBehind []*catalog.Entry
	// Replaces is nil unless a promotion would replace a different skill.
	Replaces *replacement

	// Stale says that the skill has changed since the user read it. Changed says that what they confirmed has.
	Stale, Changed bool
}

// Stamp is a digest of all that the page says.
func (p *confirmPage) Stamp() string {
	parts := []string{fmt.Sprint(p.Number, p.Proposes)}
	if p.To != nil {
		parts = append(parts, p.To.Audience())
	}
	if p.Replaces != nil {
		parts = append(parts, fmt.Sprint(p.Replaces.ID, p.Replaces.Number))
	}
	parts = append(parts, catalog.Names(slices.Concat(p.Impact.RequiredBy, p.Impact.MentionedBy, p.LeftBehind))...)
	for _, reliance := range p.Impact.Projects.Nodes {
		parts = append(parts, reliance.Project)
	}
	return skill.HashOf(parts...).String()[:16]
}

// describeAudience says who can see a collection's skills.
func describeAudience(c *skill.Collection) string {
	if c.Visibility == skill.Everyone {
		return "everyone who can use this registry"
	}
	var names []string
	for _, m := range c.Members {
		names = append(names, m.User)
	}
	if names == nil {
		return "only admins"
	}
	return fmt.Sprintf("only admins and the members of %s: %s", c.Name(), skill.ListNames(names, len(names)))
}

// destinations returns the collections that a skill can go to. Only a private one can be proposed to another.
func (v *visit) destinations(e *catalog.Entry) []*skill.Collection {
	return slices.DeleteFunc(v.View().Collections().All(), func(c *skill.Collection) bool {
		mayEnter := v.mayWrite(c.Location()) || e.Owner != "" && v.mustPropose(c.Location())
		return !mayEnter || c.Location() == e.Location
	})
}

// newConfirmPage fails unless the caller may change the skill that the address names, in the way that review allows.
func newConfirmPage(v *visit, verb string, review access.Review) (_ *confirmPage, err error) {
	if err := v.Require(skill.Reader); err != nil {
		return nil, err
	}
	page := &confirmPage{Verb: verb}
	if page.Entry, err = v.View().ByID(v.r.PathValue("ref")); err != nil {
		return nil, err
	}
	route, err := v.RouteOf(page.Skill, skill.Updated, review)
	if err != nil {
		return nil, err
	}
	page.Proposes = route == access.Propose
	if page.Owner == "" {
		page.From = v.View().Collections().At(page.Location)
	}
	page.Impact, err = v.Impact(v.r.Context(), page.ID)
	return page, err
}

// leadTo sets the destination to the collection that the form names, and returns the route into that.
func (p *confirmPage) leadTo(v *visit, review access.Review) (_ access.Route, err error) {
	if p.To, err = v.View().Collections().Named(cmp.Or(v.form.Get("collection"), skill.CommonsName)); err != nil {
		return access.Refuse, err
	}
	for _, r := range v.View().Graph().References(p.Entry) {
		if r.Required && r.Skill != nil && !slices.Contains([]skill.Location{p.To.Location(), {}}, r.Skill.Location) {
			p.LeftBehind = append(p.LeftBehind, r.Skill)
		}
	}
	return v.Route(p.To.Location(), review)
}

// isConfirmed reports whether the form agrees to just what the page would say now.
func (p *confirmPage) isConfirmed(v *visit) bool {
	confirms := v.r.Method == http.MethodPost && v.form.Has("confirm")
	return confirms && (!v.form.Has("stamp") || v.form.Get("stamp") == p.Stamp())
}

func (p *confirmPage) ask(v *visit) error {
	p.Changed = v.form.Has("stamp")
	p.Stale = v.form.Has("newest") && v.number("newest") != p.Number && p.Replaces == nil // whose diff shows it
	status := http.StatusOK
	if p.Changed {
		status = http.StatusConflict
	}
	return v.render(status, "confirm", "Confirm", p)
}

func archiveSkill(v *visit) error {
	review := access.Never
	if v.form.Has("propose") {
		review = access.Always
	}
	page, err := newConfirmPage(v, "archive", review)
	if err != nil {
		return err
	}
	if !page.isConfirmed(v) {
		return page.ask(v)
	}
	return v.submit(registry.Change{
		Action: skill.Archived, Review: review, KeepProposal: true, Note: v.form.Get("note"),
	})
}

func moveSkill(v *visit) error {
	page, err := newConfirmPage(v, "move", access.Never)
	if err != nil {
		return err
	}
	if _, err := page.leadTo(v, access.Never); err != nil {
		return err
	}
	if !page.isConfirmed(v) {
		return page.ask(v)
	}
	return v.submit(registry.Change{Action: skill.Moved, Target: registry.Target{Collection: page.To.Name()}})
}
