package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type proposalsPage struct {
	*registry.ProposalPage
	All, IsAdmin bool
	Collection   string
}

func (v *visit) proposals() (err error) {
	page := proposalsPage{All: v.form.Has("all"), IsAdmin: v.IsAdmin(), Collection: v.form.Get("collection")}
	filter := registry.ProposalFilter{Collection: page.Collection}
	if !page.All {
		filter.States = skill.PendingStates
	}
	if page.ProposalPage, err = v.Proposals(v.r.Context(), filter, 50, v.form.Get("after")); err != nil {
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
	*registry.Examined
	Lines                  []diffLine
	MayDecide, Mine, IsCut bool
}

// MayApprove is false for a proposal that the page does not show whole.
func (p shownProposal) MayApprove() bool { return p.MayDecide && p.Conflict == "" && !p.IsCut }

func (v *visit) showProposal() error { return v.renderProposal(nil) }

func (v *visit) renderProposal(refusal error) error {
	status, page := http.StatusOK, proposalPage{ID: v.r.PathValue("id"), Whole: v.form.Has("whole") && !skill.IsBatchID(v.r.PathValue("id"))}
	if refusal != nil {
		v.gate.LogCause(v.r, refusal)
		status, page.Error, page.Comment = gate.Status(v.w.Header(), refusal), explain(refusal), v.form.Get("comment")
	}
	all, err := v.readProposals(&page)
	if err != nil {
		return err
	}
	for _, p := range all {
		examined, err := v.Examine(v.r.Context(), &p)
		if err != nil {
			return err
		}
		shown := shownProposal{Examined: examined, MayDecide: v.MayDecide(&p), Mine: p.Author == v.User}
		if shown.Lines, err = v.proposedLines(examined.Diff, page.Whole); err != nil {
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

func (v *visit) proposedLines(diff string, whole bool) ([]diffLine, error) {
	if !whole {
		return fileDiffLines(diff), nil
	}
	const lineBytes = 200
	if err := v.Meter.Reserve(lineBytes * int64(min(strings.Count(diff, "\n"), mostAskedLines))); err != nil {
		return nil, err
	}
	return firstDiffLines(diff, mostAskedLines), nil
}

func (v *visit) readProposals(page *proposalPage) ([]skill.Proposal, error) {
	const mostOfBatch = 25
	if !skill.IsBatchID(page.ID) {
		p, err := v.Proposal(v.r.Context(), page.ID)
		if err != nil {
			return nil, err
		}
		return []skill.Proposal{*p}, nil
	}
	batch, err := v.Proposals(v.r.Context(), registry.ProposalFilter{Batch: page.ID, States: skill.PendingStates}, mostOfBatch, "")
	if err != nil {
		return nil, err
	}
	page.Total = batch.TotalCount
	return batch.Nodes, nil
}

func (v *visit) answerProposal() (err error) {
	ctx, id, comment := v.r.Context(), v.r.PathValue("id"), withNewlines(v.form.Get("comment"))
	switch action := v.form.Get("action"); action {
	case "approve":
		var approvals []registry.Approval
		for _, shown := range v.form["shown"] {
			id, digest, _ := strings.Cut(shown, " ")
			approvals = append(approvals, registry.Approval{ID: id, Digest: digest})
		}
		_, err = v.Approve(ctx, approvals, comment)
	case "reject":
		_, err = v.RejectProposal(ctx, id, comment)
	case "withdraw":
		_, err = v.WithdrawProposal(ctx, id)
	default:
		_, err = v.CommentOnProposal(ctx, id, comment, action == "request-changes")
	}
	if err != nil {
		return v.renderProposal(err)
	}
	if v.form.Has("whole") {
		return v.done(proposalPath(id) + "?whole=1")
	}
	return v.done(proposalPath(id))
}

func proposalPath(id string) string { return "/proposals/" + url.PathEscape(id) }

func (v *visit) showProposed(p *skill.Proposal, err error) error {
	if err != nil {
		return err
	}
	return v.done(proposalPath(p.ID))
}

// propose offers to retire a skill, or offers its words of some revision to a collection.
func (v *visit) propose() error {
	ctx, id := v.r.Context(), v.r.PathValue("ref")
	switch e := v.View().Newest(id); {
	case e != nil && v.ownProposal(e) != nil:
		return skill.Errorf(skill.Conflict, "this would replace your open proposal for %q; withdraw that first", e.Name)
	case v.form.Has("retire"):
		return v.showProposed(v.ProposeRetirement(ctx, id, "", ""))
	case v.form.Has("revision"):
		if e != nil && v.form.Has("newest") && e.Number != v.number("newest") {
			return skill.Errorf(skill.Conflict, "%s has saved revision %d meanwhile; reload the page to see it", e.Author, e.Number)
		}
		return v.showProposed(v.ProposeCopy(ctx, id, new(v.number("revision")), "", ""))
	}
	return v.showProposed(v.ProposeCopy(ctx, id, nil, v.form.Get("collection"), ""))
}

// checkNotProposed refuses a new skill that would replace the user's open proposal for one of the same name.
func (v *visit) checkNotProposed(c *skill.Collection, slug string) error {
	filter := registry.ProposalFilter{States: skill.PendingStates, Author: v.User, Collection: c.Name()}
	own, err := v.Proposals(v.r.Context(), filter, registry.MaxApprovals, "")
	if err == nil && slices.ContainsFunc(own.Nodes, func(p skill.Proposal) bool { return p.Kind == skill.NewSkill && skill.Slug(p.Name) == slug }) {
		return skill.Errorf(skill.Conflict, "you have already proposed a skill named %q there; choose another name, or update that proposal", slug)
	}
	return err
}

// mustPropose reports whether the caller can change what is at a location only by a proposal.
func (v *visit) mustPropose(l skill.Location) bool {
	return l.Owner == "" && !v.MayWrite(l) && v.MayPropose(l)
}

// proposable returns the collections in which that is so.
func (v *visit) proposable() []*skill.Collection {
	return slices.DeleteFunc(v.View().Collections(), func(c *skill.Collection) bool { return !v.mustPropose(c.Location()) })
}
