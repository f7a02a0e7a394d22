package registry

import (
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Change is what a caller wants done to one skill, whichever surface they use.
type Change struct {
	// ID is that of the skill, or of a proposal of the caller's that is to be edited. A new skill has none.
	ID string
	// Action is Created, Updated, Restored, Reset, Archived, Pruned, Unarchived, Deleted, Moved, Taught or Lifted.
	Action skill.Action
	// Target is where Created and Moved put the skill.
	Target Target
	// Edit is for Created and Updated, Revision for Restored and Lifted, and Lesson for Taught.
	// A Lesson that Regenerates needs only Add. Revision is then the one that the model read, or 0 for the newest.
	Edit     Edit
	Revision int
	Lesson   skill.Lesson

	// Base is the skill's revision that the edit began from. What others have saved since is merged in.
	Base *int
	// Expected refuses the change unless the skill is at this revision, or the proposal at this version.
	Expected *int
	// Unarchive lets an edit bring back a skill that was archived after its Base.
	Unarchive bool

	// OnlyLive refuses the change unless the skill is live. Otherwise an edit revives one that was recalled.
	OnlyLive bool
	// Review says when a proposal is acceptable in place of a write.
	Review access.Review
	// KeepProposal refuses a change that would replace an open proposal of the caller's, and not be merged into it.
	KeepProposal bool
	// Note goes with a proposal. Batch is the key of the run that prunes the skill, or generates its examples.
	Note, Batch string
}

// Result is what became of a Change.
type Result struct {
	// Skill is as it is now. It is nil for one that is only proposed.
	Skill *catalog.Entry
	// Proposal is set if the change waits for review.
	Proposal *skill.Proposal
	// Merged says that others' changes were merged in.
	Merged bool
	// Version is that of the list afterwards.
	Version string
	// Dependents are the live skills that refer to the skill by a name that the change took away.
	Dependents []*catalog.Entry
}

// ErrArchivedMeanwhile refuses an edit of a skill that was archived after the edit began.
var ErrArchivedMeanwhile = skill.Errorf(skill.Conflict,
	"the skill was archived while you were editing it; bring it back first")
