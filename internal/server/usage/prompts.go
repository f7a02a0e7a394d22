package usage

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Miss is some kept prompts on one subject, for which no skill was found or fetched.
type Miss struct {
	Words []string
	Count int
	// Tasks are a few of them, newest first.
	Tasks []string
}

// SuggestedExample is a kept prompt after which a skill was fetched.
type SuggestedExample struct {
	Skill *catalog.Entry
	Task  string
	Count int
}

// Misses returns the largest groups. They are for editors.
func (u *Report) Misses(ctx context.Context) (misses []Miss, _ error) {
	const maxGroups, maxTasks = 50, 5
	missed, err := u.counter.missedPrompts(ctx, u.filter.Since)
	var tasks []string
	for _, t := range slices.Backward(missed) {
		if in := u.filter.Collection; in == nil || *in == "" || slices.Contains(t.Collections, *in) {
			tasks = append(tasks, t.Text)
		}
	}
	for _, topic := range search.Topics(tasks, maxGroups) {
		distinct := skill.Distinct(topic.Tasks)
		misses = append(misses, Miss{
			Words: topic.Words, Count: len(topic.Tasks), Tasks: distinct[:min(maxTasks, len(distinct))],
		})
	}
	return misses, err
}

// missedPrompts returns the kept prompts that found nothing, and that no skill has been taught since.
func (c Counter) missedPrompts(ctx context.Context, since skill.Day) ([]skill.KeptTask, error) {
	if err := c.session.Require(skill.Editor); err != nil {
		return nil, err
	}
	prompts, err := c.keptPrompts(ctx, since)
	if len(prompts) == 0 {
		return nil, err
	}
	taught := map[string]bool{}
	for e := range c.session.View().Everything() {
		for _, task := range e.Examples {
			taught[strings.ToLower(task)] = true
		}
	}
	return slices.DeleteFunc(prompts, func(t skill.KeptTask) bool {
		return t.Matched || t.Skill != "" || taught[strings.ToLower(t.Text)]
	}), err
}

// RequireMissed fails unless a task is among the misses that the caller may read.
func (c Counter) RequireMissed(ctx context.Context, task string) error {
	missed, err := c.missedPrompts(ctx, 0)
	if err == nil && !slices.ContainsFunc(missed, func(t skill.KeptTask) bool { return t.Text == task }) {
		return skill.Errorf(skill.NotFound, "%s is not among the tasks that found nothing", skill.Quote(task))
	}
	return err
}

// SuggestedExamples returns those for the skills that the caller maintains, most frequent first.
func (u *Report) SuggestedExamples(ctx context.Context) ([]SuggestedExample, error) {
	const maxExamples = 200
	all, err := u.counter.suggestedExamples(ctx, u.filter.Since, u.covers)
	return all[:min(maxExamples, len(all))], err
}

func (c Counter) suggestedExamples(
	ctx context.Context, since skill.Day, wanted func(*catalog.Entry) bool,
) (all []SuggestedExample, _ error) {
	prompts, err := c.keptPrompts(ctx, since)
	view := c.session.View()
	for _, p := range Pairings(prompts) {
		e := view.Newest(p.SkillID)
		if e == nil || !wanted(e) || e.Archived() || e.UserOnly || e.Has(p.Task) {
			continue
		}
		if e.Owner != "" || c.session.RequireReviewer(view.Collections().At(e.Location)) == nil {
			all = append(all, SuggestedExample{Skill: e, Task: p.Task, Count: p.Count})
		}
	}
	return all, err
}

// SuggestedAmong returns those of some tasks that are suggested to the caller as a skill's examples.
func (c Counter) SuggestedAmong(ctx context.Context, id string, tasks []string) ([]string, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	suggested, err := c.suggestedExamples(ctx, 0, func(e *catalog.Entry) bool { return e.ID == id })
	return slices.DeleteFunc(slices.Clone(tasks), func(task string) bool {
		return !slices.ContainsFunc(suggested, func(e SuggestedExample) bool { return strings.EqualFold(e.Task, task) })
	}), err
}

// keptPrompts returns those from projects whose collections the caller sees, oldest first,
// each with any skill that was fetched after it.
func (c Counter) keptPrompts(ctx context.Context, since skill.Day) ([]skill.KeptTask, error) {
	kept := c.recorder.KeepsPrompts()
	if kept == 0 {
		return nil, nil
	}
	const maxBytes = 12 << 20 // of all that are kept
	if err := c.session.Meter.Reserve(maxBytes); err != nil {
		return nil, err
	}
	tasks, err := replica.Read(ctx, c.session, func(db *store.Reader) ([]skill.KeptTask, error) {
		return db.Usage.Tasks(time.Now().Add(-kept))
	})
	hidden := func(id skill.CollectionID) bool { return !c.session.View().Sees(skill.Location{Collection: id}) }
	return slices.DeleteFunc(Answer(tasks), func(t skill.KeptTask) bool {
		return skill.DayOf(t.At) < since || slices.ContainsFunc(t.Collections, hidden)
	}), err
}

// ForgetPrompts erases the kept prompts after which a skill was fetched.
func ForgetPrompts(tx *store.Tx, id string) error {
	tasks, err := tx.Usage.Tasks(time.Time{})
	for _, p := range Pairings(Answer(tasks)) {
		if p.SkillID == id && err == nil {
			err = tx.Usage.ForgetTask(p.Task)
		}
	}
	return err
}
