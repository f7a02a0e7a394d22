package console

import (
	"cmp"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A promotePage asks before a private skill replaces a shared one.
type promotePage struct {
	Private, Shared *catalog.Entry
	Collection      string
	// Moved says that one of the two has changed since the user was last asked.
	Moved bool
	Diff  []diffLine
	// OnlyTheirs are the shared skill's files that the private one lacks.
	OnlyTheirs []skill.File
}

func promoteSkill(v *visit) error {
	p := registry.Promotion{
		Collection: v.form.Get("collection"), Force: v.form.Has("force"), KeepFiles: v.form.Has("keep-files"),
	}
	if p.Force {
		p.ExpectedRevision = new(v.number("revision"))
		if private, err := v.View().ByID(v.r.PathValue("ref")); err == nil &&
			private.Number != v.number("own-revision") {
			*p.ExpectedRevision = 0 // which no skill is at, so the user is asked again
		}
	}
	saved, err := v.Promote(v.r.Context(), v.r.PathValue("ref"), p)
	if skill.Is(err, skill.Conflict) {
		return askToReplace(v, p, err)
	}
	return v.showResult(saved, err)
}

func askToReplace(v *visit, p registry.Promotion, conflict error) (err error) {
	page := promotePage{Collection: cmp.Or(p.Collection, skill.CommonsName), Moved: p.Force}
	if page.Private, err = v.View().ByID(v.r.PathValue("ref")); err != nil {
		return err
	}
	c, err := v.View().Collections().Named(page.Collection)
	if err != nil {
		return err
	}
	page.Shared = v.View().Holding(c.Location(), page.Private.Slug())
	if page.Shared == nil || p.Force && page.Shared.Number == *p.ExpectedRevision { // the conflict is of another kind
		return conflict
	}
	before, after := revisionWithBody(page.Shared), revisionWithBody(page.Private)
	after.Content = registry.Promotion{KeepFiles: true}.ContentOver(&after.Content, &before.Content)
	page.OnlyTheirs = after.Files[len(page.Private.Files):]
	diff, err := v.Compare(v.r.Context(), before, after)
	if err != nil {
		return err
	}
	v.Audit().Delivered(page.Shared.Skill)
	page.Diff = fileDiffLines(diff)
	return v.render(http.StatusConflict, "promote", "Replace "+page.Shared.Name, page)
}

// revisionWithBody returns a skill's revision with its body.
func revisionWithBody(e *catalog.Entry) skill.Revision {
	r := e.Revision
	r.Content = *e.Content()
	return r
}
