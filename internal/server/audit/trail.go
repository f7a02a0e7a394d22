package audit

import (
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Revision names one of a shared skill.
type Revision struct {
	Skill  string
	Number int
}

// Trail records what one request is delivered. Like its session, it is for one goroutine at a time.
type Trail struct {
	recorder  *Recorder
	session   *replica.Session
	delivered []Revision
	// bases has, by a proposal's id, the revision that it was made from.
	bases map[string]Revision
}

// For returns a session's trail.
func (r *Recorder) For(s *replica.Session) Trail { return Trail{recorder: r, session: s} }

// Delivered records that the caller is handed the text or a file of a skill, at the revision that it has.
func (t *Trail) Delivered(s *skill.Skill) { t.deliveredAt(s, s.Number) }

// DeliveredOf is Delivered for any of the skill's revisions. One that is blank has nothing to deliver.
func (t *Trail) DeliveredOf(s *skill.Skill, revisions ...skill.Revision) {
	for i := range revisions {
		if !revisions[i].Blank() {
			t.deliveredAt(s, revisions[i].Number)
		}
	}
}

func (t *Trail) deliveredAt(s *skill.Skill, number int) {
	switch {
	case t.recorder.Keeps() == 0 || s.Owner != "":
	case skill.IsProposalID(s.ID):
		t.add(t.bases[s.ID])
	default:
		t.add(Revision{s.ID, number})
	}
}

// Proposed makes a delivery of a proposal's content count as one of the revision that it was made from,
// since it has most of that text.
func (t *Trail) Proposed(p *skill.Proposal) {
	if t.bases == nil {
		t.bases = map[string]Revision{}
	}
	t.bases[p.ID] = Revision{p.SkillID, p.Base}
}

func (t *Trail) add(r Revision) {
	last := len(t.delivered) - 1
	if r.Skill == "" || r.Number == 0 || last >= 0 && t.delivered[last] == r {
		return
	}
	t.delivered = append(t.delivered, r)
	t.recorder.record(&t.session.Caller, t.delivered[last+1:])
}

// Revisions returns those that were recorded, for a cache to keep with the answer.
func (t *Trail) Revisions() []Revision { return t.delivered }

// Repeat records that the caller is handed an answer that was made for an earlier request.
func (t *Trail) Repeat(revisions []Revision) {
	if len(revisions) > 0 {
		t.recorder.record(&t.session.Caller, revisions)
	}
}
