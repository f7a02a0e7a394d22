package console

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/review"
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
	// Overtaken says that someone else saved first, and changed the same lines; Theirs is what they changed.
	Overtaken bool
	Theirs    []diffLine
	// Rival is the user's own proposal, if it is that which has changed. Theirs is then what it has.
	Rival *catalog.Entry
	// Shelved says that the skill was archived meanwhile. If it was promoted, Successor is the shared skill.
	Shelved   bool
	Successor *skill.Skill

	Preview  *skillPage
	Findings []skillmd.Finding
	// Dependents refer to the skill by a name that the text would take away.
	Dependents []*catalog.Entry
}

func (v *visit) showNew() error {
	return v.showForm(editPage{Markdown: blankSkill, Layer: v.form.Get("layer")}, nil)
}

func (v *visit) showEditor() error {
	e, err := v.fetch()
	if err != nil {
		return err
	}
	page := editPage{Current: e, Revision: e.Number, File: v.form.Get("file")}
	if open := v.ownProposal(e); open != nil {
		page.Current, page.Revision = open, open.Number
		page.Notice = "You have an open proposal for this skill. This is its text, and saving updates it."
	}
	if page.Markdown, err = v.textOf(page.Current, page.File); err != nil {
		return err
	}
	if v.form.Has("undo") {
		if err := v.undo(&page, e.ID, v.number("undo")); err != nil {
			return err
		}
	}
	return v.showForm(page, nil)
}

// ownProposal returns the words of the caller's open proposal to change a skill, which another would replace; nil if there is none.
func (v *visit) ownProposal(e *catalog.Entry) *catalog.Entry {
	const most = 10 // those of its examples and its rules are among them
	if skill.IsProposalID(e.ID) || !v.mustPropose(e.Location) {
		return nil
	}
	own, err := v.Proposals(v.r.Context(), registry.ProposalFilter{States: skill.PendingStates, Author: v.User, SkillID: e.ID}, most, "")
	if err != nil {
		return nil
	}
	for _, p := range own.Nodes {
		if p.ContentID != "" && p.Rule == "" {
			proposed, _ := v.ProposedSkill(v.r.Context(), &p)
			return proposed
		}
	}
	return nil
}

// textOf returns a skill's SKILL.md, or one of its files, as a browser would send it back.
func (v *visit) textOf(e *catalog.Entry, path string) (string, error) {
	if path == "" {
		return withNewlines(string(skillmd.Format(e.Content()))), nil
	}
	file, err := v.File(v.r.Context(), e, path)
	if err != nil {
		return "", err
	} else if file.Size > skill.MaxDocumentBytes || !skill.IsText(string(file.Data)) {
		return "", skill.Errorf(skill.Invalid, "only a text file of up to 1 MiB can be edited here; change %q by an import", path)
	}
	returns, pairs := bytes.Count(file.Data, []byte("\r")), bytes.Count(file.Data, []byte("\r\n"))
	if returns > 0 && (pairs != returns || pairs != bytes.Count(file.Data, []byte("\n"))) {
		return "", skill.Errorf(skill.Invalid, "%q mixes line endings, which a browser would not keep; change it by an import", path)
	}
	return withNewlines(string(file.Data)), nil
}

func (v *visit) textAt(id string, revision int, path string) (string, error) {
	e, err := v.FetchByID(v.r.Context(), id, &revision)
	if err != nil {
		return "", err
	}
	return v.textOf(e, path)
}

func withNewlines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// undo takes what one revision changed out of the text.
func (v *visit) undo(page *editPage, id string, revision int) error {
	after, err := v.textAt(id, revision, page.File)
	if err != nil {
		return err
	}
	before, err := v.textAt(id, revision-1, page.File)
	if err != nil {
		return err
	}
	undone, clean := review.Merge(after, page.Markdown, before)
	page.Markdown = undone
	page.Notice = fmt.Sprintf("This is the text without what revision %d changed. Nothing is undone until you save, and files that it added or removed stay as they are.", revision)
	if !clean {
		page.Notice += " Some of its lines were changed again since, and those stay as they are now."
	}
	return nil
}

// submitted reads the form.
func (v *visit) submitted() editPage {
	return editPage{
		Markdown: withNewlines(v.form.Get("markdown")), File: v.form.Get("file"), Revision: v.number("revision"),
		Layer: v.form.Get("layer"), Note: v.form.Get("note"),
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
	if page.File == "" {
		v.preview(&page, draft)
	}
	return v.render(status, "edit", title, page)
}

func (v *visit) preview(page *editPage, draft skill.Skill) {
	document, err := skillmd.Parse([]byte(page.Markdown), draft.Name)
	if err != nil {
		page.Findings = []skillmd.Finding{{Message: skill.AsError(err).Message, Severe: true}}
		return
	}
	document.KeepFiles(&draft.Content)
	draft.Content, draft.Number = document.Content, 0
	draft.Rules = v.View().RulesNamedBy(draft.Body)
	if page.Current != nil && page.Current.Slug() != draft.Slug() {
		page.Dependents = v.View().ReferencedBy(page.Current)
	}
	page.Preview, page.Findings = v.skillPage(v.View().Resolve(&draft)), document.Lint(draft.Files)
	if document.HasComments() {
		page.Findings = append(page.Findings, skillmd.Finding{Message: skillmd.CommentsDropped})
	}
}
