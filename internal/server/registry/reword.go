package registry

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/review"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// UpdateProposal changes the caller's pending proposal, and opens it again if changes were requested.
// A new SKILL.md keeps the proposal's files.
func (s *Session) UpdateProposal(ctx context.Context, id string, markdown, note *string) (*skill.Proposal, error) {
	var edit edit
	if markdown != nil {
		edit = s.parseEdit(id, *markdown)
	}
	return s.changeProposal(ctx, id, func(tx publisher, p *skill.Proposal, _ *skill.Collection) error {
		if err := s.requireOwnPending(p); err != nil {
			return err
		}
		if markdown != nil {
			return s.reword(tx, p, draft{note: *cmp.Or(note, new(string))}, edit.over)
		}
		text := strings.TrimSpace(*cmp.Or(note, &p.Note))
		if err := skill.ValidateNote("note", text); err != nil || text == p.Note && p.State == skill.Open {
			return err
		}
		p.Note, p.State = text, skill.Open
		return tx.Proposals.Save(p, skill.Updated)
	})
}

// UpdateProposedFile is UpdateProposal for one bundled file.
func (s *Session) UpdateProposedFile(ctx context.Context, id, path string, data []byte, note string) (*skill.Proposal, error) {
	return s.changeProposal(ctx, id, func(tx publisher, p *skill.Proposal, _ *skill.Collection) error {
		if err := s.requireOwnPending(p); err != nil {
			return err
		}
		return s.reword(tx, p, draft{note: note, blobs: blobOf(data)}, func(proposed *skill.Content) (*skill.Content, error) {
			content := *proposed
			return &content, replaceFile(&content, path, data)
		})
	})
}

func (s *Session) requireOwnPending(p *skill.Proposal) error {
	if p.Author != s.User {
		return skill.Errorf(skill.Forbidden, "only its author, %s, may update %s; comment on it, or make a proposal of your own", p.Author, p.ID)
	}
	return requirePending(p)
}

// reword changes a proposal's words, and offers them against the skill's newest revision.
func (s *Session) reword(tx publisher, p *skill.Proposal, d draft, change func(*skill.Content) (*skill.Content, error)) error {
	if p.ContentID == "" || p.Rule != "" {
		return skill.Errorf(skill.Invalid, "%s is to %s, so it has no SKILL.md of its own to change", p.ID, p.Title())
	}
	proposed, err := tx.Content(p.ContentID)
	if err != nil {
		return err
	}
	d.replaces, d.details = new(*p), skill.ProposalDetails{Lesson: p.Lesson}
	if d.content, err = change(proposed); err != nil {
		return err
	}
	if p.SkillID == "" {
		d.current, err = liveOrNew(tx, p.Location(), d.content.Slug())
	} else {
		d.current, err = s.load(&tx.Reader, p.SkillID, true)
	}
	if err != nil {
		return err
	}
	if d.current.Location != p.Location() {
		return errMoved(p)
	}
	if p.Base > 0 && d.current.ID == p.SkillID && d.current.Number != p.Base {
		if d.content, err = rebase(tx, d.current, p.Base, d.content); err != nil {
			return err
		}
	}
	d.action = writeOf(d.current)
	next, err := tx.propose(d)
	if err == nil {
		*p = *next
	}
	return err
}

// rebase brings into proposed words what a skill has changed since a revision. Where both changed a line or a file, the proposal's stays.
func rebase(tx publisher, sk *skill.Skill, revision int, proposed *skill.Content) (*skill.Content, error) {
	base, err := tx.RevisionRecord(sk, revision)
	if err != nil || base.Purged() {
		return proposed, err
	}
	text, _ := review.Merge(string(skillmd.Format(&base.Content)), string(skillmd.Format(proposed)), string(skillmd.Format(&sk.Content)))
	document, err := skillmd.Parse([]byte(text), proposed.Name)
	if err != nil {
		return nil, skill.Errorf(skill.Conflict, "the proposal cannot be merged with revision %d; withdraw it, and propose the change again", sk.Number)
	}
	document.Files = review.MergeFiles(base.Files, proposed.Files, sk.Files)
	return &document.Content, nil
}
