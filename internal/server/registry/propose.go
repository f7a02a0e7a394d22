package registry

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ProposeNew is CreateSkill as a proposal, for a collection or the commons.
func (s *Session) ProposeNew(ctx context.Context, collection string, content skill.Content, note string) (*skill.Proposal, error) {
	return s.propose(ctx, func(tx publisher) (d draft, err error) {
		target, err := s.loadCollection(&tx.Reader, cmp.Or(collection, skill.CommonsName))
		if err != nil {
			return d, err
		}
		return draft{current: &skill.Skill{Location: target.Location()}, content: &content, action: skill.Created, note: note}, nil
	})
}

// ProposeEdit is EditSkill as a proposal.
func (s *Session) ProposeEdit(ctx context.Context, id string, expectedRevision *int, markdown, note string) (*skill.Proposal, error) {
	edit := s.parseEdit(id, markdown)
	return s.propose(ctx, func(tx publisher) (d draft, err error) {
		d = draft{action: skill.Updated, note: note}
		if d.current, err = s.load(&tx.Reader, id, false); err != nil {
			return d, err
		}
		if err := checkRevision(d.current, expectedRevision); err != nil {
			return d, err
		}
		d.content, err = edit.over(&d.current.Content)
		return d, err
	})
}

// ProposeRetirement is ArchiveSkill as a proposal. With a batch's key it is PruneSkill, for the import that has that key.
func (s *Session) ProposeRetirement(ctx context.Context, id, note, batch string) (*skill.Proposal, error) {
	return s.propose(ctx, func(tx publisher) (d draft, err error) {
		d = draft{action: skill.Archived, note: note}
		if batch != "" {
			d.action, d.batch, d.automatic = skill.Pruned, skill.BatchID(s.User, batch), true
		}
		d.current, err = s.load(&tx.Reader, id, false)
		return d, err
	})
}

// ProposeCopy offers a collection the words of one revision of a skill, the newest if revision is nil. It shows nothing else of that skill.
// Without a collection, a private skill goes to the commons, and a shared one is restored where it is.
func (s *Session) ProposeCopy(ctx context.Context, id string, revision *int, collection, note string) (*skill.Proposal, error) {
	return s.propose(ctx, func(tx publisher) (d draft, err error) {
		from, err := s.load(&tx.Reader, id, true)
		if err != nil {
			return d, err
		}
		words, err := tx.Revision(from, *cmp.Or(revision, &from.Number))
		if err != nil {
			return d, err
		}
		d = draft{current: from, content: &words.Content, action: skill.Restored, note: note}
		if from.Owner == "" && collection == "" {
			return d, nil
		}
		target, err := s.loadCollection(&tx.Reader, cmp.Or(collection, skill.CommonsName))
		if err != nil || target.Location() == from.Location {
			return d, err
		}
		d.current, err = liveOrNew(tx, target.Location(), words.Slug())
		d.action = writeOf(d.current)
		return d, err
	})
}

// liveOrNew returns the live skill of a location that has a slug, or else a new one.
func liveOrNew(tx publisher, location skill.Location, slug string) (*skill.Skill, error) {
	namesake, err := tx.Namesake(location, slug)
	if err != nil || namesake == nil || !namesake.Live() {
		return &skill.Skill{Location: location}, err
	}
	return tx.Skill(namesake.ID)
}

// writeOf is the action of a plain write over a skill.
func writeOf(sk *skill.Skill) skill.Action {
	if sk != nil && sk.ID != "" {
		return skill.Updated
	}
	return skill.Created
}

// propose stores the draft that fn makes, if the caller may propose there.
func (s *Session) propose(ctx context.Context, fn func(publisher) (draft, error)) (proposal *skill.Proposal, err error) {
	err = s.write(ctx, skill.Reader, func(tx publisher) error {
		d, err := fn(tx)
		if err != nil {
			return err
		}
		if d.current.Owner != "" {
			return skill.Errorf(skill.Invalid, "%q is your own private skill, so it needs no review; change it directly", d.current.Name)
		}
		if err := s.requireReach(d.current.Location); err != nil {
			return err
		}
		proposal, err = tx.propose(d)
		return err
	})
	return proposal, err
}

// WithdrawProposal closes a pending or rejected proposal and erases its words. That is for its author, or an admin.
func (s *Session) WithdrawProposal(ctx context.Context, id string) (*skill.Proposal, error) {
	return s.changeProposal(ctx, id, func(tx publisher, p *skill.Proposal, _ *skill.Collection) error {
		switch {
		case p.Author != s.User && !s.IsAdmin():
			return skill.Errorf(skill.Forbidden, "only its author, %s, or an admin may withdraw %s; a reviewer can reject it", p.Author, p.ID)
		case p.State == skill.Withdrawn:
			return nil
		case p.State == skill.Approved:
			return requirePending(p)
		}
		if err := tx.withdraw(p); err != nil {
			return err
		}
		return tx.withdrawSiblings(p)
	})
}

// CommentOnProposal adds a comment. With requestChanges, a reviewer also hands the proposal back to its author.
func (s *Session) CommentOnProposal(ctx context.Context, id, text string, requestChanges bool) (*skill.Proposal, error) {
	return s.changeProposal(ctx, id, func(tx publisher, p *skill.Proposal, c *skill.Collection) error {
		action := skill.Commented
		if requestChanges {
			if err := s.checkDecision(c, p); err != nil {
				return err
			}
			action, p.State = skill.ChangesRequested, skill.ChangesRequested
		}
		switch count, err := tx.Proposals.CountComments(p.ID); {
		case err != nil:
			return err
		case count >= skill.MaxComments:
			return skill.Errorf(skill.TooLarge, "a proposal has at most %d comments", skill.MaxComments)
		case strings.TrimSpace(text) == "":
			return skill.Errorf(skill.Invalid, "the comment is empty")
		}
		if err := tx.quota.take(tx.Tx, s.User, commentBytes(text)); err != nil {
			return err
		}
		return tx.record(p, action, text)
	})
}

func commentBytes(text string) int64 { return revisionBytes/4 + int64(len(text)) }

// record saves a proposal after an action on it, with what the actor said, if anything.
func (p publisher) record(proposal *skill.Proposal, action skill.Action, said string) error {
	if err := skill.ValidateNote("comment", said); err != nil {
		return err
	}
	if said = strings.TrimSpace(said); said != "" {
		if err := p.Proposals.AddComment(proposal.ID, action, said, commentBytes(said)); err != nil {
			return err
		}
	}
	return p.Proposals.Save(proposal, action)
}

// changeProposal runs fn on a proposal that the caller sees, in a collection that their token reaches.
func (s *Session) changeProposal(ctx context.Context, id string, fn func(publisher, *skill.Proposal, *skill.Collection) error) (p *skill.Proposal, err error) {
	err = s.write(ctx, skill.Reader, func(tx publisher) (err error) {
		var collection *skill.Collection
		if p, collection, err = s.loadProposal(&tx.Reader, id); err != nil {
			return err
		}
		if err := s.requireReach(p.Location()); err != nil {
			return err
		}
		return fn(tx, p, collection)
	})
	return p, err
}

func requirePending(p *skill.Proposal) error {
	if p.Pending() {
		return nil
	}
	return skill.Errorf(skill.Conflict, "%s was %s by %s", p.ID, strings.ToLower(string(p.State)), p.DecidedBy)
}
