package publish

import (
	"cmp"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Approve carries out a proposal. It reads it anew,
// since an earlier approval of the same write may have moved it to a newer revision.
func (p Tx) Approve(id, comment string) (*skill.Proposal, error) {
	proposal, err := p.Proposals.Get(id)
	if err != nil || !proposal.Pending() {
		return proposal, err
	}
	if err := CheckBase(&p.Reader, proposal); err != nil {
		return nil, err
	}
	proposal.State, proposal.DecidedBy, proposal.Bytes = skill.Approved, p.Actor(), 0
	if proposal.OfDefinition() {
		if err := p.Record(proposal, skill.Approved, comment); err != nil {
			return nil, err
		}
		return proposal, p.defineIfApproved(proposal)
	}
	sk, err := p.carryOut(proposal)
	if err != nil {
		return nil, err
	}
	proposal.SkillID = sk.ID
	if err := p.Record(proposal, skill.Approved, comment); err != nil || proposal.Kind == skill.TeachSkill {
		return proposal, err
	}
	return proposal, p.rebaseOthers(sk, proposal)
}

const mend = "its author must propose it again"

// CheckBase fails with a CONFLICT if what a proposal was made against has moved since.
func CheckBase(db *store.Reader, p *skill.Proposal) error {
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
		return skill.Errorf(skill.Conflict, "%s has gained a skill named %q since %s was made; %s", other.Where(),
			other.Name, p.ID, mend)
	}
	switch sk, err := db.Skill(p.SkillID); {
	case err != nil:
		return err
	case sk.Location != p.Location():
		return ErrMoved(p)
	case p.Kind == skill.TeachSkill && sk.Deleted():
		return skill.Errorf(skill.Conflict, "%q was deleted since %s was made", sk.Name, p.ID)
	case p.Kind != skill.TeachSkill && sk.Number != p.Base:
		return errStale(p, sk)
	}
	return nil
}

func errStale(p *skill.Proposal, sk *skill.Skill) error {
	const format = "%s was made against revision %d of %q, which is now at revision %d, by %s; %s"
	if !p.Refreshable() {
		return skill.Errorf(skill.Conflict, format, p.ID, p.Base, sk.Name, sk.Number, sk.Author, mend)
	}
	return skill.RemedyProposeAgain.Of(p.ID).Errorf(skill.Conflict, format, p.ID, p.Base, sk.Name, sk.Number,
		sk.Author, "its author or a maintainer can bring it up to date")
}

// ErrMoved refuses a proposal whose skill has left its collection.
func ErrMoved(p *skill.Proposal) error {
	return skill.Errorf(skill.Conflict, "%q has left %s since %s was made; withdraw the proposal", p.Name,
		p.Location().Where(), p.ID)
}

// carryOut makes the revision, and the examples, that a proposal asks for.
func (p Tx) carryOut(proposal *skill.Proposal) (sk *skill.Skill, err error) {
	sk = &skill.Skill{Location: proposal.Location()}
	if proposal.SkillID != "" {
		if sk, err = p.Skill(proposal.SkillID); err != nil {
			return nil, err
		}
	}
	// This lets this copy of the transaction change a reviewed skill, in the author's name.
	p.approved = proposal
	if proposal.Kind == skill.TeachSkill {
		return sk, p.Teach(sk, proposal.Lesson)
	}
	if proposal.Kind == skill.LiftRecall {
		return sk, p.Barring().Lift(sk, proposal.Lifts)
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
		next.Imported, next.Commit = cmp.Or(proposal.Upstream, proposal.ContentID), ""
		SetSource(&next, proposal.From, skill.Location{Collection: proposal.ImportedInto})
	case skill.Seeded:
		next.Seed = next.Slug()
	}
	if err := p.Publish(sk, next, proposal.Action, nil); err != nil {
		return nil, err
	}
	if err := p.Teach(sk, proposal.Lesson); err != nil {
		return nil, err
	}
	return sk, p.archivePrivate(proposal.Private)
}

// archivePrivate keeps a private skill that has been shared from hiding the shared one.
// One that its owner has changed since they proposed it stays.
func (p Tx) archivePrivate(shared skill.PrivateCopy) error {
	if shared.ID == "" {
		return nil
	}
	private, err := p.Skill(shared.ID)
	if err != nil || private == nil || !private.Live() || private.ContentID != shared.Content {
		return err
	}
	archived := *private
	archived.State = skill.StateArchived
	return p.Publish(private, archived, skill.Promoted, nil)
}

// rebaseOthers moves a skill's pending proposals to its new revision, where that loses nothing:
// a rule's text and the skill's own content do not overlap.
func (p Tx) rebaseOthers(sk *skill.Skill, approved *skill.Proposal) error {
	others, err := p.Proposals.List(store.ProposalFilter{
		SkillID: sk.ID, Collection: &sk.Collection, States: skill.PendingStates,
	})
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

func (p Tx) rebase(proposal *skill.Proposal, onto *skill.Skill) error {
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

func commentBytes(text string) int64 { return revisionBytes/4 + int64(len(text)) }

// Record saves a proposal after an action on it, with what the actor said, if anything.
func (p Tx) Record(proposal *skill.Proposal, action skill.Action, said string) error {
	if err := skill.ValidateNote("comment", said); err != nil {
		return err
	}
	said = strings.TrimSpace(said)
	if said != "" {
		if err := p.Proposals.AddComment(proposal.ID, action, said, commentBytes(said)); err != nil {
			return err
		}
	}
	if proposal.Pending() {
		return p.Proposals.Save(proposal, action)
	}
	upstream := proposal.Upstream
	proposal.Upstream = ""
	if err := p.Proposals.Save(proposal, action); err != nil {
		return err
	}
	return p.DeleteIfUnused(upstream)
}

// Comment is Record for an action that is nothing but a comment, which takes of its author's quota.
func (p Tx) Comment(proposal *skill.Proposal, action skill.Action, text string) error {
	if err := p.quota.take(p.Tx, p.Actor(), commentBytes(text)); err != nil {
		return err
	}
	return p.Record(proposal, action, text)
}
