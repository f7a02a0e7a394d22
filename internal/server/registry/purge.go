package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Purged is what a purge erased, and what it could not.
type Purged struct {
	ID, Name  string
	Revisions []int
	// Remnants are the erased parts and credentials that other revisions or proposals, which the caller sees, have too.
	// RemnantsCut says that there may be more.
	Remnants    []Remnant
	RemnantsCut bool
	// Dependents are the live skills that refer to a skill that was erased whole.
	Dependents []*catalog.Entry
	Version    string
}

// Purge erases the content of a revision and of the skill's others that have the same, or with no revision, of all.
// An admin may purge a shared skill, and an owner their private one.
func (s *Session) Purge(ctx context.Context, id string, revision *int, dryRun bool) (*Purged, error) {
	if err := s.Require(skill.Reader); err != nil {
		return nil, err
	}
	remnants, err := s.searchForLeaks(ctx, id, revision)
	if err != nil {
		return nil, err
	}
	var p purge
	err = s.write(ctx, skill.Reader, func(tx publish.Tx) (err error) {
		p = purge{tx: tx.Tx, remnants: remnants}
		if p.skill, err = s.loadToPurge(&tx.Reader, id); err != nil {
			return err
		}
		if err := checkPurge(tx, p.skill, revision); err != nil {
			return err
		}
		if err := p.unlink(revision); err != nil {
			return err
		} else if dryRun {
			return errDryRun
		}
		if revision == nil {
			if err := usage.ForgetPrompts(tx.Tx, p.skill.ID); err != nil {
				return err
			}
		}
		return tx.DeleteUnused()
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return nil, err
	}
	view := s.View()
	p.result.ID = p.skill.ID
	p.result.Name = p.skill.Name
	p.result.Remnants, p.result.RemnantsCut = remnants.result()
	p.result.Version = view.Version()
	if revision == nil {
		p.result.Dependents = view.Graph().ReferencedBy(view.Resolve(p.skill))
	}
	return &p.result, nil
}

// loadToPurge returns a skill that the caller may purge.
func (s *Session) loadToPurge(db *store.Reader, id string) (*skill.Skill, error) {
	sk, err := s.LoadSkill(db, id)
	if err != nil {
		return nil, err
	}
	return sk, s.RequirePurger(sk.Layer())
}

// checkPurge refuses a purge that would retire a reviewed skill.
func checkPurge(tx publish.Tx, sk *skill.Skill, revision *int) error {
	reviewed, err := tx.IsReviewed(sk.Location)
	if err != nil || !reviewed || revision != nil || !sk.Live() {
		return err
	}
	return skill.RemedyPropose.Errorf(skill.Forbidden, "%s has review on, and %q is live; propose to retire it first, "+
		"or if it cannot wait, turn review off, which is logged", sk.Where(), sk.Name)
}

// A purge is one in progress.
type purge struct {
	tx       *store.Tx
	skill    *skill.Skill
	result   Purged
	remnants *remnantSearch
}

func (p *purge) unlink(revision *int) error {
	selection, err := chooseToPurge(&p.tx.Reader, p.skill, revision)
	if err != nil {
		return err
	}
	copies, err := p.tx.PromotedCopies(p.skill.ID)
	if err != nil {
		return err
	}
	if err := p.recall(selection); err != nil {
		return err
	}
	erased, err := p.tx.Unlink(p.skill, selection)
	if err != nil || len(erased) == 0 {
		return err
	}
	var contents []skill.ContentID
	for _, r := range erased {
		p.result.Revisions = append(p.result.Revisions, r.Number)
		if !slices.Contains(contents, r.ContentID) {
			contents = append(contents, r.ContentID)
		}
	}
	if err := p.unlinkCopies(copies, selection, contents); err != nil {
		return err
	}
	return p.findRemnants(contents, selection.Rules)
}

// recall remembers what is to be erased, so that no import brings it back and clients drop their copies.
// A private skill leaves nothing behind, and a rule's text is not a content.
func (p *purge) recall(selection store.Selection) error {
	if p.skill.Owner != "" || selection.Rules != nil {
		return nil
	}
	held, err := p.tx.Recalls.ContentsOf(p.skill.ID)
	r := &skill.Recall{Reason: skill.PurgeReason, By: p.tx.Actor(), At: p.tx.Now()}
	for _, c := range held {
		if selection.Content == "" || c.ID == selection.Content {
			r.Contents = append(r.Contents, c.RecalledContent)
		}
	}
	if err != nil || r.Contents == nil {
		return err
	}
	return p.tx.Recalls.Add(new(*p.skill), r)
}

// chooseToPurge picks the revisions that hold the content of the numbered one, without the head's.
func chooseToPurge(db *store.Reader, sk *skill.Skill, number *int) (selection store.Selection, err error) {
	if number == nil {
		return selection, nil
	}
	chosen, err := db.Revision(sk, *number)
	if err != nil {
		return selection, err
	}
	selection.Content = chosen.ContentID
	if chosen.ContentID != sk.ContentID {
		return selection, nil
	}
	for _, rule := range chosen.Rules {
		if !slices.Contains(sk.Rules, rule) {
			selection.Rules = append(selection.Rules, rule)
		}
	}
	if selection.Rules == nil {
		return selection, skill.Errorf(skill.Conflict,
			"revision %d of %q has the same content as its newest; save a clean revision first, or purge the whole skill",
			*number, sk.Name)
	}
	return selection, nil
}

// unlinkCopies erases the same content from the archived copy that a promotion left in its author's layer.
func (p *purge) unlinkCopies(copies []skill.Skill, selection store.Selection, contents []skill.ContentID) error {
	for _, private := range copies {
		for _, selection.Content = range contents {
			if _, err := p.tx.Unlink(&private, selection); err != nil {
				return err
			}
		}
	}
	return nil
}

// findRemnants reads each erased content for the last time. It notes who else holds its parts, and deletes its vectors.
func (p *purge) findRemnants(contents []skill.ContentID, rules []skill.Rule) error {
	db := &p.tx.Reader
	if err := p.remnants.noteLeaks(db); err != nil {
		return err
	}
	// The examples' vector goes even if they stay, which costs only that a restart makes it again.
	passages := map[string]bool{embed.TextID(p.skill.Examples...): true}
	for _, id := range contents {
		content, err := p.tx.Content(id)
		if err != nil {
			return err
		}
		document := search.DocumentOf(content)
		passages[embed.TextID(document.Passage())] = true
		passages[embed.TextID(document.NotFor)] = true
		if err := p.remnants.noteContent(db, id, content); err != nil {
			return err
		}
	}
	for _, rule := range rules {
		if err := p.remnants.note(db, "rule "+rule.ID, nil, store.HoldingRule(rule)); err != nil {
			return err
		}
	}
	return p.tx.DeleteVectors(func(id string) bool {
		_, text := embed.SplitID(id)
		return passages[text]
	})
}
