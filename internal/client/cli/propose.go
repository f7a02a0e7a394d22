package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const awaitsReview = "Agents get none of it until a reviewer approves. To review it: skillgraph proposal show %s"

func addNote(command *cobra.Command, note *string) {
	command.Flags().StringVarP(note, "note", "m", "", "tell the reviewers why, if this makes a proposal")
}

// proposing is the flags of a command that can propose its change instead of making it.
type proposing struct {
	wanted bool
	note   string
}

// when says when a proposal is acceptable. The server decides whether one is needed.
func (p *proposing) when() string {
	if p.wanted {
		return "ALWAYS"
	}
	return "IF_NEEDED"
}

func addPropose(command *cobra.Command) *proposing {
	var p proposing
	command.Flags().BoolVar(&p.wanted, "propose", false, "offer the change for review instead of making it")
	addNote(command, &p.note)
	return &p
}

type proposeOptions struct {
	importer.Options
	retire   bool
	revision func() *int
}

func newProposeCommand(a *app) *cobra.Command {
	opts := &proposeOptions{Options: importer.Options{Propose: true}}
	command := &cobra.Command{
		Use: "propose PATH|SKILL|PROPOSAL", Short: "Offer a new skill, a change or a retirement for review",
		Args: cobra.ExactArgs(1),
		Long: "Propose the skills in a folder, one of your private skills, or an earlier revision. Anyone who can read the collection may do this.\n" +
			"Reviewers see that content alone. To update your proposal, propose the skill again.\n" +
			"With a proposal's id, it merges in what the skill has changed since. A maintainer may do that to anyone's.",
	}
	flags := command.Flags()
	flags.StringVar(&opts.Collection, "collection", "",
		"the collection to propose it to (default: the one where this project gets that skill, or else the commons)")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "for a folder: say what would be proposed, and do nothing")
	addNote(command, &opts.Note)
	flags.BoolVar(&opts.retire, "retire", false, "propose to archive the skill")
	opts.revision = addRevision(command, "propose to go back to this revision")
	command.MarkFlagsMutuallyExclusive("retire", "revision")
	command.MarkFlagsMutuallyExclusive("retire", "collection")
	return a.authoring(command, opts.run)
}

func (opts *proposeOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	switch ref := args[0]; {
	case !opts.retire && opts.revision() == nil && isLocation(ref):
		return runImport(ctx, a, c, opts.Options, args)
	case opts.DryRun:
		return usagef("--dry-run is for a folder, and there is none at %s", skill.Quote(ref))
	case skill.IsProposalID(ref):
		return refreshProposal(ctx, a, c, ref, opts.Note)
	case opts.retire:
		return proposeRetirement(ctx, a, c, ref, opts.Note)
	default:
		return proposeCopy(ctx, a, c, ref, opts.revision(), opts.Options)
	}
}

// isLocation reports whether an argument is something to import, and not the name of a skill.
func isLocation(arg string) bool {
	_, err := os.Stat(arg)
	_, isRemote := source.ParseRemote(arg)
	return err == nil || isRemote || filepath.IsAbs(arg) || strings.HasPrefix(arg, ".")
}

func refreshProposal(ctx context.Context, a *app, c *client.Client, id, note string) error {
	response, err := client.RefreshProposal(ctx, c, id, note)
	if u := unmergedOf(err); u != nil {
		return fmt.Errorf("%w%s\nTo settle that, run `skillgraph edit %s`", err, u.Describe(), id)
	} else if err != nil {
		return err
	}
	return printProposed(a, *response.ChangeSkill.Proposal, nil)
}

func proposeRetirement(ctx context.Context, a *app, c *client.Client, ref, note string) error {
	s, err := find(ctx, c, ref, false)
	if err != nil {
		return err
	}
	response, err := client.ProposeRetirement(ctx, c, s.Id, note, "")
	return printProposed(a, response.ProposeRetirement, err)
}

func proposeCopy(ctx context.Context, a *app, c *client.Client, ref string, revision *int, o importer.Options) error {
	history, err := readHistory(ctx, c, ref, 1)
	if err != nil {
		return err
	}
	response, err := client.ProposeCopy(ctx, c, history.Id, revision, o.Collection, o.Note)
	if err := printProposed(a, response.ProposeCopy, err); err != nil {
		return err
	}
	if s, err := find(ctx, c, history.Id, false); err == nil && s.Collection() == "" && !s.Archived {
		a.notef("Its examples go with it. Approval archives your private copy, unless you change that meanwhile.")
	}
	return nil
}

func printProposed(a *app, p client.Proposal, err error) error {
	if err != nil {
		return err
	}
	return a.print(p, func() { sayProposed(a, p) })
}

// printAllProposed prints the proposals of a change to a tool or a schema: one for each collection that must approve.
func printAllProposed(a *app, all []client.Proposal, err error) error {
	if err != nil {
		return err
	}
	return a.print(all, func() {
		for _, p := range all {
			sayProposed(a, p)
		}
		if len(all) == 0 {
			a.printf("Proposed. It waits for reviewers whom you cannot see.")
		}
	})
}

func sayProposed(a *app, p client.Proposal) {
	if p.Version == 1 {
		a.printf("Proposed to %s as %s.", skill.OneLine(p.Title), p.Id)
	} else {
		a.printf("Proposed to %s as %s, now at version %d.", skill.OneLine(p.Title), p.Id, p.Version)
	}
	a.notef(awaitsReview, p.Id)
}
