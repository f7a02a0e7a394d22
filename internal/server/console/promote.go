package console

import (
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A replacement is a shared skill that a private one of its name would replace.
type replacement struct {
	*catalog.Entry
	Diff []diffLine
	// OnlyTheirs are its files that the private one lacks.
	OnlyTheirs []skill.File
}

// promoteSkill shares a private skill, by a proposal if need be.
func promoteSkill(v *visit) error {
	page, err := newConfirmPage(v, "promote", access.Never)
	if err != nil {
		return err
	}
	if page.Owner == "" {
		return skill.Errorf(skill.Invalid, "%q is shared already", page.QualifiedName())
	}
	route, err := page.leadTo(v, access.IfNeeded)
	if err != nil {
		return err
	}
	page.Proposes = route == access.Propose
	if err := findReplaced(v, page); err != nil {
		return err
	}
	if !page.isConfirmed(v) {
		return page.ask(v)
	}
	if page.Proposes {
		proposal, err := v.ProposeCopy(v.r.Context(), page.ID, nil, page.To.Name(), v.form.Get("note"))
		return v.showResult(&registry.Result{Proposal: proposal}, err)
	}
	promotion := registry.Promotion{Collection: page.To.Name(), KeepFiles: v.form.Has("keep-files")}
	if page.Replaces != nil && v.form.Has("force") {
		promotion.Force, promotion.ExpectedRevision = true, &page.Replaces.Number
	}
	return v.showResult(v.Promote(v.r.Context(), page.ID, promotion))
}

func findReplaced(v *visit, page *confirmPage) error {
	shared := v.View().Holding(page.To.Location(), page.Slug())
	if shared == nil || shared.ContentID == page.ContentID {
		return nil
	}
	before, after := revisionWithBody(shared), revisionWithBody(page.Entry)
	after.Content = registry.Promotion{KeepFiles: !page.Proposes}.ContentOver(&after.Content, &before.Content)
	page.Replaces = &replacement{Entry: shared, OnlyTheirs: after.Files[len(page.Files):]}
	diff, err := v.Compare(v.r.Context(), before, after)
	if err != nil {
		return err
	}
	v.Audit().Delivered(shared.Skill)
	page.Replaces.Diff = fileDiffLines(diff)
	return nil
}

// revisionWithBody returns a skill's revision with its body.
func revisionWithBody(e *catalog.Entry) skill.Revision {
	r := e.Revision
	r.Content = *e.Content()
	return r
}
