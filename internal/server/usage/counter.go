package usage

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Counter counts one caller's uses, and reports to them.
type Counter struct {
	// recorder is nil on a server that does not count.
	recorder *Recorder
	session  *replica.Session
}

// For returns a session's counter. The recorder may be nil.
func (r *Recorder) For(s *replica.Session) Counter { return Counter{r, s} }

// Suggested notes the matches that were offered for a prompt. Like the methods below, it does nothing without a use.
func (c Counter) Suggested(use *skill.Use, prompt string, matches []catalog.Match) error {
	if counting, err := c.startCounting(use, true); !counting {
		return err
	}
	for _, m := range matches {
		if !slices.Contains(use.Offered, m.Item.Name) {
			c.count(use, skill.Suggested, m.Item, m.Item.Number)
		}
	}
	c.keepTask(use, prompt, matches)
	return nil
}

// Searched notes a match that is delivered whole, so that the best skill counts as fetched.
func (c Counter) Searched(use *skill.Use, task string, matches []catalog.Match) error {
	if counting, err := c.startCounting(use, true); !counting {
		return err
	}
	if len(matches) == 0 {
		c.keepTask(use, task, nil)
	} else {
		c.count(use, skill.Fetched, matches[0].Item, matches[0].Item.Number)
	}
	return nil
}

// Record counts what a client reports, and returns how many it counted.
// It passes over skills that the caller does not see.
// It writes nothing that anyone is given, so any caller may.
func (c Counter) Record(use *skill.Use, events []skill.UseEvent, notePins bool) (counted int, _ error) {
	if len(events) > skill.MaxUseEvents {
		return 0, skill.Errorf(skill.TooLarge, "the request has %d events; the limit is %d", len(events),
			skill.MaxUseEvents)
	}
	if counting, err := c.startCounting(use, notePins); !counting {
		return 0, err
	}
	view := c.session.View().WithoutHints()
	for _, event := range events {
		e, err := view.Find(event.Skill)
		if err != nil {
			continue
		}
		if event.Revision == 0 {
			event.Revision = e.Number
		}
		if newest := view.Newest(e.ID); event.Revision == e.Number ||
			newest != nil && 0 < event.Revision && event.Revision <= newest.Number {
			c.count(use, event.Kind, e, event.Revision)
			counted++
		}
	}
	return counted, nil
}

// startCounting reports whether a request is counted. wholeScope says that the request has all of its project's scope.
func (c Counter) startCounting(use *skill.Use, wholeScope bool) (bool, error) {
	if use == nil || c.recorder == nil {
		return false, nil
	}
	if err := use.Validate(); err != nil {
		return false, err
	}
	if use.Project == "" {
		return true, nil
	}
	collections := collectionsOf(c.session.View())
	scope := skill.ProjectScope{Project: use.ProjectID(), Collections: skill.JoinIDs(collections)}
	switch {
	case (wholeScope || len(collections) > 0) && !c.recorder.NoteScope(c.session.User, scope):
		use.Project, use.ProjectKey = OtherLabel, ""
	case wholeScope && c.session.User != "":
		c.recorder.NoteChoice(c.session.User, c.choiceOf(use.ProjectID()))
	}
	return true, nil
}

// collectionsOf returns those that a view draws on, beside the commons.
func collectionsOf(view *catalog.View) (ids []skill.CollectionID) {
	for _, location := range view.Watched() {
		if location.Collection != "" {
			ids = append(ids, location.Collection)
		}
	}
	return ids
}

func (c Counter) count(use *skill.Use, kind skill.UseKind, e *catalog.Entry, revision int) {
	c.recorder.Count(c.session.User, use, kind, e.ID, revision)
	if kind == skill.Fetched && c.keepsTasks(use) {
		c.recorder.Keep(c.session.User, use.ProjectID(), skill.KeptTask{Skill: e.ID})
	}
}

func (c Counter) keepsTasks(use *skill.Use) bool {
	return use.KeepTask && c.session.User != "" && c.recorder.KeepsPrompts() > 0
}

// keepTask keeps the start of a prompt, if the server and the project both agree and it is more than chatter.
func (c Counter) keepTask(use *skill.Use, prompt string, matches []catalog.Match) {
	if !c.keepsTasks(use) {
		return
	}
	const read = 8 * skill.MaxExampleLength // so that a credential is masked before it is cut
	text := skillmd.Mask(strings.ToValidUTF8(strings.ReplaceAll(prompt[:min(len(prompt), read)], "\x00", " "), ""))
	task := skill.KeptTask{Text: skill.Shorten(skill.OneLine(text), skill.MaxExampleLength)}
	task.Matched = len(matches) > 0 && matches[0].Confidence >= search.DefaultFloor
	task.Collections = collectionsOf(c.session.View())
	if search.HasSubject(task.Text) {
		c.recorder.Keep(c.session.User, use.ProjectID(), task)
	}
}
