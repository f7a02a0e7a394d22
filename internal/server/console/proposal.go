package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/review"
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
	// Unseen says that the reader had another version before them, and has not asked for this one.
	Unseen bool
}

type shownProposal struct {
	*proposal.Examined
	Lines                  []diffLine
	Findings               []citedFinding
	MayDecide, Mine, IsCut bool
}

// A citedFinding has a link to its line in the diff, or else to its file.
type citedFinding struct {
	review.Finding
	Link string
}

// Stamp is a digest of what a decision on the proposal would be about.
func (p shownProposal) Stamp() string { return stampOf(p.Proposal, p.Digest) }

func stampOf(p *skill.Proposal, digest string) string {
	return skill.HashOf(p.ID, digest, strconv.Itoa(p.Version)).String()[:12]
}

// cite gives each finding its link, and the lines that they lead to their anchors.
func (p *shownProposal) cite() {
	for _, finding := range p.Review.Findings {
		cited := citedFinding{Finding: finding}
		at := slices.IndexFunc(p.Lines, func(l diffLine) bool {
			return finding.Line > 0 && l.New == finding.Line && l.File == finding.File
		})
		if at >= 0 {
			p.Lines[at].Anchor = fmt.Sprint(p.ID, "-", at)
			cited.Link = "#" + p.Lines[at].Anchor
		} else if finding.Kind == review.Binary || finding.Kind == review.Script {
			cited.Link = (&url.URL{Path: skillPath(p.ID) + "/files/" + finding.File}).String()
		}
		p.Findings = append(p.Findings, cited)
	}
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
	}
	if v.r.Method == http.MethodPost {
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
		shown.cite()
		if v.form.Has("seen") && !slices.Contains(v.form["seen"], shown.Stamp()) && p.Pending() {
			page.Unseen = true
		}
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

// queueAsSeen returns a queue that acts only on the version of a proposal that the form's page showed.
func queueAsSeen(v *visit, id string) (_ proposal.Queue, version *int, _ error) {
	queue := v.Proposals()
	if !v.form.Has("seen") {
		return queue, nil, nil
	}
	p, err := queue.Get(v.r.Context(), id)
	if err != nil {
		return queue, nil, err
	}
	digest, err := queue.Digest(v.r.Context(), p)
	if err == nil && p.Pending() && !slices.Contains(v.form["seen"], stampOf(p, digest)) {
		err = skill.Errorf(skill.Conflict, "the proposal has changed since you saw it")
	}
	return queue.AtVersion(p.Version), &p.Version, err
}

// decideProposal does any action but an approval, which names its own digests, and a plain comment.
func decideProposal(v *visit, id, action, comment string) error {
	ctx := v.r.Context()
	queue, version, err := queueAsSeen(v, id)
	if err != nil {
		return err
	}
	switch action {
	case "reject":
		_, err = queue.Reject(ctx, id, comment)
	case "refresh":
		_, err = v.Submit(ctx, registry.Change{ID: id, Action: skill.Updated, Review: access.Always, Expected: version})
	case "withdraw":
		_, err = queue.Withdraw(ctx, id)
	default:
		_, err = queue.Comment(ctx, id, comment, true)
	}
	return err
}

func answerProposal(v *visit) (err error) {
	id := v.r.PathValue("id")
	comment := withNewlines(v.form.Get("comment"))
	action := v.form.Get("action")
	switch action {
	case "show":
		v.form.Del("seen")
		return renderProposal(v, nil)
	case "approve":
		var approvals []proposal.Approval
		for _, shown := range v.form["shown"] {
			id, digest, _ := strings.Cut(shown, " ")
			approvals = append(approvals, proposal.Approval{ID: id, Digest: digest})
		}
		_, err = v.Proposals().Approve(v.r.Context(), approvals, comment)
	case "reject", "refresh", "withdraw", "request-changes":
		err = decideProposal(v, id, action, comment)
	default:
		_, err = v.Proposals().Comment(v.r.Context(), id, comment, false)
	}
	if err != nil {
		return renderProposal(v, err)
	}
	query := url.Values{"whole": v.form["whole"]}
	if action != "refresh" { // which asks for a new version
		query["seen"] = v.form["seen"]
	}
	return v.done(strings.TrimSuffix(proposalPath(id)+"?"+query.Encode(), "?"))
}

func proposalPath(id string) string { return "/proposals/" + url.PathEscape(id) }

// mayEditProposal reports whether e is the content of a pending proposal of the caller's.
func (v *visit) mayEditProposal(e *catalog.Entry) bool {
	if !skill.IsProposalID(e.ID) {
		return false
	}
	p, err := v.Proposals().Get(v.r.Context(), e.ID)
	return err == nil && p.Pending() && p.Author == v.User
}

// proposable returns the collections that the caller can change only by a proposal.
func (v *visit) proposable() []*skill.Collection {
	return slices.DeleteFunc(v.View().Collections().All(), func(c *skill.Collection) bool {
		return !v.mustPropose(c.Location())
	})
}
