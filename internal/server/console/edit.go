package console

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/merge"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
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
	// File is the bundled file that the text is of; empty for SKILL.md.
	File string
	// Notice says where the text came from, if not from the skill as it is.
	Notice string
	// Layer is "private" or a collection's name, among Collections.
	Layer       string
	Collections []*skill.Collection
	// Proposable are the other collections that a new skill may be offered to. Proposing says that a change is offered.
	Proposable []*skill.Collection
	Proposing  bool
	Note       string

	Error string
	// Unmerged is set if someone else saved first, and changed the same lines.
	Unmerged *skill.Unmerged
	// Conflicts are those of a save, or of undoing a change.
	Conflicts []conflict
	// Archived says that the skill was archived meanwhile. If it was promoted, Successor is the shared skill.
	Archived  bool
	Successor *skill.Skill
	// Unarchive says that the user has asked to bring it back.
	Unarchive bool

	Preview  *skillPage
	Findings []skillmd.Finding
	// Dependents refer to the skill by a name that the text would take away.
	Dependents []*catalog.Entry
}

func showNew(v *visit) error {
	return showForm(v, editPage{Markdown: blankSkill, Layer: v.form.Get("layer")}, nil)
}

func showEditor(v *visit) error {
	e, err := v.orToRepair(v.fetch())
	if err != nil {
		return err
	}
	if v.View().Collections().At(e.Location).ClosedTo(v.User) && e.Sourced().Link() != "" {
		_, refusal := v.RouteOf(e.Skill, skill.Updated, access.IfNeeded)
		return v.render(http.StatusForbidden, "error", "Edit "+e.Name,
			errorPage{Message: explain(refusal), SourceLink: e.Sourced().Link()})
	}
	page := editPage{Current: e, Revision: e.Number, File: v.form.Get("file")}
	if v.View().Recalls().Covering(e.ID, e.ContentID) != nil {
		page.Notice = "This text was recalled. Any change that you save counts as a fix, and is delivered again."
	}
	if open := ownProposal(v, e); open != nil {
		page.Current = open
		page.Revision = open.Number
		page.Notice = "You have an open proposal for this skill. This is its text, and saving updates it."
	}
	if page.Markdown, err = textOf(v, page.Current, page.File); err != nil {
		return err
	}
	if v.form.Has("undo") {
		if err := undoRevision(v, &page, e.ID, v.number("undo")); err != nil {
			return err
		}
	}
	return showForm(v, page, nil)
}

// ownProposal returns the content of the caller's open proposal to change a skill,
// which another would replace; nil if there is none.
func ownProposal(v *visit, e *catalog.Entry) *catalog.Entry {
	const maxOwnProposals = 10 // those of its examples and its rules are among them
	if skill.IsProposalID(e.ID) || !v.mustPropose(e.Location) {
		return nil
	}
	own, err := v.Proposals().List(v.r.Context(),
		proposal.Filter{States: skill.PendingStates, Author: v.User, SkillID: e.ID}, maxOwnProposals, "")
	if err != nil {
		return nil
	}
	for _, p := range own.Nodes {
		if p.ContentID != "" && p.Rule == "" {
			proposed, _ := v.Proposals().ProposedSkill(v.r.Context(), &p)
			return proposed
		}
	}
	return nil
}

// textOf returns a skill's SKILL.md, or one of its files, as a browser would send it back.
func textOf(v *visit, e *catalog.Entry, path string) (string, error) {
	if path == "" {
		v.Audit().Delivered(e.Skill)
		return withNewlines(string(skillmd.Format(e.Content()))), nil
	}
	file, err := v.File(v.r.Context(), e, path)
	if err != nil {
		return "", err
	} else if file.Size > skill.MaxDocumentBytes || !skill.IsText(string(file.Data)) {
		return "", skill.Errorf(skill.Invalid,
			"only a text file of up to 1 MiB can be edited here; to change %q, replace it on the Files page", path)
	}
	returns := bytes.Count(file.Data, []byte("\r"))
	pairs := bytes.Count(file.Data, []byte("\r\n"))
	if returns > 0 && (pairs != returns || pairs != bytes.Count(file.Data, []byte("\n"))) {
		return "", skill.Errorf(skill.Invalid,
			"%q mixes line endings, which a browser would not keep; replace it on the Files page", path)
	}
	return withNewlines(string(file.Data)), nil
}

func textAt(v *visit, id string, revision int, path string) (string, error) {
	e, err := v.FetchByID(v.r.Context(), id, &revision)
	if err != nil {
		return "", err
	}
	return textOf(v, e, path)
}

func withNewlines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// undoRevision takes what one revision changed out of the text.
func undoRevision(v *visit, page *editPage, id string, revision int) error {
	after, err := textAt(v, id, revision, page.File)
	if err != nil {
		return err
	}
	before, err := textAt(v, id, revision-1, page.File)
	if err != nil {
		return err
	}
	undone, conflicts := merge.Text(after, page.Markdown, before)
	page.Markdown = undone
	page.showConflicts(conflicts)
	page.Notice = fmt.Sprintf("This is the text without what revision %d changed. "+
		"Nothing is undone until you save, and files that it added or removed stay as they are.", revision)
	if len(conflicts) > 0 {
		page.Notice = fmt.Sprintf("Some of what revision %d changed was changed again later. "+
			"Choose what to keep in each such place, and then save.", revision)
	}
	return nil
}

// submittedForm reads the form. If a choice cannot be made, the page has the text as it was sent.
func submittedForm(v *visit) (page editPage, err error) {
	page = editPage{
		File: v.form.Get("file"), Revision: v.number("revision"), Layer: v.form.Get("layer"), Note: v.form.Get("note"),
	}
	page.Markdown, err = applyChoices(v, withNewlines(v.form.Get("markdown")))
	return page, err
}

// showForm shows the user's text with its preview, and why it was not saved if it was not.
func showForm(v *visit, page editPage, refusal error) error {
	status := http.StatusOK
	title := "New skill"
	draft := skill.Skill{Location: skill.Location{Owner: v.User}}
	if page.Current != nil {
		title, draft = "Edit "+page.Current.Name, *page.Current.Skill
	}
	route, err := v.RouteOf(&draft, skill.Updated, access.IfNeeded)
	if err != nil {
		return err
	}
	page.Proposing = skill.IsProposalID(draft.ID) || route == access.Propose
	if refusal != nil {
		v.gate.LogCause(v.r, refusal)
		status = gate.Status(v.w.Header(), refusal)
		page.Error = explain(refusal)
	}
	page.Collections = v.writable()
	page.Proposable = v.proposable()
	if page.File == "" {
		addPreview(v, &page, draft)
	}
	return v.render(status, "edit", title, page)
}

func addPreview(v *visit, page *editPage, draft skill.Skill) {
	document, err := skillmd.Parse([]byte(page.Markdown), draft.Name)
	if err != nil {
		page.Findings = []skillmd.Finding{{Message: skill.AsError(err).Message, Severe: true}}
		return
	}
	document.KeepFiles(&draft.Content)
	draft.Content = document.Content
	draft.Number = 0
	draft.Rules = v.View().Definitions().RulesNamedBy(draft.Body)
	if page.Current != nil && page.Current.Slug() != draft.Slug() {
		page.Dependents = v.View().Graph().ReferencedBy(page.Current)
	}
	page.Preview = newSkillPage(v, v.View().Resolve(&draft))
	page.Findings = document.Lint(draft.Files)
	if document.HasComments() {
		page.Findings = append(page.Findings, skillmd.Finding{Message: skillmd.CommentsDropped})
	}
}
