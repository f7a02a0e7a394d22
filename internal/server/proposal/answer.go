package proposal

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Reject closes a proposal. Its content stays, so that an import does not offer it again.
func (q Queue) Reject(ctx context.Context, id, comment string) (*skill.Proposal, error) {
	return q.change(ctx, id, func(tx publish.Tx, p *skill.Proposal, c *skill.Collection) error {
		if err := q.checkDecision(c, p); err != nil {
			return err
		}
		p.State = skill.Rejected
		p.DecidedBy = q.session.User
		if err := tx.Record(p, skill.Rejected, comment); err != nil {
			return err
		}
		return tx.WithdrawSiblings(p)
	})
}

// Withdraw closes a pending or rejected proposal and erases its content. That is for its author, or an admin.
func (q Queue) Withdraw(ctx context.Context, id string) (*skill.Proposal, error) {
	return q.change(ctx, id, func(tx publish.Tx, p *skill.Proposal, _ *skill.Collection) error {
		switch {
		case p.Author != q.session.User && !q.session.IsAdmin():
			return skill.Errorf(skill.Forbidden,
				"only its author, %s, or an admin may withdraw %s; a reviewer can reject it", p.Author, p.ID)
		case p.State == skill.Withdrawn:
			return nil
		case p.State == skill.Approved:
			return requirePending(p)
		}
		if err := tx.Withdraw(p); err != nil {
			return err
		}
		return tx.WithdrawSiblings(p)
	})
}

// Comment adds a comment. With requestChanges, a reviewer also hands the proposal back to its author.
func (q Queue) Comment(ctx context.Context, id, text string, requestChanges bool) (*skill.Proposal, error) {
	return q.change(ctx, id, func(tx publish.Tx, p *skill.Proposal, c *skill.Collection) error {
		action := skill.Commented
		if requestChanges {
			if err := q.checkDecision(c, p); err != nil {
				return err
			}
			action = skill.ChangesRequested
			p.State = skill.ChangesRequested
		}
		switch count, err := tx.Proposals.CountComments(p.ID); {
		case err != nil:
			return err
		case count >= skill.MaxComments:
			return skill.Errorf(skill.TooLarge, "a proposal has at most %d comments", skill.MaxComments)
		case strings.TrimSpace(text) == "":
			return skill.Errorf(skill.Invalid, "the comment is empty")
		}
		return tx.Comment(p, action, text)
	})
}

// SetNote changes the note of the caller's pending proposal, unless it is nil, and opens it again.
func (q Queue) SetNote(ctx context.Context, id string, note *string) (*skill.Proposal, error) {
	return q.change(ctx, id, func(tx publish.Tx, p *skill.Proposal, _ *skill.Collection) error {
		if err := q.requireOwnPending(p); err != nil {
			return err
		}
		text := strings.TrimSpace(*cmp.Or(note, &p.Note))
		if err := skill.ValidateNote("note", text); err != nil || text == p.Note && p.State == skill.Open {
			return err
		}
		p.Note = text
		p.State = skill.Open
		return tx.Proposals.Save(p, skill.Updated)
	})
}

// RequireEditor fails unless the caller may change a proposal's content.
// A reviewer may once it can no longer be approved, since its author may have left.
func (q Queue) RequireEditor(db *store.Reader, collection *skill.Collection, p *skill.Proposal) error {
	if p.Author != q.session.User && q.checkDecision(collection, p) == nil {
		if err := publish.CheckBase(db, p); skill.Is(err, skill.Conflict) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return q.requireOwnPending(p)
}

func (q Queue) requireOwnPending(p *skill.Proposal) error {
	if p.Author != q.session.User {
		return skill.Errorf(skill.Forbidden,
			"only its author, %s, may update %s; comment on it, or make a proposal of your own", p.Author, p.ID)
	}
	return requirePending(p)
}

// change runs fn on a proposal that the caller sees, in a collection that their token reaches.
func (q Queue) change(
	ctx context.Context, id string, fn func(publish.Tx, *skill.Proposal, *skill.Collection) error,
) (p *skill.Proposal, err error) {
	err = q.config.Write(ctx, q.session, skill.Reader, func(tx publish.Tx) (err error) {
		var collection *skill.Collection
		if p, collection, err = q.Load(&tx.Reader, id); err != nil {
			return err
		}
		if err := q.session.RequireReach(p.Location()); err != nil {
			return err
		}
		if q.version != 0 && q.version != p.Version {
			return errChanged(p)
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
