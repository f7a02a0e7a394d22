package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type recallOptions struct {
	reason             string
	revision           func() *int
	restore, lift, yes bool
	review             *proposing
}

func newRecallCommand(a *app) *cobra.Command {
	opts := &recallOptions{}
	command := newSkillCommand(a, "recall", "Take a dangerous skill back everywhere, pinned projects included")
	command.Long = "Take a skill back at once, even under review. Nothing delivers it from then on, and it cannot be imported again.\n" +
		"Conversations are told at their next prompt, and copies are dropped. A machine that is offline keeps its copy until it is back.\n" +
		"You can then import or edit a fixed version as usual. The skill's maintainers and admins may recall it."
	flags := command.Flags()
	flags.StringVar(&opts.reason, "reason", "", "why; everyone who asks for the skill is told it")
	opts.revision = addRevision(command, "recall only this revision (default: all revisions, or the newest if you give --restore)")
	flags.BoolVar(&opts.restore, "restore", false, "make the last good revision the newest; under review, propose that")
	flags.BoolVar(&opts.lift, "lift", false, "end the skill's last recall, or that of --revision")
	opts.review = addPropose(command)
	command.Flags().BoolVarP(&opts.yes, "yes", "y", false, "at a terminal, do not ask first")
	command.MarkFlagsOneRequired("reason", "lift")
	command.MarkFlagsMutuallyExclusive("lift", "reason")
	command.MarkFlagsMutuallyExclusive("lift", "restore")
	command.MarkFlagsMutuallyExclusive("propose", "reason")
	return a.authoring(command, opts.run)
}

func (opts *recallOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	history, err := readHistory(ctx, c, args[0], 1)
	if err != nil {
		return err
	}
	if opts.lift {
		return opts.runLift(ctx, a, c, history.Id, history.Name)
	}
	planned, err := client.RecallSkill(ctx, c, history.Id, opts.reason, opts.revision(), opts.restore, true)
	if err != nil {
		return err
	}
	a.preview("This takes back %s.", describeRecalled(&planned.RecallSkill.Recall))
	previewRecall(a, &planned.RecallSkill)
	if err := previewImpact(ctx, a, c, history.Id); err != nil { // which must not hold up a recall
		a.notef("warning: it is not known who uses the skill: %s", err)
	}
	// A script is not asked: a recall only takes away, and can be lifted.
	if !opts.yes && isTerminal(a.in) {
		if err := a.confirm("Recall it?", "nothing was recalled"); err != nil {
			return err
		}
	}
	response, err := client.RecallSkill(ctx, c, history.Id, opts.reason, opts.revision(), opts.restore, false)
	if err != nil {
		return err
	}
	_, _ = a.cache(c, skill.CLI).RefreshRecalls(ctx) // the hook would do it too
	return a.print(response.RecallSkill, func() { printRecalled(a, &response.RecallSkill) })
}

func describeRecalled(r *client.Recall) string {
	return skill.DescribeRevisions(r.Revisions) + " of " + strconv.Quote(r.QualifiedName)
}

func previewRecall(a *app, planned *client.Recalled) {
	if planned.Restored != nil {
		a.preview("Revision %d takes its place.", *planned.Restored)
	}
	for _, other := range planned.Copies {
		a.preview("%s", other.Message)
	}
}

func printRecalled(a *app, done *client.Recalled) {
	a.printf("Recalled %s; version %s", describeRecalled(&done.Recall), done.Version)
	switch {
	case done.Proposal != nil:
		a.printf("Restoring revision %d waits for review: skillgraph proposal approve %s", *done.Restored,
			done.Proposal.Id)
	case done.Restored != nil:
		a.printf("Restored revision %d. A project that pins the recalled one gets it with `skillgraph update`.",
			*done.Restored)
	}
	a.notef("To undo the recall: skillgraph recall %s --lift", done.Recall.Ref())
}

func (opts *recallOptions) runLift(ctx context.Context, a *app, c *client.Client, id, name string) error {
	response, err := client.LiftRecall(ctx, c, id, opts.revision(), opts.review.when(), opts.review.note)
	if err := printChanged(a, response.LiftRecall, err, "Lifted the recall of "+strconv.Quote(name)); err != nil {
		return err
	}
	left, _ := a.cache(c, skill.CLI).RefreshRecalls(ctx) // the lift is done
	for _, r := range left.All {
		if r.SkillId == id && response.LiftRecall.Proposal == nil {
			a.notef("An earlier recall stays: %s", r.Message)
		}
	}
	return nil
}

// printChanged reports a change that may have become a proposal.
func printChanged(a *app, changed client.Changed, err error, done string) error {
	if err != nil {
		return err
	}
	if changed.Proposal != nil {
		return printProposed(a, *changed.Proposal, nil)
	}
	return a.print(changed, func() { a.printf("%s; version %s", done, changed.Version) })
}
