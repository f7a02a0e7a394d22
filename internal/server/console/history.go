package console

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type historyPage struct {
	*registry.History
	Shown int
	// Restoring says that Diff is what restoring the revision would change, and not what it changed.
	Restoring bool
	Diff      []diffLine
	// UndoByRestore is the revision whose restoring undoes the one shown; UndoByEdit, the files in which an edit does,
	// with SKILL.md as "".
	UndoByRestore        int
	UndoByEdit           []string
	MayRestore, MayPurge bool
	// MayPropose is MayRestore where that takes a proposal.
	MayPropose bool
	// Proposes says that any change of the caller's takes one.
	Proposes bool
	// Counted says that the caller may read usage, to which a deleted skill has no other link.
	Counted bool
	// PurgedBy is who erased the revision shown; empty if nobody did.
	PurgedBy string
	// Recall is that of the revision shown; nil if it has none. Recalled is then its SKILL.md, for a reviewer.
	Recall   *skill.Recall
	Recalled string
	// MayLift includes by a proposal.
	MayRecall, MayLift bool
	// Before is where this page starts, and Older where the next does; 0 for none.
	Before, Older int
}

func showHistory(v *visit) error {
	const page = 20
	ctx := v.r.Context()
	before := v.number("before")
	history, err := v.History(ctx, v.r.PathValue("ref"), page, before)
	if err != nil {
		return err
	}
	v.follow(history.Location)
	p := historyPage{History: history, Shown: cmp.Or(v.number("revision"), history.Number), Before: before}
	pair, err := v.History(ctx, history.ID, 2, p.Shown+1)
	if err != nil {
		return err
	} else if len(pair.Revisions) == 0 || pair.Revisions[0].Number != p.Shown {
		return skill.Errorf(skill.NotFound, "%q has no revision %d; its newest is %d", history.Name, p.Shown,
			history.Number)
	}
	shown := pair.Revisions[0]
	earlier := skill.Revision{}
	p.Counted = v.User != ""
	p.PurgedBy = shown.PurgedBy
	if len(pair.Revisions) > 1 {
		earlier = pair.Revisions[1]
	}
	p.offerRecall(v, shown)
	restorable := p.PurgedBy == "" && p.Recall == nil && (p.Shown != history.Number || history.Deleted())
	p.MayRestore = restorable && v.mayWrite(history.Location)
	p.MayPropose = v.mustPropose(history.Location) && (restorable || history.Archived() && p.Recall == nil)
	p.MayPurge = v.RequirePurger(history.Layer()) == nil && !history.Purged()
	if n := len(history.Revisions); n > 0 && history.Revisions[n-1].Number > 1 {
		p.Older = history.Revisions[n-1].Number
	}
	p.Proposes = v.mustPropose(history.Location)
	if p.Proposes || v.mayWrite(history.Location) {
		p.offerUndo(earlier, shown)
	}
	p.Restoring = v.form.Has("restoring")
	if p.Restoring {
		newest, err := v.History(ctx, history.ID, 1, 0)
		if err != nil {
			return err
		}
		earlier = newest.Revisions[0]
	}
	diff, err := v.Compare(ctx, earlier, shown)
	if err != nil {
		return err
	}
	v.Audit().DeliveredOf(history.Skill, earlier, shown)
	p.Diff = fileDiffLines(diff)
	return v.render(http.StatusOK, "history", "History of "+history.Name, p)
}

// offerRecall shows the recall of a revision, or offers to make one.
func (p *historyPage) offerRecall(v *visit, shown skill.Revision) {
	if shown.Purged() {
		return
	}
	p.Recall = shown.Recall
	p.MayRecall = p.Recall == nil && v.mayRecall(p.Location)
	if p.Recall != nil && !shown.Blank() {
		p.Recalled = string(skillmd.Format(&shown.Content))
		p.MayLift = v.mayKeepUp(p.Skill, skill.Lifted)
	}
}

// offerUndo finds the ways to take back what one revision changed, and keep what later ones did.
func (p *historyPage) offerUndo(earlier, shown skill.Revision) {
	switch {
	case earlier.Number == 0 || earlier.Purged() || shown.Purged() || earlier.Recall != nil:
	case shown.Number == p.Number && (earlier.ContentID != shown.ContentID || !p.Live()):
		p.UndoByRestore = earlier.Number
	case p.Live() && shown.Recall == nil:
		if !bytes.Equal(skillmd.Format(&earlier.Content), skillmd.Format(&shown.Content)) {
			p.UndoByEdit = []string{""}
		}
		for _, f := range shown.Files {
			if slices.ContainsFunc(earlier.Files,
				func(was skill.File) bool { return was.Path == f.Path && was.Digest != f.Digest }) {
				p.UndoByEdit = append(p.UndoByEdit, f.Path)
			}
		}
	}
}

// Withdrawn says why the revision shown may no longer be read as it was; it is empty if it may.
func (p historyPage) Withdrawn() string {
	switch {
	case p.PurgedBy != "":
		return "This text was purged by " + p.PurgedBy + "."
	case p.Recall != nil:
		return sentence(p.Recall.Message())
	}
	return ""
}

func restoreRevision(v *visit) error {
	return v.submit(registry.Change{Action: skill.Restored, Revision: v.number("revision")})
}

func proposeRestore(v *visit) error {
	return v.submit(registry.Change{
		Action: skill.Restored, Revision: v.number("revision"), Review: access.Always, KeepProposal: true,
	})
}

// showUpstream shows how a skill differs from what was last imported.
func showUpstream(v *visit) error {
	e, err := v.fetch()
	if err != nil {
		return err
	}
	diff, err := v.UpstreamDiff(v.r.Context(), e.ID)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "upstream", e.Name+" and its source", struct {
		*catalog.Entry
		Diff []diffLine
	}{e, fileDiffLines(diff)})
}
