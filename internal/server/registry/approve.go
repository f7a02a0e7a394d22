package registry

import (
	"context"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// MaxApprovals is the most proposals that one call approves.
const MaxApprovals = 200

// Approval names a proposal, with the digest that it had when the reviewer saw it.
type Approval struct{ ID, Digest string }

// Approve carries out some proposals: all of them, or none.
func (s *Session) Approve(ctx context.Context, approvals []Approval, comment string) (approved []*skill.Proposal, err error) {
	if len(approvals) > MaxApprovals {
		return nil, skill.Errorf(skill.TooLarge, "the request has %d approvals; the limit is %d", len(approvals), MaxApprovals)
	}
	err = s.writing(skill.Editor, func() error {
		known, err := s.analyzeProposed(ctx, approvals)
		if err != nil {
			return err
		}
		return s.commit(ctx, known, func(tx publisher) (err error) {
			if approved, err = s.checkApprovals(tx, approvals); err != nil {
				return err
			}
			for i := 0; i < len(approved) && err == nil; i++ {
				approved[i], err = tx.approve(approved[i].ID, comment)
			}
			return err
		})
	})
	return approved, err
}

// analyzeProposed does the slow work of some approvals before they take the lock.
func (s *Session) analyzeProposed(ctx context.Context, approvals []Approval) (analyses, error) {
	known := analyses{}
	_, err := read(ctx, s.registry.store, func(db *store.Reader) (bool, error) {
		defer s.Meter.ChargeSince(time.Now())
		for _, a := range approvals {
			p, collection, err := s.loadProposal(db, a.ID)
			if err == nil {
				err = s.checkDecision(collection, p)
			}
			if err != nil {
				return false, err
			}
			if _, done := known[p.ContentID]; done || p.ContentID == "" {
				continue
			}
			content, err := db.Content(p.ContentID)
			if err != nil {
				return false, err
			}
			known.add(p.ContentID, content)
		}
		return true, nil
	})
	return known, err
}

// checkApprovals returns the proposals, each once, if the caller may approve all and each is as they saw it.
func (s *Session) checkApprovals(tx publisher, approvals []Approval) (all []*skill.Proposal, _ error) {
	var view *catalog.View
	if err := tx.withNewest(func(now *catalog.Snapshot) { view = now.View(s.Viewer()) }); err != nil {
		return nil, err
	}
	for _, a := range approvals {
		p, collection, err := s.loadProposal(&tx.Reader, a.ID)
		if err != nil {
			return nil, err
		}
		if err := s.checkDecision(collection, p); err != nil {
			return nil, err
		}
		proposed, err := proposedSkill(&tx.Reader, view, p)
		if err != nil {
			return nil, err
		}
		if a.Digest != digestOf(p, proposed) {
			return nil, skill.Errorf(skill.Conflict, "%s has changed since you saw it; look at it again with `skillgraph proposal show %[1]s`", p.ID)
		}
		if !slices.ContainsFunc(all, func(other *skill.Proposal) bool { return other.ID == p.ID }) {
			all = append(all, p)
		}
	}
	return all, nil
}

// checkDecision fails unless the caller may decide on a proposal now.
func (c Caller) checkDecision(collection *skill.Collection, p *skill.Proposal) error {
	if err := c.requireDecider(collection, p); err != nil {
		return err
	}
	return requirePending(p)
}

// approve reads the proposal anew, since an earlier approval of the same write may have moved it to a newer revision.
func (p publisher) approve(id, comment string) (*skill.Proposal, error) {
	proposal, err := p.Proposals.Get(id)
	if err != nil || !proposal.Pending() {
		return proposal, err
	}
	if err := checkBase(&p.Reader, proposal); err != nil {
		return nil, err
	}
	proposal.State, proposal.DecidedBy, proposal.Bytes = skill.Approved, p.Actor(), 0
	if proposal.OfDefinition() {
		if err := p.record(proposal, skill.Approved, comment); err != nil {
			return nil, err
		}
		return proposal, p.defineIfApproved(proposal)
	}
	sk, err := p.carryOut(proposal)
	if err != nil {
		return nil, err
	}
	proposal.SkillID = sk.ID
	if err := p.record(proposal, skill.Approved, comment); err != nil || proposal.Kind == skill.TeachSkill {
		return proposal, err
	}
	return proposal, p.rebaseOthers(sk, proposal)
}

// checkBase fails with a CONFLICT if what a proposal was made against has moved since.
func checkBase(db *store.Reader, p *skill.Proposal) error {
	const mend = "its author must propose it again"
	switch {
	case p.OfDefinition():
		now, err := loadDefinition(db, p.Kind, p.Name)
		if err != nil || now == p.Before {
			return err
		}
		return skill.Errorf(skill.Conflict, "%s has changed since %s was made; %s", p.Name, p.ID, mend)
	case p.SkillID == "":
		other, err := db.Namesake(p.Location(), skill.Slug(p.Name))
		if err != nil || other == nil || !other.Live() {
			return err
		}
		return skill.Errorf(skill.Conflict, "%s has gained a skill named %q since %s was made; %s", other.Where(), other.Name, p.ID, mend)
	}
	switch sk, err := db.Skill(p.SkillID); {
	case err != nil:
		return err
	case sk.Location != p.Location():
		return errMoved(p)
	case p.Kind == skill.TeachSkill && sk.Deleted():
		return skill.Errorf(skill.Conflict, "%q was deleted since %s was made", sk.Name, p.ID)
	case p.Kind != skill.TeachSkill && sk.Number != p.Base:
		return skill.Errorf(skill.Conflict, "%s was made against revision %d of %q, which is now at revision %d, by %s; %s",
			p.ID, p.Base, sk.Name, sk.Number, sk.Author, mend)
	}
	return nil
}

func errMoved(p *skill.Proposal) error {
	return skill.Errorf(skill.Conflict, "%q has left %s since %s was made; withdraw the proposal", p.Name, p.Location().Where(), p.ID)
}

// carryOut makes the revision, and the examples, that a proposal asks for.
func (p publisher) carryOut(proposal *skill.Proposal) (sk *skill.Skill, err error) {
	sk = &skill.Skill{Location: proposal.Location()}
	if proposal.SkillID != "" {
		if sk, err = p.Skill(proposal.SkillID); err != nil {
			return nil, err
		}
	}
	if p.approved = proposal; proposal.Kind == skill.TeachSkill {
		return sk, p.teach(sk, proposal.Lesson)
	}
	next := *sk
	next.State = skill.StateLive.Following(proposal.Action)
	if proposal.ContentID != "" {
		content, err := p.Content(proposal.ContentID)
		if err != nil {
			return nil, err
		}
		next.Content = *content
	}
	switch proposal.Action {
	case skill.Imported:
		next.Imported, next.Commit = proposal.ContentID, ""
		setSource(&next, proposal.From, skill.Location{Collection: proposal.ImportedInto})
	case skill.Seeded:
		next.Seed = next.Slug()
	}
	if err := p.publish(sk, next, proposal.Action, nil); err != nil {
		return nil, err
	}
	return sk, p.teach(sk, proposal.Lesson)
}

// rebaseOthers moves a skill's pending proposals to its new revision, where that loses nothing:
// a rule's text and the skill's own words do not overlap.
func (p publisher) rebaseOthers(sk *skill.Skill, approved *skill.Proposal) error {
	others, err := p.Proposals.List(store.ProposalFilter{SkillID: sk.ID, Collection: &sk.Collection, States: skill.PendingStates})
	for i := 0; i < len(others) && err == nil; i++ {
		switch other := &others[i]; {
		case other.Rule != "":
			err = p.proposeRule(sk, other.Rule, other.Author)
		case approved.Rule != "" && other.Base == approved.Base:
			err = p.rebase(other, sk)
		}
	}
	return err
}

func (p publisher) rebase(proposal *skill.Proposal, onto *skill.Skill) error {
	proposal.Base = onto.Number
	proposal.Version++
	if proposal.ContentID != "" {
		content, err := p.Content(proposal.ContentID)
		if err != nil {
			return err
		}
		if proposal.Rules, err = p.proposedRules(onto, content.Body); err != nil {
			return err
		}
	}
	return p.Proposals.Save(proposal, skill.Updated)
}

// RejectProposal closes a proposal. Its words stay, so that an import does not offer them again.
func (s *Session) RejectProposal(ctx context.Context, id, comment string) (*skill.Proposal, error) {
	return s.changeProposal(ctx, id, func(tx publisher, p *skill.Proposal, c *skill.Collection) error {
		if err := s.checkDecision(c, p); err != nil {
			return err
		}
		p.State, p.DecidedBy = skill.Rejected, s.User
		if err := tx.record(p, skill.Rejected, comment); err != nil {
			return err
		}
		return tx.withdrawSiblings(p)
	})
}
