package client

import (
	"context"
	"iter"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ListAllNeeds yields every live skill of the scope, with what says what it needs. It stops after an error.
func (c *Client) ListAllNeeds(ctx context.Context) iter.Seq2[*Needing, error] {
	return paged(MaxPage, func(first int, after *string) ([]Needing, PageInfo, error) {
		response, err := ListNeeds(ctx, c, c.Scope(), first, after)
		return response.Skills.Nodes, response.Skills.PageInfo, err
	})
}

// Needs returns what the skill declares, and the programs of its tools' commands.
func (s *Needing) Needs() skill.Needs {
	var content skill.Content
	if s.Frontmatter != nil {
		_ = content.Frontmatter.UnmarshalJSON(*s.Frontmatter) // the response that held it was valid JSON
	}
	var commands []skill.ToolCommand
	for _, c := range s.ToolCommands {
		commands = append(commands, skill.ToolCommand(c))
	}
	return content.Needs().WithCommands(commands)
}
