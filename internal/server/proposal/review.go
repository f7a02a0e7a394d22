package proposal

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/review"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Review is what a reviewer should know of a proposal.
type Review struct {
	Diff     string
	Findings []review.Finding
	// Dependents are the live skills that refer to the skill, or that deliver the tool or schema.
	Dependents []*catalog.Entry
	// Lookalikes are the skills that match the proposed description, so that a task could get either.
	// The type is catalog.Match, spelled out: given an alias here, gqlgen writes either name at random.
	Lookalikes []search.Hit[*catalog.Entry]
	catalog.Shifts
}

// Examined is a proposal with all that a page about it shows.
type Examined struct {
	*skill.Proposal
	*Review
	Digest, Conflict string
	Comments         []skill.Comment
}

// Examine gathers that for a proposal that the session has read.
func (q Queue) Examine(ctx context.Context, p *skill.Proposal) (_ *Examined, err error) {
	e := &Examined{Proposal: p}
	if e.Digest, err = q.Digest(ctx, p); err != nil {
		return nil, err
	}
	if e.Review, err = q.Review(ctx, p); err != nil {
		return nil, err
	}
	if e.Conflict, err = q.Conflict(ctx, p); err != nil {
		return nil, err
	}
	e.Comments, err = q.Comments(ctx, p)
	return e, err
}

// maxDependents bounds a review's list of them.
const maxDependents = 100

// Review examines a proposal that the session has read, against the revision that it was made from.
func (q Queue) Review(ctx context.Context, p *skill.Proposal) (*Review, error) {
	if p.State == skill.Withdrawn {
		return &Review{}, nil
	}
	r := &Review{}
	view := q.session.View()
	if p.OfDefinition() {
		r.Diff = review.DefinitionDiff(p.Name, p.Before, p.After)
		r.Dependents = view.Graph().Using(skill.Kind(p.Kind), p.Name)
	} else if p.Kind == skill.TeachSkill {
		return r, q.reviewExamples(ctx, p, view.Newest(p.SkillID), r)
	} else if err := q.reviewSkill(ctx, p, r); err != nil {
		return nil, err
	}
	r.Dependents = r.Dependents[:min(maxDependents, len(r.Dependents))]
	return r, q.session.Hold(len(r.Diff))
}

func (q Queue) reviewSkill(ctx context.Context, p *skill.Proposal, r *Review) error {
	proposed, err := q.ProposedSkill(ctx, p)
	if err != nil {
		return err
	}
	change, err := replica.Read(ctx, q.session, func(db *store.Reader) (*review.Change, error) {
		return q.loadChange(db, p, proposed)
	})
	if err != nil {
		return err
	}
	r.Diff = change.Diff()
	if err := q.session.Meter.Check(); err != nil {
		return err
	}
	r.Findings = change.Findings()
	view := q.session.View()
	if current := view.Newest(p.SkillID); current != nil {
		r.Dependents = view.Graph().ReferencedBy(current)
	} else {
		r.Dependents = view.Graph().Dependents(p.Location(), skill.Slug(p.Name))
	}
	if proposed == nil || !p.Pending() {
		return q.reviewExamples(ctx, p, nil, r)
	}
	home, err := q.homeOf(ctx, p)
	if err != nil {
		return err
	}
	r.Findings = append(unreviewedRequirements(home, proposed), r.Findings...)
	if p.Undoes != "" {
		undoes := review.Finding{Kind: review.UndoesEdit, File: skill.DocumentName, Message: p.Undoes}
		r.Findings = slices.Insert(r.Findings, 0, undoes)
	}
	r.Lookalikes = lookalikes(home, p, proposed)
	return q.reviewExamples(ctx, p, proposed, r)
}

// reviewExamples adds the proposal's lesson to the diff, and tries the examples with the proposed content,
// which may be nil.
func (q Queue) reviewExamples(ctx context.Context, p *skill.Proposal, proposed *catalog.Entry, r *Review) error {
	r.Diff += review.LessonDiff(p.Lesson)
	r.Findings = append(review.LessonFindings(p.Lesson), r.Findings...)
	if proposed == nil || !p.Pending() {
		return nil
	}
	view, err := q.homeOf(ctx, p)
	if err != nil {
		return err
	}
	current := view.Newest(p.SkillID)
	teaching := skill.Teaching{}
	if current != nil {
		teaching = current.Teaching
	}
	if current != nil && current.Archived() {
		current = nil
	}
	r.Shifts = view.Ranking().Shifts(current, proposed.Taught(teaching.After(p.Lesson)))
	return nil
}

// homeOf returns the view in which a proposed skill would be matched: its collection, over the commons.
func (q Queue) homeOf(ctx context.Context, p *skill.Proposal) (*catalog.View, error) {
	scope := skill.Alone(p.Collection.Name())
	scope.Commons = new(true)
	return q.session.In(ctx, scope)
}

// loadChange reads both sides of a proposal.
// A skill that is not live, or that the caller no longer sees, counts as empty.
func (q Queue) loadChange(db *store.Reader, p *skill.Proposal, proposed *catalog.Entry) (*review.Change, error) {
	change := &review.Change{}
	if proposed != nil {
		change.After = proposed.Revision
		change.After.Content = *proposed.Content()
	}
	sk, err := db.SkillSeenBy(q.session.Viewer(), p.SkillID)
	if err != nil {
		return nil, err
	}
	switch {
	case sk == nil:
	case p.Kind == skill.LiftRecall: // the newest of what would come back
		back := skill.Recall{Contents: p.Lifts}
		change.After, err = db.RevisionRecord(sk, slices.Max(append(back.Revisions(), 1)))
	case p.Base > 0 && (sk.Live() || !p.Pending()):
		change.Before, err = db.RevisionRecord(sk, p.Base)
	}
	if err != nil {
		return nil, err
	}
	for _, side := range []*skill.Revision{&change.Before, &change.After} {
		if q.withholds(p, side.ContentID) {
			side.Withhold()
		}
	}
	if sk != nil && p.Kind == skill.LiftRecall {
		q.trail.DeliveredOf(sk, change.After)
	} else if sk != nil {
		q.trail.DeliveredOf(sk, change.Before)
	}
	return change, change.LoadFiles(db.Blob, q.session.Meter.Grow)
}

// unreviewedRequirements notes the skills that a reviewed one would have its agents follow,
// and that change without review.
func unreviewedRequirements(view *catalog.View, proposed *catalog.Entry) (found []review.Finding) {
	if !view.Collections().At(proposed.Location).Review {
		return nil
	}
	for _, e := range view.Graph().Requirements(proposed) {
		if !view.Collections().At(e.Location).Review {
			found = append(found, review.Finding{
				Kind: review.Unreviewed, File: skill.DocumentName,
				Message: fmt.Sprintf("it requires %s, which can change without review", e.QualifiedName()),
			})
		}
	}
	return found
}

// lookalikes matches the proposed description where the skill would be.
func lookalikes(view *catalog.View, p *skill.Proposal, proposed *catalog.Entry) []catalog.Match {
	const maxSimilar = 5
	if proposed.Unlisted() {
		return nil
	}
	task := proposed.Name + " " + skill.Shorten(proposed.Description, 1000)
	matches := view.Ranking().Match(catalog.MatchOptions{Task: task, First: maxSimilar + 1})
	matches = slices.DeleteFunc(matches, func(m catalog.Match) bool { return m.Item.ID == p.SkillID })
	return matches[:min(maxSimilar, len(matches))]
}
