package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type proposalsPage struct {
	*proposal.Page
	All, IsAdmin bool
	Collection   string
}

func listProposals(v *visit) (err error) {
	page := proposalsPage{All: v.form.Has("all"), IsAdmin: v.IsAdmin(), Collection: v.form.Get("collection")}
	filter := proposal.Filter{Collection: page.Collection}
	if !page.All {
		filter.States = skill.PendingStates
	}
	if page.Page, err = v.Proposals().List(v.r.Context(), filter, 50, v.form.Get("after")); err != nil {
		return err
	}
	return v.render(http.StatusOK, "proposals", "Proposals", page)
}

// A proposalPage shows one proposal, or the open ones of a batch.
type proposalPage struct {
	ID    string
	Shown []shownProposal
	// Total counts a batch's open proposals; it is 0 on the page of one.
	Total int
	// Approvable counts those shown that an approval would cover.
	Approvable int
	// Whole says that the reader has asked for all of a long diff.
	Whole bool
	// Error says why Comment was not sent.
	Error, Comment string
}

type shownProposal struct {
	*proposal.Examined
	Lines                  []diffLine
	MayDecide, Mine, IsCut bool
}

// MayApprove is false for a proposal that the page does not show whole.
func (p shownProposal) MayApprove() bool { return p.MayDecide && p.Conflict == "" && !p.IsCut }

// MayRefresh reports whether the proposal is behind its skill, and the caller may bring it up to date.
func (p shownProposal) MayRefresh() bool {
	return p.Conflict != "" && p.Refreshable() && (p.Mine || p.MayDecide)
}

func showProposal(v *visit) error { return renderProposal(v, nil) }

func renderProposal(v *visit, refusal error) error {
	status := http.StatusOK
	page := proposalPage{ID: v.r.PathValue("id"), Whole: v.form.Has("whole") && !skill.IsBatchID(v.r.PathValue("id"))}
	if refusal != nil {
		v.gate.LogCause(v.r, refusal)
		status = gate.Status(v.w.Header(), refusal)
		page.Error = explain(refusal)
		page.Comment = v.form.Get("comment")
	}
	all, err := readProposals(v, &page)
	if err != nil {
		return err
	}
	for _, p := range all {
		examined, err := v.Proposals().Examine(v.r.Context(), &p)
		if err != nil {
			return err
		}
		shown := shownProposal{Examined: examined, MayDecide: v.Proposals().MayDecide(&p), Mine: p.Author == v.User}
		if shown.Lines, err = proposedLines(v, examined.Diff, page.Whole); err != nil {
			return err
		}
		shown.IsCut = slices.ContainsFunc(shown.Lines, func(l diffLine) bool { return l.Kind == "cut" })
		page.Shown = append(page.Shown, shown)
		if shown.MayApprove() {
			page.Approvable++
		}
	}
	return v.render(status, "proposal", "Proposal "+page.ID, page)
}

func proposedLines(v *visit, diff string, whole bool) ([]diffLine, error) {
	if !whole {
		return fileDiffLines(diff), nil
	}
	const lineBytes = 200
	if err := v.Meter.Reserve(lineBytes * int64(min(strings.Count(diff, "\n"), maxAskedLines))); err != nil {
		return nil, err
	}
	return firstDiffLines(diff, maxAskedLines), nil
}

func readProposals(v *visit, page *proposalPage) ([]skill.Proposal, error) {
	const maxBatchProposals = 25
	if !skill.IsBatchID(page.ID) {
		p, err := v.Proposals().Get(v.r.Context(), page.ID)
		if err != nil {
			return nil, err
		}
		return []skill.Proposal{*p}, nil
	}
	batch, err := v.Proposals().List(v.r.Context(), proposal.Filter{Batch: page.ID, States: skill.PendingStates},
		maxBatchProposals, "")
	if err != nil {
		return nil, err
	}
	page.Total = batch.TotalCount
	return batch.Nodes, nil
}

func answerProposal(v *visit) (err error) {
	ctx := v.r.Context()
	id := v.r.PathValue("id")
	comment := withNewlines(v.form.Get("comment"))
	switch action := v.form.Get("action"); action {
	case "approve":
		var approvals []proposal.Approval
		for _, shown := range v.form["shown"] {
			id, digest, _ := strings.Cut(shown, " ")
			approvals = append(approvals, proposal.Approval{ID: id, Digest: digest})
		}
		_, err = v.Proposals().Approve(ctx, approvals, comment)
	case "reject":
		_, err = v.Proposals().Reject(ctx, id, comment)
	case "refresh":
		_, err = v.Submit(ctx, registry.Change{ID: id, Action: skill.Updated, Review: access.Always})
	case "withdraw":
		_, err = v.Proposals().Withdraw(ctx, id)
	default:
		_, err = v.Proposals().Comment(ctx, id, comment, action == "request-changes")
	}
	if err != nil {
		return renderProposal(v, err)
	}
	if v.form.Has("whole") {
		return v.done(proposalPath(id) + "?whole=1")
	}
	return v.done(proposalPath(id))
}

func proposalPath(id string) string { return "/proposals/" + url.PathEscape(id) }

// proposeChange offers to retire a skill or to restore a revision, or offers a private skill to a collection.
func proposeChange(v *visit) error {
	change := registry.Change{Action: skill.Archived, Review: access.Always, KeepProposal: true}
	switch {
	case v.form.Has("retire"):
		return v.submit(change)
	case v.form.Has("revision"):
		change.Action = skill.Restored
		change.Revision = v.number("revision")
		if v.form.Has("newest") {
			change.Expected = new(v.number("newest"))
		}
		return v.submit(change)
	}
	p, err := v.ProposeCopy(v.r.Context(), v.r.PathValue("ref"), nil, v.form.Get("collection"), "")
	if err != nil {
		return err
	}
	return v.done(proposalPath(p.ID))
}

// proposable returns the collections that the caller can change only by a proposal.
func (v *visit) proposable() []*skill.Collection {
	return slices.DeleteFunc(v.View().Collections().All(), func(c *skill.Collection) bool {
		return !v.mustPropose(c.Location())
	})
}
