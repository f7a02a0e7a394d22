package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) SkillMatch(
	ctx context.Context, task string, first *int, minConfidence *float64, leaveOut *string, use *skill.Use, _ inUse,
) ([]catalog.Match, error) {
	s := session(ctx)
	matches, err := s.Match(ctx, catalog.MatchOptions{
		Task: task, First: or(first, 3), MinConfidence: minConfidence, LeaveOut: s.View().Newest(orZero(leaveOut)),
	})
	if err != nil {
		return nil, err
	}
	return matches, s.Usage().Searched(use, task, matches)
}

func (query) Suggestions(
	ctx context.Context, prompt string, minConfidence *float64, use *skill.Use, _ inUse,
) ([]catalog.Match, error) {
	return session(ctx).Suggest(ctx, prompt, minConfidence, use)
}

func (query) SlashCommands(ctx context.Context, host []catalog.HostCommand, _ inUse) ([]catalog.SlashCommand, error) {
	return session(ctx).View().Chat().SlashCommands(host)
}

func (query) Turn(
	ctx context.Context, message string, host []catalog.HostCommand, audience *skill.Audience, use *skill.Use, _ inUse,
) (*catalog.Turn, error) {
	return session(ctx).Turn(ctx, message, host, or(audience, skill.CLI), use)
}
