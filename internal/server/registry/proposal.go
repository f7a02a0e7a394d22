package registry

import (
	"context"
	"slices"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// ProposalFilter selects among the proposals that a caller may see. A field that is not set selects all.
type ProposalFilter struct {
	States                             []skill.ProposalState
	Collection, Author, Batch, SkillID string
}

// ProposalPage is some proposals, newest first.
type ProposalPage struct {
	Nodes      []skill.Proposal
	TotalCount int
	PageInfo   catalog.PageInfo
}

// Proposals returns a page of the caller's own proposals, and of those that they review.
func (s *Session) Proposals(ctx context.Context, filter ProposalFilter, first int, after string) (*ProposalPage, error) {
	where, err := s.visibleProposals(filter)
	if err != nil {
		return nil, err
	}
	if err := catalog.CheckCount(first, MaxApprovals); err != nil {
		return nil, err
	}
	page, err := readFor(ctx, s, func(db *store.Reader) (page ProposalPage, err error) {
		if page.TotalCount, err = db.Proposals.Count(where); err != nil {
			return page, err
		}
		where.After, where.Limit = after, first+1
		page.Nodes, err = db.Proposals.List(where)
		return page, err
	})
	if page.PageInfo.HasNextPage = len(page.Nodes) > first; page.PageInfo.HasNextPage {
		page.Nodes = page.Nodes[:first]
	}
	if len(page.Nodes) > 0 {
		page.PageInfo.EndCursor = &page.Nodes[len(page.Nodes)-1].ID
	}
	return &page, err
}

func (s *Session) visibleProposals(f ProposalFilter) (where store.ProposalFilter, _ error) {
	if err := s.require(skill.Reader); err != nil {
		return where, err
	}
	for _, text := range []string{f.Author, f.Batch, f.SkillID} {
		if len(text) > skill.MaxNameLength || !skill.IsText(text) {
			return where, skill.Errorf(skill.Invalid, "%s is no name or id", skill.Quote(text))
		}
	}
	reader := &store.ProposalViewer{User: s.User}
	for _, c := range s.View().Collections() {
		if reader.Sees = append(reader.Sees, c.ID); s.requireReviewer(c) == nil {
			reader.Reviews = append(reader.Reviews, c.ID)
		}
	}
	where = store.ProposalFilter{States: slices.Compact(slices.Sorted(slices.Values(f.States))), Author: f.Author, Batch: f.Batch, SkillID: f.SkillID, Viewer: reader}
	if f.Collection != "" {
		c, err := s.View().Collection(f.Collection)
		if err != nil {
			return where, err
		}
		where.Collection = &c.ID
	}
	return where, nil
}

// Proposal returns one that the caller made, or may review.
func (s *Session) Proposal(ctx context.Context, id string) (*skill.Proposal, error) {
	if err := s.require(skill.Reader); err != nil {
		return nil, err
	}
	s.readProposal = true
	return readFor(ctx, s, func(db *store.Reader) (*skill.Proposal, error) {
		p, _, err := s.loadProposal(db, id)
		return p, err
	})
}

// ReadProposal reports whether the session has read a proposal, which can change while its view does not.
func (s *Session) ReadProposal() bool { return s.readProposal }

// loadProposal returns a proposal and its collection. One that the caller may not see is as if it did not exist.
func (s *Session) loadProposal(db *store.Reader, id string) (*skill.Proposal, *skill.Collection, error) {
	p, err := db.Proposals.Get(id)
	if err != nil {
		return nil, nil, err
	}
	if p != nil {
		if collection, err := db.Collections.Get(p.Collection); err != nil || s.sees(collection, p) {
			return p, collection, err
		}
	}
	return nil, nil, skill.Errorf(skill.NotFound, "you have made or may review no proposal with the id %s; `skillgraph proposal list` shows those", skill.Quote(id))
}

// Comments returns those of a proposal that the session has read, oldest first.
func (s *Session) Comments(ctx context.Context, p *skill.Proposal) ([]skill.Comment, error) {
	return readFor(ctx, s, func(db *store.Reader) ([]skill.Comment, error) { return db.Proposals.Comments(p.ID) })
}

// MayDecide reports whether the caller may approve or reject a proposal that the session has read.
func (s *Session) MayDecide(p *skill.Proposal) bool {
	return p.Pending() && s.checkDecision(s.View().CollectionAt(p.Location()), p) == nil
}

// Conflict says why a pending proposal cannot be approved as it is; empty if it can.
func (s *Session) Conflict(ctx context.Context, p *skill.Proposal) (string, error) {
	if !p.Pending() {
		return "", nil
	}
	_, err := readFor(ctx, s, func(db *store.Reader) (bool, error) { return true, checkBase(db, p) })
	if skill.Is(err, skill.Conflict) {
		return skill.AsError(err).Message, nil
	}
	return "", err
}

// ProposedSkill returns what a fetch would deliver after a proposal, under the proposal's id. It is nil if that has no words.
func (s *Session) ProposedSkill(ctx context.Context, p *skill.Proposal) (*catalog.Entry, error) {
	return readFor(ctx, s, func(db *store.Reader) (*catalog.Entry, error) { return proposedSkill(db, s.View(), p) })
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
	words := skill.Revision{
		Content: *content, ContentID: p.ContentID, Rules: p.Rules,
		Number: p.Version, Action: p.Action, Origin: skill.UserWritten, Author: p.Author, CreatedAt: p.UpdatedAt,
	}
	return view.Resolve(&skill.Skill{ID: p.ID, Location: p.Location(), Revision: words}), nil
}

// fetchProposed is Fetch for the id of a proposal. Its version stands for a revision.
func (s *Session) fetchProposed(ctx context.Context, id string, version *int) (*catalog.Entry, error) {
	p, err := s.Proposal(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case p.State == skill.Approved && p.SkillID != "":
		return nil, skill.Errorf(skill.NotFound, "%s was approved; get the skill %q itself", p.ID, p.Location().Qualify(p.Name))
	case p.State == skill.Withdrawn:
		return nil, skill.Errorf(skill.NotFound, "%s was withdrawn, and its words are gone", p.ID)
	case p.ContentID == "":
		return nil, skill.Errorf(skill.NotFound, "%s is to %s, so it has no skill to try", p.ID, p.Title())
	case version != nil && *version != p.Version:
		return nil, skill.Errorf(skill.NotFound, "%s is at version %d, and earlier ones are not kept", p.ID, p.Version)
	}
	return s.ProposedSkill(ctx, p)
}

// ProposalDigest is what an approval must name. It changes with the proposal's words, with what they
// were made against, and with the tool commands and schemas that they would deliver.
func (s *Session) ProposalDigest(ctx context.Context, p *skill.Proposal) (string, error) {
	proposed, err := s.ProposedSkill(ctx, p)
	return digestOf(p, proposed), err
}

func digestOf(p *skill.Proposal, proposed *catalog.Entry) string {
	words := ""
	if proposed != nil {
		words = proposed.Digest()
	}
	return skill.HashOf(p.ID, strconv.Itoa(p.Version), strconv.Itoa(p.Base), words).String()
}
