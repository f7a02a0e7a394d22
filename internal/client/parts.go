package client

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// IsParts reports whether this is no skill, but the other parts of a plugin.
func (s *Summary) IsParts() bool { return s.Name == skill.PartsName }

// PartsOf returns the parts of a collection's plugin; nil if it has none.
func (c *Client) PartsOf(ctx context.Context, collection string) (*Skill, error) {
	response, err := GetParts(ctx, c, collection, string(skill.CLI))
	if err != nil {
		return nil, err
	}
	return response.Collection.Parts, nil
}
