package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/harness"
)

func (a *app) export() *cobra.Command {
	command := &cobra.Command{
		Use: "export DIR [SKILL...]", Short: "Write skills as standard folders that import reads back unchanged", Args: cobra.MinimumNArgs(1),
	}
	force := command.Flags().Bool("force", false, "replace the skill's files in a folder that exists and differs")
	private := command.Flags().Bool("private", false, "export your own layer instead of the commons")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		results, err := harness.Export(ctx, c, args[0], layerOf(*private), args[1:], *force)
		if err == nil {
			err = a.print(results, func() { a.printf("%s", a.printResults(results, false)) })
		}
		return failIfKept(results, err)
	})
}

func failIfKept(results []harness.Result, err error) error {
	if err == nil && slices.ContainsFunc(results, func(r harness.Result) bool { return r.Outcome == harness.Kept }) {
		return errReported
	}
	return err
}

// printResults prints what was done, and returns the totals.
func (a *app) printResults(results []harness.Result, unchangedToo bool) string {
	totals := map[harness.Outcome]int{}
	for _, r := range results {
		switch totals[r.Outcome]++; {
		case r.Message != "":
			a.notef("%-9s %s: %s", r.Outcome, r.Path, r.Message)
		case r.Outcome != harness.Unchanged || unchangedToo:
			a.printf("%-9s %s", r.Outcome, r.Path)
		}
	}
	parts := []string{count(len(results), "folder")}
	for _, outcome := range []harness.Outcome{harness.Created, harness.Updated, harness.Removed, harness.Unchanged, harness.Kept, harness.Skipped} {
		if totals[outcome] > 0 {
			parts = append(parts, showCell(totals[outcome])+" "+string(outcome))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *app) sync() *cobra.Command {
	command := &cobra.Command{
		Use: "sync DIR [SKILL...]", Short: "Mirror skills as native folders that work offline", Args: cobra.MinimumNArgs(1),
		Long: "Mirror the named skills, or all, into DIR, and remove those that left the registry.\n" +
			"A file that sync did not write, or that you have edited, is never overwritten or deleted.",
		Example: "  skillgraph sync ~/.claude/skills release-notes web-research\n  skillgraph sync .agents/skills --watch",
	}
	watch := command.Flags().Bool("watch", false, "keep running, and sync at each change")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		mirror := harness.Mirror{Client: c, Dir: args[0], Chosen: args[1:]}
		if *watch {
			return a.follow(ctx, c, true, func(client.ListChange) error {
				_, err := a.syncOnce(ctx, mirror)
				return err
			})
		}
		synced, err := a.syncOnce(ctx, mirror)
		if err == nil && len(synced.Unknown) > 0 {
			return errReported
		}
		return err
	})
}

func (a *app) syncOnce(ctx context.Context, mirror harness.Mirror) (*harness.Synced, error) {
	synced, err := mirror.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range synced.Unknown {
		a.notef("skillgraph: no skill is named %q; `skillgraph list --all` shows the names", name)
	}
	return synced, a.print(synced, func() { a.printf("%s; version %s", a.printResults(synced.Results, false), synced.Version) })
}
