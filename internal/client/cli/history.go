package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type historyOptions struct {
	limit int
}

func newHistoryCommand(a *app) *cobra.Command {
	opts := &historyOptions{}
	command := newSkillCommand(a, "history", "List a skill's revisions, even if it is archived or deleted")
	command.Flags().IntVar(&opts.limit, "limit", 0, "show at most this many (default: all)")
	return a.authoring(command, opts.run)
}

func (opts *historyOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	history, err := readHistory(ctx, c, args[0], opts.limit)
	if err != nil {
		return err
	}
	return a.print(history, func() {
		printTable(a, "REVISION\tWHEN\tAUTHOR\tACTION\tNAME", history.Revisions,
			func(r client.SkillHistorySkillHistoryRevisionsRevision) []any {
				action := inWords(r.Action)
				if r.Approver != nil {
					action += ", approved by " + *r.Approver
				}
				if r.PurgedBy != nil {
					action += ", purged by " + *r.PurgedBy
				} else if r.Recall != nil {
					action += ", recalled by " + r.Recall.By + ": " + skill.Shorten(r.Recall.Reason, 60)
				}
				return []any{r.Number, r.CreatedAt, r.Author, action, r.Name}
			})
	})
}

func readHistory(
	ctx context.Context, c *client.Client, ref string, limit int,
) (*client.SkillHistorySkillHistory, error) {
	const page = 50
	var all client.SkillHistorySkillHistory
	for before := (*int)(nil); before == nil || *before > 1 && len(all.Revisions) != limit; {
		first := page
		if limit > 0 {
			first = min(page, limit-len(all.Revisions))
		}
		response, err := client.SkillHistory(ctx, c, c.Scope(), ref, first, before)
		if err != nil {
			return nil, err
		}
		earlier := all.Revisions
		all = response.SkillHistory
		all.Revisions = append(earlier, all.Revisions...)
		ref, before = all.Id, &all.Revisions[len(all.Revisions)-1].Number
	}
	return &all, nil
}

// addRevision adds --revision. Its value is nil unless given.
func addRevision(command *cobra.Command, usage string) func() *int {
	return ifGiven(command, "revision", command.Flags().Int("revision", 0, usage))
}

func parseRevision(text string) (*int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return nil, usagef("%q is not a revision's number; `skillgraph history` lists them", text)
	}
	return &number, nil
}

type diffOptions struct {
	upstream bool
}

func newDiffCommand(a *app) *cobra.Command {
	opts := &diffOptions{}
	command := &cobra.Command{
		Use: "diff SKILL [FROM [TO]]", Short: "Show what changed between two revisions", Args: cobra.RangeArgs(1, 3),
		Long:              "Show what changed between two revisions. TO defaults to the newest, and FROM to the one before it.",
		ValidArgsFunction: a.completeSkills,
	}
	command.Flags().BoolVar(&opts.upstream, "upstream", false,
		"show how the skill differs from what was last imported from its source")
	return a.authoring(command, opts.run)
}

func diffUpstream(ctx context.Context, a *app, c *client.Client, args []string) error {
	if len(args) > 1 {
		return usagef("--upstream compares the newest revision, so give no others")
	}
	response, err := client.SkillUpstreamDiff(ctx, c, c.Scope(), args[0])
	return printDiff(a, response.SkillUpstreamDiff, err, "It is the same as what was last imported.")
}

func (opts *diffOptions) run(ctx context.Context, a *app, c *client.Client, args []string) (err error) {
	if opts.upstream {
		return diffUpstream(ctx, a, c, args)
	}
	var revisions [2]*int
	for i, text := range args[1:] {
		revisions[i], err = parseRevision(text)
		if err != nil {
			return err
		}
	}
	response, err := client.SkillDiff(ctx, c, c.Scope(), args[0], revisions[0], revisions[1])
	return printDiff(a, response.SkillDiff, err, "The two revisions have the same content.")
}

func printDiff(a *app, diff string, err error, ifEmpty string) error {
	if err != nil {
		return err
	}
	return a.print(diff, func() {
		if diff == "" {
			a.notef("%s", ifEmpty)
		} else {
			a.printf("%s", diff)
		}
	})
}

func newRestoreCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "restore SKILL REVISION", Short: "Save an earlier revision, files included, as the newest",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeSkills,
	}
	return a.authoring(command, runRestore)
}

func runRestore(ctx context.Context, a *app, c *client.Client, args []string) error {
	revision, err := parseRevision(args[1])
	if err != nil {
		return err
	}
	history, err := readHistory(ctx, c, args[0], 1)
	if err != nil {
		return err
	}
	response, err := client.RestoreSkill(ctx, c, history.Id, *revision)
	return printSaved(a, "Restored", response.RestoreSkill, err)
}

func newResetCommand(a *app) *cobra.Command {
	return a.authoring(newSkillCommand(a, "reset", "Bring back the shipped text of a built-in"), runReset)
}

func runReset(ctx context.Context, a *app, c *client.Client, args []string) error {
	history, err := readHistory(ctx, c, args[0], 1)
	if err != nil {
		return err
	}
	response, err := client.ResetSkill(ctx, c, history.Id)
	if err == nil && response.ResetSkill.Skill.Provenance.Origin == string(skill.BuiltInEdited) {
		defer a.notef(
			"It still counts as edited, because a rule that it uses was; `skillgraph graph %s` names its rules.",
			response.ResetSkill.Skill.Slug,
		)
	}
	return printSaved(a, "Reset", response.ResetSkill, err)
}

type changesOptions struct {
	limit  int
	before int
}

func newChangesCommand(a *app) *cobra.Command {
	opts := &changesOptions{}
	command := &cobra.Command{Use: "changes", Short: "List who changed what, newest first (admins)", Args: cobra.NoArgs}
	command.Flags().IntVar(&opts.limit, "limit", 50, "show at most this many, up to 1000")
	command.Flags().IntVar(&opts.before, "before", 0, "start below this position, to get the next page")
	return a.remote(command, opts.run)
}

func (opts *changesOptions) run(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.ListChanges(ctx, c, opts.limit, &opts.before)
	if err != nil {
		return err
	}
	return a.print(response.Changes, func() {
		printTable(a, "POSITION\tWHEN\tWHO\tACTION\tKIND\tNAME", response.Changes,
			func(c client.ListChangesChangesChange) []any {
				return []any{c.Position, c.At, c.Actor, strings.ToLower(c.Action), strings.ToLower(c.Kind), c.Name}
			})
	})
}
