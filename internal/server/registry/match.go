package registry

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Match returns the skills that fit a task, best first.
// It goes by words alone when the embedding model does not answer in time.
func (s *Session) Match(ctx context.Context, options catalog.MatchOptions) ([]catalog.Match, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if model := s.registry.model; model != nil {
		signal := uint32(usedMeaning)
		_ = s.Meter.In(budget.Model, func() error { // a caller who asks too much at once gets words alone
			if model.InProcess() {
				defer s.Meter.ChargeSince(time.Now())
			}
			options.Meaning = model.MeaningOf(ctx, options.Task, options.Typed)
			return nil
		})
		if options.Meaning == nil {
			signal = lackedMeaning
		}
		s.signals.Or(signal)
	}
	return s.View().Ranking().Match(options), nil
}

// Turn prepares a chat message: it runs a slash command's skill, or offers the skills that fit an ordinary message.
// With a use, that is counted.
func (s *Session) Turn(
	ctx context.Context, message string, host []catalog.HostCommand, audience skill.Audience, use *skill.Use,
) (*catalog.Turn, error) {
	turn, err := s.View().Chat().Dispatch(message, host, audience)
	if err != nil || turn != nil && turn.Skill == nil {
		return turn, err
	}
	if turn != nil {
		_, err = s.Usage().Record(use, []skill.UseEvent{{Kind: skill.Invoked, Skill: turn.Skill.ID}}, true)
		return turn, err
	}
	matches, err := s.Match(ctx, catalog.MatchOptions{Task: message, First: catalog.LearnedSkillsCount})
	if err != nil {
		return nil, err
	}
	turn = &catalog.Turn{Message: message}
	turn.LearnedSkills, turn.Learned = s.View().Chat().LearnedSkills(matches, audience)
	return turn, s.Usage().Suggested(use, message, matches)
}

// The bits of Session.signals.
const (
	usedMeaning = 1 << iota
	lackedMeaning
)

// MatchedBy says what the session's matches went by: "words and meaning", or "words" if any
// had to do without the embedding model. It is empty with no model, or before the first match.
func (s *Session) MatchedBy() string {
	switch signals := s.signals.Load(); {
	case signals&lackedMeaning != 0:
		return "words"
	case signals&usedMeaning != 0:
		return "words and meaning"
	}
	return ""
}

// Suggest is Match for what a person typed: by default it also gives weaker candidates. With a use, they are counted.
func (s *Session) Suggest(ctx context.Context, prompt string, floor *float64, use *skill.Use) ([]catalog.Match, error) {
	matches, err := s.Match(ctx, catalog.MatchOptions{
		Task: prompt, First: skill.MaxSuggestions, MinConfidence: floor, Typed: true,
	})
	if err != nil {
		return nil, err
	}
	return matches, s.Usage().Suggested(use, prompt, matches)
}

// Featured returns the skills that a short list should describe.
func (s *Session) Featured(first int) ([]*catalog.Entry, error) {
	if err := catalog.CheckCount(first, skill.MaxPage); err != nil {
		return nil, err
	}
	if s.popularity == nil {
		s.popularity = s.registry.usage.Popularity()
	}
	return s.View().Ranking().Featured(first, s.popularity.Taken), nil
}

// PopularityUsed returns the counts by which Featured has ordered skills for this session; nil if it has not.
func (s *Session) PopularityUsed() *skill.Popularity { return s.popularity }

// Popularity returns the newest counts.
func (s *Session) Popularity() *skill.Popularity { return s.registry.usage.Popularity() }
