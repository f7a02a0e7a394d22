package client

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// proposalsPerPage is the most that the server lists at once.
const proposalsPerPage = 200

// PendingStates are those of a proposal that is not decided.
var PendingStates = []string{string(skill.Open), string(skill.ChangesRequested)}

// ProposalFilter selects among the proposals that the caller may see. A field that is not set selects all.
type ProposalFilter struct {
	States                    []string
	Collection, Author, Batch string
}

// Proposals returns all that a filter selects, newest first.
func (c *Client) Proposals(ctx context.Context, f ProposalFilter) ([]Proposal, error) {
	all := []Proposal{}
	for p, err := range paged(proposalsPerPage, func(first int, after *string) ([]Proposal, PageInfo, error) {
		response, err := ListProposals(ctx, c, f.States, f.Collection, f.Author, f.Batch, first, after)
		return response.Proposals.Nodes, response.Proposals.PageInfo, err
	}) {
		if err != nil {
			return nil, err
		}
		all = append(all, *p)
	}
	return all, nil
}

// ProposalEvent is something that happened to a proposal.
type ProposalEvent struct {
	Action     string    `json:"action"`
	Actor      string    `json:"actor"`
	At         time.Time `json:"at"`
	ID         string    `json:"id"`
	Title      string    `json:"title"`
	Collection string    `json:"collection"`
	State      string    `json:"state"`
}

// WatchProposals follows the proposals as Watch does the list.
// What happens while the server is out of reach is not sent.
func (c *Client) WatchProposals(ctx context.Context, onEvent func(ProposalEvent) error, onLost func(error)) error {
	const query = `subscription { event: proposalsChanged { action actor at id title collection state } }`
	return follow(ctx, c, subscription[ProposalEvent]{query: query, onEvent: onEvent}, onLost)
}
