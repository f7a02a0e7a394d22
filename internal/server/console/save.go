package console

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func saveNew(v *visit) error {
	page, _ := submittedForm(v) // a new skill has no conflicts
	if v.form.Has("preview") {
		return showForm(v, page, nil)
	}
	target := registry.Target{Collection: page.Layer}
	if page.Layer == skill.PrivateName {
		target = registry.Target{Private: true}
	}
	return saveChange(v, page, registry.Change{
		Action: skill.Created, Target: target, Edit: registry.Edit{Markdown: &page.Markdown},
	})
}

// saveChange submits the editor's change, and shows the text again if that is refused.
func saveChange(v *visit, page editPage, change registry.Change) error {
	change.Review = access.IfNeeded
	change.KeepProposal = true
	change.Note = page.Note
	result, err := v.Submit(v.r.Context(), change)
	switch {
	case errors.Is(err, registry.ErrArchivedMeanwhile):
		page.Current = cmp.Or(v.View().Newest(change.ID), page.Current)
		page.Archived = true
		page.Successor = successorOf(v, page.Current, page.Revision)
		return showForm(v, page, err)
	case err != nil:
		page.showUnmerged(skill.AsError(err).Unmerged)
		return showForm(v, page, err)
	case result.Proposal != nil:
		return v.done(proposalPath(result.Proposal.ID))
	}
	return v.done(savedPath(result.Skill.ID, page, result.Merged))
}

// showUnmerged puts the conflicts, if there are any, on the page, and all of the others' other changes in the text.
func (p *editPage) showUnmerged(u *skill.Unmerged) {
	if u == nil {
		return
	}
	p.Unmerged = u
	if p.File == "" {
		p.Markdown = u.Markdown
	} else if text, merged := u.Files[p.File]; merged {
		p.Markdown = withNewlines(text)
	}
	p.showConflicts(u.Conflicts)
}

// savedPath leads to what was saved, and has its page say what else the save did.
func savedPath(id string, page editPage, merged bool) string {
	link := url.URL{Path: skillPath(id)}
	query := url.Values{}
	if merged {
		query.Add("notice", "merged")
	}
	if len(skillmd.Credentials(page.Markdown)) > 0 {
		query.Add("notice", "credential")
	}
	if page.File != "" {
		link.Path += "/files/" + page.File
	} else if document, err := skillmd.Parse([]byte(page.Markdown), "any"); err == nil && document.HasComments() {
		query.Add("notice", "comments")
	}
	link.RawQuery = query.Encode()
	return link.String()
}

func saveEdit(v *visit) error {
	page, err := submittedForm(v)
	if err != nil && !v.form.Has("preview") {
		return err
	}
	if v.form.Has("successor") { // the text goes to the skill that the edited one became at this revision
		page.Revision = v.number("successor")
	}
	page.Current, err = v.orToRepair(v.FetchByID(v.r.Context(), v.r.PathValue("ref"), nil))
	if skill.Is(err, skill.NotFound) && !v.form.Has("preview") {
		return carryOver(v, page, err)
	} else if err != nil {
		return err
	}
	if v.form.Has("preview") {
		return showForm(v, page, nil)
	}
	change := registry.Change{ID: page.Current.ID, Action: skill.Updated, Unarchive: v.form.Has("unarchive")}
	if change.Edit, err = editOf(v, page); err != nil {
		return showForm(v, page, err)
	}
	var base, version int
	// The user has settled the conflicts with these.
	if _, err := fmt.Sscan(v.form.Get("over"), &base, &version); err == nil {
		change.Base = &base
		page.Revision = cmp.Or(version, base)
	}
	if skill.IsProposalID(change.ID) {
		change.Expected = &page.Revision
	} else {
		change.Base = &page.Revision
	}
	page.Unarchive = change.Unarchive
	return saveChange(v, page, change)
}

// editOf keeps a file's line endings, which a browser does not.
func editOf(v *visit, page editPage) (registry.Edit, error) {
	if page.File == "" {
		return registry.Edit{Markdown: &page.Markdown}, nil
	}
	old, err := v.File(v.r.Context(), page.Current, page.File)
	if err != nil {
		return registry.Edit{}, err
	}
	text := page.Markdown
	if bytes.Contains(old.Data, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return registry.Edit{Files: []registry.FileEdit{{Path: old.Path, Data: []byte(text)}}}, nil
}

// carryOver offers another place for a text whose own is gone:
// the skill that its proposal became, or else a new private one.
func carryOver(v *visit, page editPage, gone error) error {
	if p, err := v.Proposals().Get(v.r.Context(), v.r.PathValue("ref")); err == nil && p.State == skill.Approved {
		page.Current = v.View().Newest(p.SkillID)
		if page.Current != nil {
			page.Revision = p.Base + 1 // the one that the approval made
			return showForm(v, page,
				skill.Errorf(skill.Conflict,
					"%s approved your proposal meanwhile; save again to offer this as a further change", p.DecidedBy))
		}
	}
	if page.File != "" {
		return gone
	}
	page.Layer = skill.PrivateName
	return showForm(v, page,
		skill.Errorf(skill.NotFound,
			"what you were editing is gone; save again to keep your text as a new skill, which will have none of its files"))
}

// successorOf returns the shared skill that a private one was promoted to,
// at the revision that has the content of the one that was edited.
func successorOf(v *visit, private *catalog.Entry, edited int) *skill.Skill {
	base, err := v.FetchByID(v.r.Context(), private.ID, &edited)
	if err != nil || private.Action != skill.Promoted {
		return nil
	}
	for _, c := range v.View().Collections().All() {
		shared := v.View().Holding(c.Location(), private.Slug())
		if shared == nil {
			continue
		}
		const recent = 10
		history, err := v.History(v.r.Context(), shared.ID, recent, 0)
		if err != nil {
			return nil
		}
		at := slices.IndexFunc(history.Revisions, func(r skill.Revision) bool {
			return r.Action == skill.Promoted && bytes.Equal(skillmd.Format(&r.Content), skillmd.Format(base.Content()))
		})
		if at >= 0 {
			return &skill.Skill{ID: shared.ID, Revision: history.Revisions[at]}
		}
	}
	return nil
}
