package publish

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Barring is the steps of a write that make, heed and lift recalls.
type Barring struct{ tx Tx }

// Barring returns those steps.
func (p Tx) Barring() Barring { return Barring{p} }

// Check refuses a skill whose content was recalled.
// A content that is new to the skill is also refused if it was recalled anywhere else that the writer sees.
// In a collection it is refused even if the writer cannot see that recall, and they are then told nothing more.
func (b Barring) Check(sk *skill.Skill, isNew bool) error {
	everywhere := skill.Viewer{User: b.tx.viewer.Owner(), Admin: true}
	all, err := b.tx.Recalls.OfContent(everywhere, sk.ContentID)
	if err != nil || len(all) == 0 {
		return err
	}
	seen, err := b.tx.Recalls.OfContent(b.tx.viewer, sk.ContentID)
	for _, r := range seen {
		if isNew || r.SkillID == sk.ID {
			const format = "this content cannot be published again: it was recalled as %s by %s (%s); " +
				"fix it, or lift the recall"
			return skill.RemedyLift.Of(r.SkillID).Errorf(skill.Conflict, format, skill.Quote(r.QualifiedName()), r.By,
				r.Reason)
		}
	}
	if err == nil && isNew && sk.Owner == "" {
		return skill.Errorf(skill.Conflict, "this content was recalled, so it cannot be shared; an admin can tell you why")
	}
	return err
}

// Recall bars some of a skill's contents. It only takes away, so it needs no review.
func (b Barring) Recall(sk *skill.Skill, contents []store.HeldContent, reason string) (*skill.Recall, error) {
	r := &skill.Recall{Reason: reason, By: b.tx.Actor(), At: b.tx.Now()}
	for _, c := range contents {
		r.Contents = append(r.Contents, c.RecalledContent)
	}
	if err := b.tx.Recalls.Add(sk, r); err != nil {
		return nil, err
	}
	// A lift that was proposed before would be approved without a thought of this recall.
	return r, b.tx.WithdrawAll(store.ProposalFilter{Subjects: []string{liftSubject(sk)}})
}

// Liftable returns the contents of the skill's last recall, or of the one that has a revision.
func (b Barring) Liftable(sk *skill.Skill, revision int) ([]skill.RecalledContent, error) {
	recalls, err := b.tx.Recalls.OfSkills(sk.ID)
	if err != nil {
		return nil, err
	}
	if len(recalls) == 0 {
		return nil, skill.Errorf(skill.Invalid, "nothing of %q is recalled", sk.QualifiedName())
	}
	if revision == 0 {
		return recalls[len(recalls)-1].Contents, nil
	}
	for _, r := range recalls {
		for _, c := range r.Contents {
			if slices.Contains(c.Revisions, revision) {
				return []skill.RecalledContent{c}, nil
			}
		}
	}
	return nil, skill.Errorf(skill.Invalid, "revision %d of %q is not recalled", revision, sk.QualifiedName())
}

// Lift ends the recall of some contents. If only that kept the skill from being live, it is so again.
func (b Barring) Lift(sk *skill.Skill, contents []skill.RecalledContent) error {
	if err := b.tx.guardReview(sk.Location); err != nil {
		return err
	}
	if err := b.tx.Recalls.Remove(sk, contents); err != nil {
		return err
	}
	if !slices.ContainsFunc(contents, func(c skill.RecalledContent) bool { return c.ID == sk.ContentID }) {
		return nil
	}
	next := *sk
	next.State = sk.Following(skill.Lifted)
	if next.State == sk.State {
		return nil
	}
	return b.tx.Publish(sk, next, skill.Lifted, nil)
}

// ProposeLift is Lift as the actor's proposal.
func (b Barring) ProposeLift(sk *skill.Skill, contents []skill.RecalledContent, note string) (*skill.Proposal, error) {
	if err := skill.ValidateNote("note", note); err != nil {
		return nil, err
	}
	next := &skill.Proposal{
		Collection: sk.Collection, Kind: skill.LiftRecall, Subject: liftSubject(sk), Name: sk.Name, SkillID: sk.ID,
		Base: sk.Number, Rules: sk.Rules, Action: skill.Lifted, ProposalDetails: skill.ProposalDetails{Lifts: contents},
		Author: b.tx.Actor(), Note: strings.TrimSpace(note),
	}
	earlier, err := b.tx.Proposals.List(store.ProposalFilter{
		Subjects: []string{next.Subject}, Author: next.Author, States: skill.PendingStates,
	})
	if err != nil {
		return nil, err
	}
	if err := b.tx.charge(Draft{}, firstPending(earlier), next); err != nil {
		return nil, err
	}
	return next, b.tx.saveOver(firstPending(earlier), next)
}

func liftSubject(sk *skill.Skill) string { return sk.ID + "/(lift)" }
