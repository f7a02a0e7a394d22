package console

import (
	"fmt"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type recallPage struct {
	*registry.Recalled
	Impact *usage.Impact
	// Revision is nil when the whole skill is to go. Fallback is the one that can take its place; nil if none can.
	Revision, Fallback *int
	Newest             int
}

func (v *visit) mayRecall(l skill.Location) bool {
	return v.RequireRecaller(access.Place{Owner: l.Owner, Collection: v.View().Collections().At(l)}) == nil
}

func recallOptions(v *visit) registry.RecallOptions {
	options := registry.RecallOptions{Reason: v.form.Get("reason"), Restore: v.form.Has("restore")}
	if v.form.Has("revision") {
		options.Revision = new(v.number("revision"))
	}
	return options
}

// showRecall says what a recall would take back, and from whom, and asks for the reason.
func showRecall(v *visit) (err error) {
	ctx, id := v.r.Context(), v.r.PathValue("ref")
	options := recallOptions(v)
	options.Reason, options.DryRun = "a preview", true
	page := recallPage{Revision: options.Revision}
	if page.Newest, err = v.newestRevision(); err != nil {
		return err
	}
	if page.Recalled, err = v.Recall(ctx, id, options); err != nil {
		return err
	}
	if options.Revision != nil {
		options.Restore = true
		if restoring, none := v.Recall(ctx, id, options); none == nil {
			page.Fallback = restoring.Restored
		}
	}
	if page.Impact, err = v.Impact(ctx, id); err != nil {
		return err
	}
	return v.render(http.StatusOK, "recall", "Recall "+page.Recall.Name, page)
}

func recallSkill(v *visit) error {
	done, err := v.Recall(v.r.Context(), v.r.PathValue("ref"), recallOptions(v))
	switch {
	case err != nil:
		return err
	case done.Proposal != nil:
		return v.done(proposalPath(done.Proposal.ID))
	}
	return v.done(skillPath(done.Recall.SkillID) + "/history")
}

// newestRevision returns the number of that of the skill which the address names, in any state.
func (v *visit) newestRevision() (int, error) {
	history, err := v.History(v.r.Context(), v.r.PathValue("ref"), 0, 0)
	if err != nil {
		return 0, err
	}
	return history.Number, nil
}

// checkRecallIsAsShown keeps a form from lifting a later recall than its user read. A recall makes no revision.
func checkRecallIsAsShown(v *visit) error {
	if !v.form.Has("recall") {
		return nil
	}
	history, err := v.History(v.r.Context(), v.r.PathValue("ref"), 1, v.number("revision")+1)
	if err != nil || len(history.Revisions) == 0 {
		return err
	}
	if now := history.Revisions[0].Recall; now != nil && now.Message() != v.form.Get("recall") {
		return errChanged("the recall")
	}
	return nil
}

func liftRecall(v *visit) error {
	if err := checkRecallIsAsShown(v); err != nil {
		return err
	}
	id := v.r.PathValue("ref")
	result, err := v.Submit(v.r.Context(), registry.Change{
		ID: id, Action: skill.Lifted, Revision: v.number("revision"), Review: access.IfNeeded,
	})
	if err != nil || result.Proposal != nil {
		return v.showResult(result, err)
	}
	return v.done(skillPath(id) + "/history") // since the skill may be deleted
}

func deprecateSkill(v *visit) error {
	d := &skill.Deprecation{Reason: v.form.Get("reason"), Successor: v.form.Get("successor")}
	if v.form.Has("lift") {
		d = nil
	}
	change := registry.Change{ID: v.r.PathValue("ref"), Review: access.IfNeeded}
	return v.showResult(v.Deprecate(v.r.Context(), change, d))
}

// showRecalled leads from a recalled skill's page to its history, which says why, and what can be done.
func (v *visit) showRecalled(refusal error) error {
	history, err := v.History(v.r.Context(), v.r.PathValue("ref"), 0, 0)
	if err != nil || history.Purged() {
		return refusal
	}
	path := skillPath(history.ID) + "/history"
	if v.form.Has("revision") {
		path += fmt.Sprint("?revision=", v.number("revision"))
	}
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// orToRepair gives a reviewer the newest revision of a recalled skill, to edit, in place of a fetch's refusal.
func (v *visit) orToRepair(e *catalog.Entry, refusal error) (*catalog.Entry, error) {
	if !skill.Is(refusal, skill.Recalled) {
		return e, refusal
	}
	history, err := v.History(v.r.Context(), v.r.PathValue("ref"), 1, 0)
	if err != nil || history.Revisions[0].Blank() {
		return nil, refusal
	}
	v.follow(history.Location)
	whole := *history.Skill
	whole.Revision = history.Revisions[0]
	return v.View().ToRepair(whole), nil
}
