package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (query) SkillMatch(ctx context.Context, task string, first *int, minConfidence *float64, _ inUse) ([]catalog.Match, error) {
	return session(ctx).Match(ctx, catalog.MatchOptions{Task: task, First: or(first, 3), MinConfidence: minConfidence})
}

func (query) SlashCommands(ctx context.Context, host []catalog.HostCommand, _ inUse) ([]catalog.SlashCommand, error) {
	return session(ctx).View().SlashCommands(host)
}

func (query) Turn(ctx context.Context, message string, host []catalog.HostCommand, audience *skill.Audience, _ inUse) (*catalog.Turn, error) {
	return session(ctx).Turn(ctx, message, host, or(audience, skill.CLI))
}
