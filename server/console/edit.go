package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/server/gate"
)

const blankSkill = `---
name: my-skill
description: What the skill does, and when an agent should use it.
---

1. The first step.
`

type editPage struct {
	// Current is nil for a new skill. Revision is the one that the text is to replace.
	Current  *catalog.Entry
	Revision int
	Markdown string
	// Layer is "private" or a collection's name, among Collections.
	Layer       string
	Collections []*skill.Collection
	// Proposable are the other collections that a new skill may be offered to. Proposing says that a change is offered.
	Proposable []*skill.Collection
	Proposing  bool
	Note       string

	Error string
	// Overtaken says that someone else saved first; Theirs is what they changed.
	Overtaken bool
	Theirs    []diffLine

	Preview  *skillPage
	Findings []skillmd.Finding
	// Dependents refer to the skill by a name that the text would take away.
	Dependents []*catalog.Entry
}

func (v *visit) showNew() error {
	return v.showForm(editPage{Markdown: blankSkill, Layer: v.form.Get("layer")}, nil)
}

func (v *visit) showEditor() error {
	e, err := v.Fetch(v.r.Context(), v.r.PathValue("ref"), nil)
	if err != nil {
		return err
	}
	return v.showForm(editPage{Current: e, Revision: e.Number, Markdown: string(skillmd.Format(e.Content()))}, nil)
}

// submitted reads the form. A browser sends every line ending as CRLF.
func (v *visit) submitted() editPage {
	return editPage{Markdown: strings.ReplaceAll(v.form.Get("markdown"), "\r\n", "\n"), Revision: v.number("revision"), Layer: v.form.Get("layer"), Note: v.form.Get("note")}
}

func (v *visit) saveNew() error {
	page := v.submitted()
	if v.form.Has("preview") {
		return v.showForm(page, nil)
	}
	document, err := skillmd.Parse([]byte(page.Markdown), "")
	if err != nil {
		return v.showForm(page, err)
	}
	target := registry.Target{Collection: page.Layer}
	if page.Layer == skill.PrivateName {
		target = registry.Target{Private: true}
	}
	if c, err := v.View().Collection(cmp.Or(page.Layer, skill.CommonsName)); err == nil && !target.Private && v.mustPropose(c.Location()) {
		p, err := v.ProposeNew(v.r.Context(), page.Layer, document.Content, page.Note)
		if err != nil {
			return v.showForm(page, err)
		}
		return v.done(proposalPath(p.ID))
	}
	saved, err := v.CreateSkill(v.r.Context(), target, document.Content)
	if err != nil {
		return v.showForm(page, err)
	}
	return v.done(skillPath(saved.Skill.ID))
}

func (v *visit) saveEdit() (err error) {
	page := v.submitted()
	if page.Current, err = v.FetchByID(v.r.Context(), v.r.PathValue("ref"), nil); err != nil {
		return err
	}
	if v.form.Has("preview") {
		return v.showForm(page, nil)
	}
	next, err := v.applyEdit(page)
	if err == nil {
		return v.done(next)
	}
	if skill.Is(err, skill.Conflict) {
		v.compare(&page)
	}
	return v.showForm(page, err)
}

// applyEdit saves the text, proposes it, or updates a proposal with it. It returns the page to show next.
func (v *visit) applyEdit(page editPage) (next string, err error) {
	ctx, id := v.r.Context(), page.Current.ID
	switch {
	case skill.IsProposalID(id):
		_, err = v.UpdateProposal(ctx, id, &page.Markdown, &page.Note)
		return proposalPath(id), err
	case v.mustPropose(page.Current.Location):
		p, err := v.ProposeEdit(ctx, id, &page.Revision, page.Markdown, page.Note)
		if err != nil {
			return "", err
		}
		return proposalPath(p.ID), nil
	}
	_, err = v.EditSkill(ctx, id, &page.Revision, page.Markdown)
	return skillPath(id), err
}

// compare adds what others have saved since the user began. Having seen it, the user may save over it.
func (v *visit) compare(page *editPage) {
	history, err := v.History(v.r.Context(), page.Current.ID, 0, 0)
	if err != nil || history.Number == page.Revision {
		return
	}
	if diff, err := v.Diff(v.r.Context(), history.ID, &page.Revision, &history.Number); err == nil {
		page.Current, page.Revision, page.Overtaken, page.Theirs = v.View().Resolve(history.Skill), history.Number, true, diffLines(diff)
	}
}

// showForm shows the user's text with its preview, and why it was not saved if it was not.
func (v *visit) showForm(page editPage, refusal error) error {
	status, title, draft := http.StatusOK, "New skill", skill.Skill{Location: skill.Location{Owner: v.User}}
	if page.Current != nil {
		title, draft = "Edit "+page.Current.Name, *page.Current.Skill
	}
	page.Proposing = skill.IsProposalID(draft.ID) || v.mustPropose(draft.Location)
	if err := v.RequireWriter(draft.Location); err != nil && !page.Proposing {
		return err
	}
	if refusal != nil {
		v.gate.LogCause(v.r, refusal)
		status, page.Error = gate.Status(v.w.Header(), refusal), explain(refusal)
	}
	page.Collections, page.Proposable = v.writable(), v.proposable()
	if document, err := skillmd.Parse([]byte(page.Markdown), draft.Name); err != nil {
		page.Findings = []skillmd.Finding{{Message: skill.AsError(err).Message, Severe: true}}
	} else {
		document.KeepFiles(&draft.Content)
		draft.Content, draft.Number = document.Content, 0
		draft.Rules = v.View().RulesNamedBy(draft.Body)
		if page.Current != nil && page.Current.Slug() != draft.Slug() {
			page.Dependents = v.View().ReferencedBy(page.Current)
		}
		page.Preview, page.Findings = v.skillPage(v.View().Resolve(&draft)), document.Lint(draft.Files)
	}
	return v.render(status, "edit", title, page)
}
