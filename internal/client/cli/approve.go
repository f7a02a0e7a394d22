package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type approveProposalOptions struct {
	flags   *pflag.FlagSet
	comment *string
	yes     bool
	digest  string
}

func newApproveProposalCommand(a *app) *cobra.Command {
	opts := &approveProposalOptions{}
	command := &cobra.Command{
		Use: "approve ID|BATCH...", Short: "Approve proposals as you last saw them", Args: cobra.MinimumNArgs(1),
		Long: "Approve proposals as `skillgraph proposal show` last showed them. If one or its skill has changed since, none is approved.\n" +
			"One that you have not seen is shown first. Over 1,000 cannot be approved in one step, so it asks before it takes several.",
	}
	opts.flags = command.Flags()
	opts.comment = addComment(command)
	addYes(command, &opts.yes)
	command.Flags().StringVar(&opts.digest, "digest", "",
		"approve only the content with this digest, as show prints it")
	return a.remote(command, opts.run)
}

func (opts *approveProposalOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	approvals := []client.Approval{{Id: args[0], Digest: opts.digest}}
	if given(opts.flags, "digest") == nil {
		var err error
		if approvals, err = asShown(ctx, a, c, args, opts.yes); err != nil {
			return err
		}
	} else if len(args) > 1 || skill.IsBatchID(args[0]) {
		return usagef("--digest is for one proposal")
	}
	var approved []client.Proposal
	for some := range slices.Chunk(approvals, skill.MaxApprovals) {
		response, err := client.ApproveProposals(ctx, c, some, *opts.comment)
		if err != nil {
			return printDecided(a, approved, err)
		}
		for _, p := range response.ApproveProposals {
			approved = append(approved, p)
			_ = os.Remove(shownPath(c, p.Id)) // it is only in the way
		}
	}
	return printDecided(a, approved, nil)
}

// asShown names each proposal as the user last saw it. It shows those that they have not seen, and asks.
func asShown(
	ctx context.Context, a *app, c *client.Client, refs []string, confirmed bool,
) (approvals []client.Approval, _ error) {
	ids, err := proposalIDs(ctx, c, refs)
	if err != nil {
		return nil, err
	}
	unseen := 0
	for _, id := range ids {
		if digest, err := os.ReadFile(shownPath(c, id)); err == nil {
			approvals = append(approvals, client.Approval{Id: id, Digest: string(digest)})
			continue
		}
		response, err := client.ExamineProposal(ctx, c, id)
		if err != nil {
			return nil, err
		}
		p := response.Proposal
		if !p.MayDecide || p.Conflict != nil { // the server refuses it, and says why
			return []client.Approval{{Id: id, Digest: p.Digest}}, nil
		}
		a.preview("%s\n\n", describeProposal(p))
		approvals = append(approvals, client.Approval{Id: id, Digest: p.Digest})
		unseen++
	}
	inSteps := len(approvals) > skill.MaxApprovals
	if inSteps {
		a.notef("These are approved %d at a time. If one has changed, those of the earlier steps stay approved.",
			skill.MaxApprovals)
	}
	if (unseen > 0 || inSteps) && !confirmed {
		err = a.confirm("Approve "+count(len(approvals), "proposal")+"?", "nothing was approved")
	}
	return approvals, err
}
