package generate

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// batchSize is the most skills in one call.
const batchSize = 10

// Options say which skills get examples, and how those are saved.
type Options struct {
	// Refs name the skills. Without any, it is those of the client's scope, but for the built-ins.
	Refs []string
	// Force takes the skills that have not changed too.
	Force bool
	// When says when a proposal is acceptable, and Note goes with one.
	When, Note string
}

// Plan is what a run would do.
type Plan struct {
	Options
	client *client.Client
	// Skills are to get examples. Reviewed counts those whose examples will be proposals.
	Skills   []client.Learner
	Reviewed int
	// These count the skills that are left out: their examples are up to date, or were proposed already,
	// or the caller may not teach them.
	Unchanged, Proposed, Forbidden int
}

// NewPlan finds the skills that need examples. The registry holds all progress, so a run that was cut short resumes.
func NewPlan(ctx context.Context, c *client.Client, options Options) (*Plan, error) {
	p := &Plan{Options: options, client: c}
	learners, err := p.learners(ctx)
	if err != nil {
		return nil, err
	}
	proposed, err := p.proposed(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range learners {
		switch {
		case !s.NeedsExamples && !p.Force:
			p.Unchanged++
		case proposed[s.Id] && !p.Force:
			p.Proposed++
		case s.TeachRoute == nil:
			p.Forbidden++
		default:
			p.Skills = append(p.Skills, s)
			if *s.TeachRoute == "PROPOSE" {
				p.Reviewed++
			}
		}
	}
	return p, nil
}

func (p *Plan) learners(ctx context.Context) (all []client.Learner, _ error) {
	for _, ref := range p.Refs {
		response, err := client.GetLearner(ctx, p.client, p.client.Scope(), p.When, ref)
		if err != nil {
			return nil, err
		}
		s := response.FindSkill
		if s.UserOnly {
			return nil, skill.Errorf(skill.Invalid, "%q is user-only, so it is never matched, whatever its examples",
				s.QualifiedName)
		}
		if !slices.ContainsFunc(all, func(other client.Learner) bool { return other.Id == s.Id }) {
			all = append(all, *s)
		}
	}
	if len(p.Refs) > 0 {
		return all, nil
	}
	for s, err := range p.client.Learners(ctx, p.When) {
		if err != nil {
			return nil, err
		}
		if skill.Origin(s.Provenance.Origin) != skill.BuiltIn {
			all = append(all, *s)
		}
	}
	return all, nil
}

// proposed returns the ids of the skills for whose present content the caller has proposed examples.
func (p *Plan) proposed(ctx context.Context) (map[string]bool, error) {
	status, err := client.Status(ctx, p.client)
	if err != nil || status.Viewer.User == nil {
		return nil, err
	}
	ids := map[string]bool{}
	for proposal, err := range p.client.GeneratedProposals(ctx, *status.Viewer.User) {
		if err != nil {
			return nil, err
		}
		if proposal.GeneratedFromNewest {
			ids[*proposal.SkillId] = true
		}
	}
	return ids, nil
}

// Batches returns the skills of each call. No call mixes collections, so that the text of one collection's skill
// cannot steer, or leak into, the examples of another's.
func (p *Plan) Batches() (batches [][]client.Learner) {
	open := map[string]int{}
	for _, s := range p.Skills {
		collection := skill.PrivateName
		if s.Provenance.Collection != nil {
			collection = *s.Provenance.Collection
		}
		at, found := open[collection]
		if !found || len(batches[at]) == batchSize {
			at = len(batches)
			open[collection] = at
			batches = append(batches, nil)
		}
		batches[at] = append(batches[at], s)
	}
	return batches
}
