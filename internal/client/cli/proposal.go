package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newProposalCommand(a *app) *cobra.Command {
	return group("proposal", "List, review and discuss proposals",
		newListProposalsCommand(a),
		newShowProposalCommand(a),
		newApproveProposalCommand(a),
		newCommentOnProposalCommand(a),
		newRejectProposalCommand(a),
		newUpdateProposalCommand(a),
		newWithdrawProposalCommand(a),
		newWatchProposalsCommand(a),
	)
}

// inWords spells a value of an enum for people.
func inWords(value string) string { return strings.ToLower(strings.ReplaceAll(value, "_", " ")) }

type listProposalsOptions struct {
	filter client.ProposalFilter
	all    bool
}

func newListProposalsCommand(a *app) *cobra.Command {
	opts := &listProposalsOptions{}
	command := &cobra.Command{
		Use: "list", Short: "List the open proposals that you made or may review", Args: cobra.NoArgs,
	}
	command.Flags().StringVar(&opts.filter.Collection, "collection", "", "only this collection's")
	command.Flags().StringVar(&opts.filter.Author, "author", "", "only this user's")
	command.Flags().StringVar(&opts.filter.Batch, "batch", "", "only those of this batch")
	command.Flags().BoolVar(&opts.all, "all", false, "the approved, rejected and withdrawn ones too")
	return a.remote(command, opts.run)
}

func (opts *listProposalsOptions) run(ctx context.Context, a *app, c *client.Client, _ []string) error {
	if !opts.all {
		opts.filter.States = client.PendingStates
	}
	found, err := c.Proposals(ctx, opts.filter)
	if err != nil {
		return err
	}
	return a.print(found, func() {
		printTable(a, "ID\tSTATE\tAUTHOR\tUPDATED\tBATCH\tPROPOSES TO", found, func(p client.Proposal) []any {
			return []any{p.Id, inWords(p.State), p.Author, p.UpdatedAt, p.Batch, p.Title}
		})
	})
}

// proposalIDs puts a batch's open proposals, oldest first, in the place of its id.
func proposalIDs(ctx context.Context, c *client.Client, refs []string) (ids []string, _ error) {
	for _, ref := range refs {
		members := []client.Proposal{{Id: ref}}
		if skill.IsBatchID(ref) {
			var err error
			if members, err = c.Proposals(ctx,
				client.ProposalFilter{Batch: ref, States: client.PendingStates}); err != nil {
				return nil, err
			} else if len(members) == 0 {
				return nil, skill.Errorf(skill.NotFound,
					"the batch %s has no open proposal that you made or may review", ref)
			}
		}
		for _, p := range slices.Backward(members) {
			if !slices.Contains(ids, p.Id) {
				ids = append(ids, p.Id)
			}
		}
	}
	return ids, nil
}

// closing makes a command that ends each of the proposals that its arguments name.
func closing(
	a *app, command *cobra.Command, end func(context.Context, *client.Client, string) (client.Proposal, error),
) *cobra.Command {
	command.Args = cobra.MinimumNArgs(1)
	return a.remote(command, func(ctx context.Context, a *app, c *client.Client, args []string) error {
		ids, err := proposalIDs(ctx, c, args)
		var ended []client.Proposal
		for i := 0; i < len(ids) && err == nil; i++ {
			var p client.Proposal
			p, err = end(ctx, c, ids[i])
			if err == nil {
				ended = append(ended, p)
			}
		}
		return printDecided(a, ended, err)
	})
}

// printDecided prints the proposals that were decided, even if an error stopped the others.
func printDecided(a *app, decided []client.Proposal, stopped error) error {
	if stopped != nil && a.json {
		return stopped
	}
	err := a.print(decided, func() {
		for _, p := range decided {
			a.printf("%-9s %s, to %s", inWords(p.State), p.Id, skill.OneLine(p.Title))
		}
	})
	if stopped != nil {
		return stopped
	}
	return err
}

func addComment(command *cobra.Command) *string {
	return command.Flags().StringP("comment", "m", "", "say why")
}

func newRejectProposalCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "reject ID|BATCH...", Short: "Close proposals without their change"}
	comment := addComment(command)
	return closing(a, command, func(ctx context.Context, c *client.Client, id string) (client.Proposal, error) {
		response, err := client.RejectProposal(ctx, c, id, *comment)
		return response.RejectProposal, err
	})
}

func newWithdrawProposalCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "withdraw ID|BATCH...", Short: "Take back your own proposals"}
	return closing(a, command, func(ctx context.Context, c *client.Client, id string) (client.Proposal, error) {
		response, err := client.WithdrawProposal(ctx, c, id)
		return response.WithdrawProposal, err
	})
}

type commentOnProposalOptions struct {
	changes bool
}

func newCommentOnProposalCommand(a *app) *cobra.Command {
	opts := &commentOnProposalOptions{}
	command := &cobra.Command{
		Use: "comment ID TEXT...", Short: "Comment on a proposal, or ask for changes", Args: cobra.MinimumNArgs(2),
	}
	command.Flags().BoolVar(&opts.changes, "request-changes", false, "mark it as waiting for its author; for reviewers")
	return a.remote(command, opts.run)
}

func (opts *commentOnProposalOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	text, err := a.message(args[1:])
	if err != nil {
		return err
	}
	response, err := client.CommentOnProposal(ctx, c, args[0], text, opts.changes)
	if err != nil {
		return err
	}
	p := response.CommentOnProposal
	return a.print(p, func() { a.printf("Commented on %s. Its state: %s.", p.Id, inWords(p.State)) })
}

type updateProposalOptions struct {
	flags *pflag.FlagSet
}

func newUpdateProposalCommand(a *app) *cobra.Command {
	opts := &updateProposalOptions{}
	command := &cobra.Command{
		Use: "update ID", Short: "Replace the SKILL.md or the note of your own proposal", Args: cobra.ExactArgs(1),
		Long: "Replace the SKILL.md or the note of your own proposal. `skillgraph edit ID` opens it in an editor.\n" +
			"To change its other files, propose the folder again.",
	}
	opts.flags = command.Flags()
	command.Flags().String("file", "", "the new SKILL.md; - is standard input")
	command.Flags().StringP("note", "m", "", "the new note")
	command.MarkFlagsOneRequired("file", "note")
	return a.remote(command, opts.run)
}

func (opts *updateProposalOptions) run(ctx context.Context, a *app, c *client.Client, args []string) (err error) {
	markdown := given(opts.flags, "file")
	if markdown != nil {
		if *markdown, err = a.readText(*markdown); err != nil {
			return err
		}
	}
	response, err := client.UpdateProposal(ctx, c, args[0], markdown, given(opts.flags, "note"))
	return printProposed(a, response.UpdateProposal, err)
}

func newWatchProposalsCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "watch", Short: "Print what happens to the proposals that you made or may review", Args: cobra.NoArgs,
	}
	return a.remote(command, func(ctx context.Context, a *app, c *client.Client, _ []string) error {
		return untilInterrupted(ctx, c.WatchProposals(ctx, func(e client.ProposalEvent) error {
			return a.print(e, func() {
				a.printf("%s %s by %s: %s", e.ID, inWords(e.Action), e.Actor, skill.OneLine(e.Title))
			})
		}, a.noteLost))
	})
}
