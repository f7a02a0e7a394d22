package client

import (
	"context"
	"iter"
)

// MaxPage is the most skills that the server gives at once.
const MaxPage = 1000

// ListAll returns up to limit skills (0 for all) as one list, every page of which is of the same version.
func (c *Client) ListAll(ctx context.Context, limit int, archived, includeUserOnly bool) (*List, error) {
	const restarts = 5
	all := &List{}
	for restarted := 0; ; {
		first := MaxPage
		if limit > 0 {
			first = min(first, limit-len(all.Nodes))
		}
		response, err := ListSkills(ctx, c, first, all.PageInfo.EndCursor, archived, includeUserOnly)
		if err != nil {
			return nil, err
		}
		page := &response.Skills
		if len(all.Nodes) > 0 && page.ContentDigest != all.ContentDigest {
			if restarted++; restarted > restarts {
				return nil, &Error{unavailable, "the list kept changing while it was read; try again once the writes are done"}
			}
			all = &List{}
			continue
		}
		if len(all.Nodes) > 0 {
			page.Nodes = append(all.Nodes, page.Nodes...)
		}
		if all = page; !all.PageInfo.HasNextPage || len(all.Nodes) == limit {
			return all, nil
		}
	}
}

// FetchAll yields every live skill whole, in order of name. It stops after an error.
func (c *Client) FetchAll(ctx context.Context, audience string) iter.Seq2[*Skill, error] {
	return func(yield func(*Skill, error) bool) {
		for first, page := 100, (PageInfo{HasNextPage: true}); page.HasNextPage; {
			response, err := FetchSkills(ctx, c, first, page.EndCursor, audience)
			if HasCode(err, "TOO_LARGE") && first > 1 {
				first /= 2
				continue
			} else if err != nil {
				yield(nil, err)
				return
			}
			for i := range response.Skills.Nodes {
				if !yield(&response.Skills.Nodes[i], nil) {
					return
				}
			}
			page = response.Skills.PageInfo
		}
	}
}
