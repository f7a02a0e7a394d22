package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Match returns the skills that fit a task, best first.
func (s *Session) Match(_ context.Context, options catalog.MatchOptions) ([]catalog.Match, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	return s.View().Match(options), nil
}

// Turn prepares a chat message: it runs a slash command's skill, or offers the skills that fit an ordinary message.
func (s *Session) Turn(ctx context.Context, message string, host []catalog.HostCommand, audience skill.Audience) (*catalog.Turn, error) {
	if turn, err := s.View().Dispatch(message, host, audience); turn != nil || err != nil {
		return turn, err
	}
	matches, err := s.Match(ctx, catalog.MatchOptions{Task: message, First: catalog.LearnedSkillsCount})
	return &catalog.Turn{Message: message, LearnedSkills: catalog.LearnedSkills(matches, audience)}, err
}
