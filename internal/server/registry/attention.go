package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/proposal"
	"github.com/skillgraph/skillgraph/internal/server/report"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Attention is what waits for one person, among the skills that they look after.
type Attention struct {
	// ToReview are the open proposals that they may decide. Returned are their own that a reviewer has handed back.
	ToReview, Returned []skill.Proposal
	// MoreProposals says that there are too many pending proposals to look through.
	MoreProposals bool
	Reports       *report.Page
	Broken        []BrokenRequirement
	StalePins     []usage.StalePin
}

// BrokenRequirement is a skill's requirement of one that is missing or deprecated.
type BrokenRequirement struct {
	From *catalog.Entry
	catalog.Reference
}

// Attention gathers what needs the caller.
func (s *Session) Attention(ctx context.Context) (*Attention, error) {
	const proposals, reports, days = 200, 100, 30
	pending, err := s.Proposals().List(ctx, proposal.Filter{States: skill.PendingStates}, proposals, "")
	if err != nil {
		return nil, err
	}
	a := &Attention{MoreProposals: pending.PageInfo.HasNextPage, Broken: s.brokenRequirements()}
	for _, p := range pending.Nodes {
		switch {
		case p.State == skill.Open && s.Proposals().MayDecide(&p):
			a.ToReview = append(a.ToReview, p)
		case p.State == skill.ChangesRequested && p.Author == s.User:
			a.Returned = append(a.Returned, p)
		}
	}
	if a.Reports, err = s.Reports().Open(ctx, report.Filter{}, reports); err != nil {
		return nil, err
	}
	used, err := s.UsageReport(ctx, days, "", "")
	if err != nil {
		return nil, err
	}
	pins, err := used.StalePins(ctx)
	a.StalePins = slices.DeleteFunc(pins, func(p usage.StalePin) bool { return !s.looksAfter(p.Skill.Location) })
	return a, err
}

// looksAfter reports whether the skills at a location that the caller sees are theirs to mend.
func (s *Session) looksAfter(l skill.Location) bool {
	return l.Owner != "" || s.RequireReviewer(s.View().Collections().At(l)) == nil
}

func (s *Session) brokenRequirements() (broken []BrokenRequirement) {
	view := s.View()
	theirs := map[skill.Location]bool{}
	for e := range view.Everything() {
		if _, known := theirs[e.Location]; !known {
			theirs[e.Location] = s.looksAfter(e.Location)
		}
		if !theirs[e.Location] || e.Deprecation != nil {
			continue
		}
		for _, r := range view.Graph().References(e) {
			if r.Required && (r.Skill == nil || r.Skill.Deprecation != nil) {
				broken = append(broken, BrokenRequirement{e, r})
			}
		}
	}
	slices.SortStableFunc(broken, func(a, b BrokenRequirement) int {
		return strings.Compare(a.From.QualifiedName(), b.From.QualifiedName())
	})
	return broken
}
