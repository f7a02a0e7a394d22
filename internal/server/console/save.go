package console

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/review"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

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
		if err := v.checkNotProposed(c, document.Slug()); err != nil {
			return v.showForm(page, err)
		}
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
	return v.done(savedPath(saved.Skill.ID, page, false))
}

// savedPath leads to what was saved, and has its page say what else the save did.
func savedPath(id string, page editPage, merged bool) string {
	link, query := url.URL{Path: skillPath(id)}, url.Values{}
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

func (v *visit) saveEdit() (err error) {
	page := v.submitted()
	if v.form.Has("successor") { // the text goes to the skill that the edited one became at this revision
		page.Revision = v.number("successor")
	}
	if page.Current, err = v.FetchByID(v.r.Context(), v.r.PathValue("ref"), nil); skill.Is(err, skill.NotFound) && !v.form.Has("preview") {
		return v.carryOver(page, err)
	} else if err != nil {
		return err
	}
	if v.form.Has("preview") {
		return v.showForm(page, nil)
	}
	merged, err := v.catchUp(&page)
	if err != nil {
		return v.showForm(page, err)
	}
	next, err := v.applyEdit(page, merged)
	if err != nil {
		return v.showForm(page, err)
	}
	return v.done(next)
}

// carryOver offers another place for a text whose own is gone: the skill that its proposal became, or else a new private one.
func (v *visit) carryOver(page editPage, gone error) error {
	if p, err := v.Proposal(v.r.Context(), v.r.PathValue("ref")); err == nil && p.State == skill.Approved {
		if page.Current = v.View().Newest(p.SkillID); page.Current != nil {
			page.Revision = p.Base + 1 // the one that the approval made
			return v.showForm(page, skill.Errorf(skill.Conflict, "%s approved your proposal meanwhile; save again to offer this as a further change", p.DecidedBy))
		}
	}
	if page.File != "" {
		return gone
	}
	page.Layer = skill.PrivateName
	return v.showForm(page, skill.Errorf(skill.NotFound, "what you were editing is gone; save again to keep your text as a new skill, which will have none of its files"))
}

var errOvertaken = skill.Errorf(skill.Conflict, "the skill has changed since you began")

// catchUp brings into the text what others have saved since the user began, and reports whether there was any.
// Where both changed the same lines it fails, unless the user has seen that revision and chosen theirs over it.
func (v *visit) catchUp(page *editPage) (merged bool, err error) {
	current := page.Current
	if open := v.ownProposal(current); open != nil || skill.IsProposalID(current.ID) {
		return false, v.joinProposal(page, open)
	}
	if current.Number == page.Revision {
		return false, nil
	}
	if current.Archived() && !v.form.Has("unarchive") {
		page.Shelved, page.Successor = true, v.successorOf(current, page.Revision)
		return false, errOvertaken
	}
	base, err := v.baseText(page)
	if err != nil {
		return false, err
	}
	theirs, err := v.textOf(current, page.File)
	if err != nil {
		return false, err
	}
	text, clean := review.Merge(base, page.Markdown, theirs)
	if !clean && v.number("over") != current.Number {
		page.Overtaken, page.Theirs = true, diffLines(review.FileDiff("", base, theirs))
		return false, errOvertaken
	}
	merged = clean && text != page.Markdown
	if current.Archived() {
		if _, err := skillmd.Parse([]byte(text), current.Name); err != nil && page.File == "" {
			return false, err // before the old text is live again
		}
		saved, err := v.UnarchiveSkill(v.r.Context(), current.ID)
		if err != nil {
			return false, err
		}
		page.Current = saved.Skill
	}
	page.Markdown, page.Revision = text, page.Current.Number
	return merged, nil
}

// joinProposal is catchUp for a text that goes to the user's own proposal, which another tab may have changed.
// open is that proposal, if the user began from the skill. If they began from the proposal, that version of it is not kept, so nothing can be merged.
func (v *visit) joinProposal(page *editPage, open *catalog.Entry) error {
	proposal := cmp.Or(open, page.Current)
	if open == nil && proposal.Number == page.Revision {
		return nil
	}
	theirs, err := v.textOf(proposal, page.File)
	if err != nil {
		return err
	}
	base, text, clean := page.Markdown, page.Markdown, page.Markdown == theirs
	if open != nil {
		if base, err = v.baseText(page); err != nil {
			return err
		}
		text, clean = review.Merge(base, page.Markdown, theirs)
	}
	if !clean && v.number("over") != proposal.Number {
		page.Rival, page.Theirs = proposal, diffLines(review.FileDiff("", base, theirs))
		return errOvertaken
	}
	page.Current, page.Markdown, page.Revision = proposal, text, proposal.Number
	return nil
}

// baseText is the text that the user began with; empty if that has been purged.
func (v *visit) baseText(page *editPage) (string, error) {
	text, err := v.textAt(page.Current.ID, page.Revision, page.File)
	if skill.Is(err, skill.NotFound) {
		return "", nil
	}
	return text, err
}

// successorOf returns the shared skill that a private one was promoted to, at the revision that has the words of the one that was edited.
func (v *visit) successorOf(private *catalog.Entry, edited int) *skill.Skill {
	base, err := v.FetchByID(v.r.Context(), private.ID, &edited)
	if err != nil || private.Action != skill.Promoted {
		return nil
	}
	for _, c := range v.View().Collections() {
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

// applyEdit saves the text, proposes it, or updates a proposal with it. It returns the page to show next.
func (v *visit) applyEdit(page editPage, merged bool) (next string, err error) {
	ctx, id, proposing := v.r.Context(), page.Current.ID, v.mustPropose(page.Current.Location)
	var proposal *skill.Proposal
	switch {
	case page.File != "":
		proposal, err = v.applyToFile(page, proposing)
	case skill.IsProposalID(id):
		proposal, err = v.UpdateProposal(ctx, id, &page.Markdown, &page.Note)
	case proposing:
		proposal, err = v.ProposeEdit(ctx, id, &page.Revision, page.Markdown, page.Note)
	default:
		_, err = v.EditSkill(ctx, id, &page.Revision, page.Markdown)
	}
	if proposal != nil {
		return proposalPath(proposal.ID), err
	}
	return savedPath(id, page, merged), err
}

// applyToFile keeps the file's line endings, which a browser does not.
func (v *visit) applyToFile(page editPage, proposing bool) (*skill.Proposal, error) {
	ctx, id, text := v.r.Context(), page.Current.ID, page.Markdown
	old, err := v.File(ctx, page.Current, page.File)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(old.Data, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if skill.IsProposalID(id) {
		return v.UpdateProposedFile(ctx, id, old.Path, []byte(text), page.Note)
	} else if proposing {
		return v.ProposeFile(ctx, id, &page.Revision, old.Path, []byte(text), page.Note)
	}
	_, err = v.EditFile(ctx, id, &page.Revision, old.Path, []byte(text))
	return nil, err
}
