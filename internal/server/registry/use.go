package registry

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/search"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// mostSuggestions is how many lines a prompt is worth.
const mostSuggestions = 3

// Suggest is Match for what a person typed: by default it also gives weaker candidates. With a use, they are counted.
func (s *Session) Suggest(ctx context.Context, prompt string, floor *float64, use *skill.Use) ([]catalog.Match, error) {
	matches, err := s.Match(ctx, catalog.MatchOptions{Task: prompt, First: mostSuggestions, MinConfidence: floor, Typed: true})
	if err != nil {
		return nil, err
	}
	return matches, s.recordSuggestions(use, prompt, matches)
}

func (s *Session) recordSuggestions(use *skill.Use, prompt string, matches []catalog.Match) error {
	if counting, err := s.startCounting(use, true); !counting {
		return err
	}
	for _, m := range matches {
		if !slices.Contains(use.Offered, m.Item.Name) {
			s.count(use, skill.Suggested, m.Item, m.Item.Number)
		}
	}
	s.keepTask(use, prompt, matches)
	return nil
}

// RecordSearch notes a match that is delivered whole, so that the best skill counts as fetched.
func (s *Session) RecordSearch(use *skill.Use, task string, matches []catalog.Match) error {
	if counting, err := s.startCounting(use, true); !counting {
		return err
	}
	if len(matches) == 0 {
		s.keepTask(use, task, nil)
	} else {
		s.count(use, skill.Fetched, matches[0].Item, matches[0].Item.Number)
	}
	return nil
}

// RecordUse counts what a client reports, and returns how many it counted. It passes over skills that the caller does not see.
// It writes nothing that anyone is given, so any caller may.
func (s *Session) RecordUse(use *skill.Use, events []skill.UseEvent, notePins bool) (counted int, _ error) {
	if len(events) > skill.MaxUseEvents {
		return 0, skill.Errorf(skill.TooLarge, "the request has %d events; the limit is %d", len(events), skill.MaxUseEvents)
	}
	if counting, err := s.startCounting(use, notePins); !counting {
		return 0, err
	}
	view := s.View().WithoutHints()
	for _, event := range events {
		e, err := view.Find(event.Skill)
		if err != nil {
			continue
		}
		if event.Revision == 0 {
			event.Revision = e.Number
		}
		if newest := view.Newest(e.ID); event.Revision == e.Number || newest != nil && 0 < event.Revision && event.Revision <= newest.Number {
			s.count(use, event.Kind, e, event.Revision)
			counted++
		}
	}
	return counted, nil
}

// startCounting reports whether a request is counted. wholeScope says that the request has all of its project's scope.
func (s *Session) startCounting(use *skill.Use, wholeScope bool) (bool, error) {
	if use == nil || s.registry.usage == nil {
		return false, nil
	}
	if err := use.Validate(); err != nil {
		return false, err
	}
	if use.Project == "" {
		return true, nil
	}
	collections := collectionsOf(s.View())
	scope := skill.ProjectScope{Project: use.Project, Collections: skill.JoinIDs(collections)}
	switch {
	case (wholeScope || len(collections) > 0) && !s.registry.usage.NoteScope(s.User, scope):
		use.Project = usage.OtherLabel
	case wholeScope && s.User != "":
		s.registry.usage.NotePins(s.User, use.Project, s.View().Pins())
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

func (s *Session) count(use *skill.Use, kind skill.UseKind, e *catalog.Entry, revision int) {
	s.registry.usage.Count(s.User, use, kind, e.ID, revision)
	if kind == skill.Fetched && s.keepsTasks(use) {
		s.registry.usage.Keep(s.User, use.Project, skill.KeptTask{Skill: e.ID})
	}
}

func (s *Session) keepsTasks(use *skill.Use) bool {
	return use.KeepTask && s.User != "" && s.registry.usage.KeepsPrompts() > 0
}

// keepTask keeps the start of a prompt, if the server and the project both agree and it is more than chatter.
func (s *Session) keepTask(use *skill.Use, prompt string, matches []catalog.Match) {
	if !s.keepsTasks(use) {
		return
	}
	const read = 8 * skill.MaxExampleLength // so that a credential is masked before it is cut
	text := skillmd.Mask(strings.ToValidUTF8(strings.ReplaceAll(prompt[:min(len(prompt), read)], "\x00", " "), ""))
	task := skill.KeptTask{Text: skill.Shorten(skill.OneLine(text), skill.MaxExampleLength)}
	task.Matched = len(matches) > 0 && matches[0].Confidence >= search.DefaultFloor
	task.Collections = collectionsOf(s.View())
	if search.HasSubject(task.Text) {
		s.registry.usage.Keep(s.User, use.Project, task)
	}
}

// Featured returns the skills that a short list should describe.
func (s *Session) Featured(first int) ([]*catalog.Entry, error) {
	if err := catalog.CheckCount(first, skill.MaxPage); err != nil {
		return nil, err
	}
	if s.popularity == nil {
		s.popularity = s.registry.usage.Popularity()
	}
	return s.View().Featured(first, s.popularity.Taken), nil
}

// PopularityUsed returns the counts by which Featured has ordered skills for this session; nil if it has not.
func (s *Session) PopularityUsed() *skill.Popularity { return s.popularity }

// Popularity returns the newest counts.
func (s *Session) Popularity() *skill.Popularity { return s.registry.usage.Popularity() }

// UsageTotals is all that this process has counted.
func (r *Registry) UsageTotals() skill.Counts { return r.usage.Totals() }
