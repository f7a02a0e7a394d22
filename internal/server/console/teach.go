package console

import (
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A lessonPage asks which skill a task should find.
type lessonPage struct {
	Task, Next string
	// Nearest are the best matches that the caller may teach.
	Nearest []*catalog.Entry
}

// teachSkill adds or removes an example.
func teachSkill(v *visit) error {
	lesson := skill.Lesson{Add: v.form["add"], Remove: v.form["remove"]}
	return v.submit(registry.Change{Action: skill.Taught, Lesson: lesson, Review: access.IfNeeded})
}

func showLesson(v *visit) error {
	if err := v.Require(skill.Reader); err != nil {
		return err
	}
	page := lessonPage{Task: skill.Shorten(skill.OneLine(v.form.Get("task")), skill.MaxExampleLength), Next: v.next()}
	v.UseEverywhere()
	nearest, err := v.Match(v.r.Context(),
		catalog.MatchOptions{Task: page.Task, First: fewFitting, MinConfidence: new(0.0)})
	if err != nil {
		return err
	}
	for _, m := range nearest {
		if v.mayKeepUp(m.Item.Skill, skill.Taught) {
			page.Nearest = append(page.Nearest, m.Item)
		}
	}
	return v.render(http.StatusOK, "teach", "Teach a task", page)
}

// settleTask teaches a task to a skill, or dismisses one that found nothing.
func settleTask(v *visit) error {
	task := v.form.Get("task")
	if v.form.Has("dismiss") {
		if err := v.DismissMiss(v.r.Context(), task); err != nil {
			return err
		}
		return v.done(v.next())
	}
	if err := v.Require(skill.Reader); err != nil {
		return err
	}
	v.UseEverywhere()
	e, err := v.View().Find(strings.TrimSpace(v.form.Get("skill")))
	if err != nil {
		return err
	}
	return v.showResult(v.Submit(v.r.Context(), registry.Change{
		ID: e.ID, Action: skill.Taught, Lesson: skill.Lesson{Add: []string{task}}, Review: access.IfNeeded,
	}))
}
