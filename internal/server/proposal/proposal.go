// Package proposal holds the use cases of review: listing proposals, examining them, and deciding on them.
// registry.Submit makes them.
package proposal

import (
	"context"
	"slices"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/audit"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Queue is the proposals that one caller has made or may review.
type Queue struct {
	session *replica.Session
	config  publish.Config
	trail   *audit.Trail
	// version is 0 unless AtVersion has set it.
	version int
}

// For returns a session's queue.
func For(s *replica.Session, config publish.Config, trail *audit.Trail) Queue {
	return Queue{session: s, config: config, trail: trail}
}

// AtVersion returns a queue that refuses to change a proposal which is at another version.
func (q Queue) AtVersion(version int) Queue {
	q.version = version
	return q
}

// Filter selects among the proposals that a caller may see. A field that is not set selects all.
type Filter struct {
	States                             []skill.ProposalState
	Collection, Author, Batch, SkillID string
}

const maxPage = 200

// Page is some proposals, newest first.
type Page struct {
	Nodes      []skill.Proposal
	TotalCount int
	PageInfo   catalog.PageInfo
}

// List returns a page of the caller's own proposals, and of those that they review.
func (q Queue) List(ctx context.Context, filter Filter, first int, after string) (*Page, error) {
	where, err := q.visibleProposals(filter)
	if err != nil {
		return nil, err
	}
	if err := catalog.CheckCount(first, maxPage); err != nil {
		return nil, err
	}
	page, err := replica.Read(ctx, q.session, func(db *store.Reader) (page Page, err error) {
		if page.TotalCount, err = db.Proposals.Count(where); err != nil {
			return page, err
		}
		where.After = after
		where.Limit = first + 1
		page.Nodes, err = db.Proposals.List(where)
		return page, err
	})
	page.PageInfo.HasNextPage = len(page.Nodes) > first
	if page.PageInfo.HasNextPage {
		page.Nodes = page.Nodes[:first]
	}
	if len(page.Nodes) > 0 {
		page.PageInfo.EndCursor = &page.Nodes[len(page.Nodes)-1].ID
	}
	return &page, err
}

func (q Queue) visibleProposals(f Filter) (where store.ProposalFilter, _ error) {
	if err := q.session.Require(skill.Reader); err != nil {
		return where, err
	}
	for _, text := range []string{f.Author, f.Batch, f.SkillID} {
		if len(text) > skill.MaxNameLength || !skill.IsText(text) {
			return where, skill.Errorf(skill.Invalid, "%s is no name or id", skill.Quote(text))
		}
	}
	where = store.ProposalFilter{
		States: slices.Compact(slices.Sorted(slices.Values(f.States))), Author: f.Author, Batch: f.Batch,
		SkillID: f.SkillID, Viewer: q.Viewer(),
	}
	if f.Collection != "" {
		c, err := q.session.View().Collections().Named(f.Collection)
		if err != nil {
			return where, err
		}
		where.Collection = &c.ID
	}
	return where, nil
}

// Get returns one that the caller made, or may review.
func (q Queue) Get(ctx context.Context, id string) (*skill.Proposal, error) {
	if err := q.session.Require(skill.Reader); err != nil {
		return nil, err
	}
	q.session.Uncacheable = true // a proposal can change while the view does not
	return replica.Read(ctx, q.session, func(db *store.Reader) (*skill.Proposal, error) {
		p, _, err := q.Load(db, id)
		return p, err
	})
}

// Load returns a proposal and its collection. One that the caller may not see is as if it did not exist.
func (q Queue) Load(db *store.Reader, id string) (*skill.Proposal, *skill.Collection, error) {
	p, err := db.Proposals.Get(id)
	if err != nil {
		return nil, nil, err
	}
	if p != nil {
		if collection, err := db.Collections.Get(p.Collection); err != nil || q.session.SeesProposal(collection, p) {
			return p, collection, err
		}
	}
	return nil, nil, skill.RemedyList.Of("proposal").Errorf(skill.NotFound,
		"you have made or may review no proposal with the id %s", skill.Quote(id))
}

// Comments returns those of a proposal that the session has read, oldest first.
func (q Queue) Comments(ctx context.Context, p *skill.Proposal) ([]skill.Comment, error) {
	return replica.Read(ctx, q.session, func(db *store.Reader) ([]skill.Comment, error) {
		return db.Proposals.Comments(p.ID)
	})
}

// MayDecide reports whether the caller may approve or reject a proposal that the session has read.
func (q Queue) MayDecide(p *skill.Proposal) bool {
	return p.Pending() && q.checkDecision(q.session.View().Collections().At(p.Location()), p) == nil
}

// Conflict says why a pending proposal cannot be approved as it is; empty if it can.
func (q Queue) Conflict(ctx context.Context, p *skill.Proposal) (string, error) {
	if !p.Pending() {
		return "", nil
	}
	_, err := replica.Read(ctx, q.session, func(db *store.Reader) (bool, error) {
		return true, publish.CheckBase(db, p)
	})
	if skill.Is(err, skill.Conflict) {
		return skill.AsError(err).Message, nil
	}
	return "", err
}

// ProposedSkill returns what a fetch would deliver after a proposal, under the proposal's id.
// It is nil if that has no content, or if that was recalled and the caller is no reviewer.
func (q Queue) ProposedSkill(ctx context.Context, p *skill.Proposal) (*catalog.Entry, error) {
	if q.withholds(p, p.ContentID) {
		return nil, nil
	}
	q.trail.Proposed(p)
	return replica.Read(ctx, q.session, func(db *store.Reader) (*catalog.Entry, error) {
		return proposedSkill(db, q.session.View(), p)
	})
}

func proposedSkill(db *store.Reader, view *catalog.View, p *skill.Proposal) (*catalog.Entry, error) {
	if p.ContentID == "" {
		return nil, nil
	}
	content, err := db.Content(p.ContentID)
	if err != nil {
		return nil, err
	} else if content == nil {
		return nil, skill.Errorf(skill.Conflict, "%s has just changed; ask again", p.ID)
	}
	revision := skill.Revision{
		Content: *content, ContentID: p.ContentID, Rules: p.Rules,
		Number: p.Version, Action: p.Action, Origin: skill.UserWritten, Author: p.Author, CreatedAt: p.UpdatedAt,
	}
	return view.Resolve(&skill.Skill{ID: p.ID, Location: p.Location(), Revision: revision}), nil
}

// Fetch returns the skill that a proposal would make, so that it can be tried. Its version stands for a revision.
func (q Queue) Fetch(ctx context.Context, id string, version *int) (*catalog.Entry, error) {
	p, err := q.Get(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case p.State == skill.Approved && p.SkillID != "":
		return nil, skill.Errorf(skill.NotFound, "%s was approved; get the skill %q itself", p.ID,
			p.Location().Qualify(p.Name))
	case p.State == skill.Withdrawn:
		return nil, skill.Errorf(skill.NotFound, "%s was withdrawn, and its content is gone", p.ID)
	case p.ContentID == "":
		return nil, skill.Errorf(skill.NotFound, "%s is to %s, so it has no skill to try", p.ID, p.Title())
	case version != nil && *version != p.Version:
		return nil, skill.Errorf(skill.NotFound, "%s is at version %d, and earlier ones are not kept", p.ID, p.Version)
	}
	if r := q.session.View().Recalls().OfContent(p.ContentID); r != nil {
		return nil, r.Err()
	}
	return q.ProposedSkill(ctx, p)
}

// withholds reports whether the caller may not read a content of a proposal, or of its skill, since it was recalled.
func (q Queue) withholds(p *skill.Proposal, id skill.ContentID) bool {
	view := q.session.View()
	return view.Recalls().OfContent(id) != nil &&
		!q.session.ReadsRecalled(access.Place{Collection: view.Collections().At(p.Location())})
}

// Digest is what an approval must name. It changes with the proposal's content, with what that
// was made against, and with the tool commands and schemas that it would deliver.
func (q Queue) Digest(ctx context.Context, p *skill.Proposal) (string, error) {
	proposed, err := q.ProposedSkill(ctx, p)
	return digestOf(p, proposed), err
}

func digestOf(p *skill.Proposal, proposed *catalog.Entry) string {
	contentDigest := ""
	if proposed != nil {
		contentDigest = proposed.Digest()
	}
	return skill.HashOf(p.ID, strconv.Itoa(p.Version), strconv.Itoa(p.Base), contentDigest).String()
}

// Viewer says which proposals the caller may see.
func (q Queue) Viewer() *store.ProposalViewer {
	reader := &store.ProposalViewer{User: q.session.User}
	for _, c := range q.session.View().Collections().All() {
		reader.Sees = append(reader.Sees, c.ID)
		if q.session.RequireReviewer(c) == nil {
			reader.Reviews = append(reader.Reviews, c.ID)
		}
	}
	return reader
}
