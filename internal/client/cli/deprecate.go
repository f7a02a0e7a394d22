package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
)

type deprecateOptions struct {
	reason, successor string
	lift              bool
	review            *proposing
}

func newDeprecateCommand(a *app) *cobra.Command {
	opts := &deprecateOptions{}
	command := newSkillCommand(a, "deprecate", "Steer people from a skill to its successor")
	command.Long = "Stop offering a skill, and offer its successor for the same tasks. It still works by name, under a notice.\n" +
		"This writes `deprecated` and `replaced_by` in its frontmatter, so under review it is a proposal."
	flags := command.Flags()
	flags.StringVar(&opts.reason, "reason", "", "why; everyone who gets the skill is told it")
	flags.StringVar(&opts.successor, "use", "", "the `skill` to use instead")
	flags.BoolVar(&opts.lift, "lift", false, "offer the skill again")
	opts.review = addPropose(command)
	command.MarkFlagsOneRequired("reason", "lift")
	command.MarkFlagsMutuallyExclusive("lift", "reason")
	command.MarkFlagsMutuallyExclusive("lift", "use")
	return a.authoring(command, opts.run)
}

func (opts *deprecateOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	s, err := find(ctx, c, args[0], false)
	if err != nil {
		return err
	}
	name := strconv.Quote(s.QualifiedName)
	if opts.lift {
		response, err := client.LiftDeprecation(ctx, c, s.Id, opts.review.when(), opts.review.note)
		return printChanged(a, response.LiftDeprecation, err, name+" is no longer deprecated")
	}
	response, err := client.DeprecateSkill(ctx, c, c.Scope(), s.Id, opts.reason, opts.successor, opts.review.when(),
		opts.review.note)
	if err == nil && response.DeprecateSkill.Proposal == nil {
		defer a.notef("`skillgraph usage %s` shows who has yet to move.", s.Ref())
	}
	return printChanged(a, response.DeprecateSkill, err, "Deprecated "+name)
}
