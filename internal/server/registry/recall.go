package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// RecallOptions say what of a skill to take back.
type RecallOptions struct {
	Reason string
	// Revision is the one whose content is recalled. Without it all are, or with Restore the newest.
	Revision *int
	// Restore makes the last revision that is not recalled the newest. Under review that is proposed.
	Restore bool
	DryRun  bool
}

// Recalled is what a recall did.
type Recalled struct {
	Recall *skill.Recall
	// Copies are the other skills that the caller sees and that have the content too.
	Copies []Copy
	// Restored is the revision that takes the place of the recalled one; nil if none does.
	// Proposal is set if that waits for review.
	Restored *int
	Proposal *skill.Proposal
	Version  string
}

// Copy is another skill that has recalled content.
type Copy struct {
	ID, Name string
	// Recalled says that the recall reached it. It does wherever the caller may recall, and an admin's everywhere.
	Recalled bool
}

// Message says what the recall means for the copy.
func (c Copy) Message() string {
	if c.Recalled {
		return c.Name + " has the same content, which is recalled there too."
	}
	return c.Name + " has the same content, and keeps it. Ask its maintainers or an admin to recall it."
}

// Recall takes a skill's content back, at once and without review.
func (s *Session) Recall(ctx context.Context, id string, options RecallOptions) (*Recalled, error) {
	var r recalling
	err := s.write(ctx, skill.Reader, func(tx publish.Tx) (err error) {
		r = recalling{RecallOptions: options, session: s, tx: tx, result: Recalled{Copies: []Copy{}}}
		if r.skill, err = s.LoadSkill(&tx.Reader, id); err != nil {
			return err
		}
		if err := r.run(); err != nil || !options.DryRun {
			return err
		}
		r.result.Proposal = nil
		return errDryRun
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return nil, err
	}
	r.result.Version = s.View().Version()
	return &r.result, nil
}

// A recalling is a recall on its way through one transaction.
type recalling struct {
	RecallOptions
	session *Session
	tx      publish.Tx
	skill   *skill.Skill
	result  Recalled
}

func (r *recalling) run() error {
	place, err := placeAt(&r.tx.Reader, r.skill.Location)
	if err != nil {
		return err
	}
	if err := r.session.RequireRecaller(place); err != nil {
		return err
	}
	if r.Reason, err = skill.CleanReason(r.Reason); err != nil {
		return err
	}
	bad, good, err := r.sortContents()
	if err != nil {
		return err
	}
	if r.result.Recall, err = r.tx.Barring().Recall(r.skill, bad, r.Reason); err != nil {
		return err
	}
	if err := r.reachCopies(); err != nil || !r.Restore || !r.skill.Recalled() {
		return err
	}
	return r.restore(place, good)
}

// sortContents parts the skill's contents into those to recall and the rest. Each has the newest first.
func (r *recalling) sortContents() (bad, good []store.HeldContent, err error) {
	all, err := r.tx.Recalls.ContentsOf(r.skill.ID)
	if err != nil {
		return nil, nil, err
	}
	what := skill.Quote(r.skill.QualifiedName())
	bad = all
	if r.Revision != nil || r.Restore {
		chosen, err := r.tx.Revision(r.skill, *cmp.Or(r.Revision, &r.skill.Number))
		if err != nil {
			return nil, nil, err
		}
		what = skill.DescribeRevisions([]int{chosen.Number}) + " of " + what
		if bad, good, err = r.partBy(&chosen, all); err != nil {
			return nil, nil, err
		}
	}
	if len(bad) == 0 {
		return nil, nil, skill.Errorf(skill.Conflict, "%s is recalled already", what)
	}
	return bad, good, nil
}

// partBy finds a revision's content, and those that differ from it only in being deprecated or not.
func (r *recalling) partBy(
	chosen *skill.Revision, all []store.HeldContent,
) (same, others []store.HeldContent, _ error) {
	undeprecated := chosen.WithDeprecation(nil).Identify()
	for _, c := range all {
		isSame := c.ID == chosen.ContentID || c.ID == undeprecated
		if !isSame && c.Deprecated {
			content, err := r.tx.Content(c.ID)
			if err != nil {
				return nil, nil, err
			}
			isSame = content.SameButForDeprecation(&chosen.Content)
		}
		if isSame {
			same = append(same, c)
		} else {
			others = append(others, c)
		}
	}
	return same, others, nil
}

// reachCopies recalls the same content from other skills. A maintainer must not take another team's skill away
// by importing a copy of it, so only an admin's recall reaches them all.
func (r *recalling) reachCopies() error {
	var contents []skill.ContentID
	for _, c := range r.result.Recall.Contents {
		contents = append(contents, c.ID)
	}
	ids, err := r.tx.Recalls.Holders(contents)
	for i := 0; i < len(ids) && err == nil; i++ {
		if ids[i] != r.skill.ID {
			err = r.reach(ids[i])
		}
	}
	return err
}

func (r *recalling) reach(id string) error {
	other, err := r.tx.Skill(id)
	if err != nil {
		return err
	}
	held, err := r.tx.Recalls.ContentsOf(id)
	held = slices.DeleteFunc(held, func(c store.HeldContent) bool { return !r.result.Recall.Covers(c.ID) })
	if err != nil || len(held) == 0 {
		return err
	}
	place, err := placeAt(&r.tx.Reader, other.Location)
	if err != nil {
		return err
	}
	seen := r.session.View().Sees(other.Location)
	reaches := r.session.IsAdmin() || seen && r.session.RequireRecaller(place) == nil
	if seen {
		name := skill.RefIn(other.Collection.Name(), other.Name)
		if other.Owner != "" {
			name.Collection = skill.PrivateName
		}
		r.result.Copies = append(r.result.Copies, Copy{ID: id, Name: name.String(), Recalled: reaches})
	}
	if reaches {
		_, err = r.tx.Barring().Recall(other, held, r.Reason)
	}
	return err
}

// restore publishes, or under review proposes, the last content that is left.
func (r *recalling) restore(place access.Place, good []store.HeldContent) error {
	if len(good) == 0 {
		return skill.Errorf(skill.Invalid, "%q has no other revision to restore, so nothing was recalled",
			r.skill.QualifiedName())
	}
	content, err := r.tx.Content(good[0].ID)
	if err != nil {
		return err
	}
	route, err := access.DecideUpkeep(r.session.Caller, place, access.IfNeeded)
	if err != nil {
		return err
	}
	r.result.Restored = &good[0].Revisions[0]
	if route == access.Propose {
		r.result.Proposal, err = r.tx.Propose(publish.Draft{
			Current: r.skill, Content: content, Action: skill.Restored,
			Note: "This undoes a recalled revision: " + r.Reason,
		})
		return err
	}
	next := r.skill.With(*content)
	next.State = next.Following(skill.Restored)
	r.result.Recall.State = next.State
	return r.tx.Publish(r.skill, next, skill.Restored, nil)
}

// lift is the part of Submit that ends a recall.
func (s *submission) lift(route access.Route) error {
	contents, err := s.tx.Barring().Liftable(s.current, s.Revision)
	if err != nil {
		return err
	}
	if route == access.Write {
		return s.tx.Barring().Lift(s.current, contents)
	}
	s.proposal, err = s.tx.Barring().ProposeLift(s.current, contents, s.Note)
	return err
}

// checkEditable keeps an edit from giving recalled content back to someone who may not read it.
func (s *submission) checkEditable(place access.Place) error {
	if s.Action != skill.Updated || s.current.Live() || s.session.ReadsRecalled(place) {
		return nil
	}
	recalls, err := s.tx.Recalls.OfSkills(s.current.ID)
	if at := slices.IndexFunc(recalls, func(r skill.Recall) bool { return r.Covers(s.current.ContentID) }); at >= 0 {
		return recalls[at].Err()
	}
	return err
}

// screen marks a revision that was recalled, and withholds its content unless the caller reviews the skill.
func (s *Session) screen(sk *skill.Skill, r *skill.Revision) {
	r.Recall = s.View().Recalls().Covering(sk.ID, r.ContentID)
	place := access.Place{Owner: sk.Owner, Collection: s.View().Collections().At(sk.Location)}
	if r.Recall != nil && !s.ReadsRecalled(place) {
		r.Withhold()
	}
}
