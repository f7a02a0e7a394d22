package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/mirror"
)

func (a *app) export() *cobra.Command {
	command := &cobra.Command{
		Use: "export DIR [SKILL...]", Short: "Write skills as standard folders that import reads back unchanged", Args: cobra.MinimumNArgs(1),
	}
	force := command.Flags().Bool("force", false, "replace the skill's files in a folder that exists and differs")
	private := command.Flags().Bool("private", false, "export your own layer instead of the commons")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		results, err := mirror.Export(ctx, c, args[0], layerOf(*private), args[1:], *force)
		if err == nil {
			err = a.print(results, func() { a.printf("%s", a.printResults(results, false)) })
		}
		return failIfKept(results, err)
	})
}

func failIfKept(results []mirror.Result, err error) error {
	if err == nil && slices.ContainsFunc(results, func(r mirror.Result) bool { return r.Outcome == mirror.Kept }) {
		return errReported
	}
	return err
}

// printResults prints what was done, and returns the totals.
func (a *app) printResults(results []mirror.Result, unchangedToo bool) string {
	totals := map[mirror.Outcome]int{}
	for _, r := range results {
		switch totals[r.Outcome]++; {
		case r.Message != "":
			a.notef("%-9s %s: %s", r.Outcome, r.Path, r.Message)
		case r.Outcome != mirror.Unchanged || unchangedToo:
			a.printf("%-9s %s", r.Outcome, r.Path)
		}
	}
	parts := []string{count(len(results), "folder")}
	for _, outcome := range []mirror.Outcome{mirror.Created, mirror.Updated, mirror.Removed, mirror.Unchanged, mirror.Kept, mirror.Skipped} {
		if totals[outcome] > 0 {
			parts = append(parts, showCell(totals[outcome])+" "+string(outcome))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *app) sync() *cobra.Command {
	command := &cobra.Command{
		Use: "sync DIR [SKILL...]", Short: "Mirror skills as native folders that work offline", Args: cobra.MinimumNArgs(1),
		Long: "Mirror the named skills, or all, into DIR with those that they require, and remove those that left the registry.\n" +
			"DIR remembers the skills that were named, so `sync DIR` then keeps just those in step.\n" +
			"A file that sync did not write, or that you have edited, is never overwritten or deleted.",
		Example: "  skillgraph sync ~/.claude/skills release-notes web-research\n  skillgraph sync .agents/skills --watch",
	}
	watch := command.Flags().Bool("watch", false, "keep running, and sync at each change")
	all := command.Flags().Bool("all", false, "forget the choice of skills, and mirror all")
	only := command.Flags().Bool("only", false, "replace the choice with the named skills, and remove the others")
	command.MarkFlagsMutuallyExclusive("all", "only")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		m := mirror.Mirror{Client: c, Dir: args[0], Chosen: args[1:], Replace: *all || *only}
		if *all && len(m.Chosen) > 0 || *only && len(m.Chosen) == 0 {
			return usagef("--only needs the names of skills, and --all takes none")
		}
		if *watch {
			return a.follow(ctx, c, true, func(client.ListChange) error {
				_, err := a.syncOnce(ctx, m)
				return err
			})
		}
		synced, err := a.syncOnce(ctx, m)
		if err == nil && len(synced.Unknown) > 0 {
			return errReported
		}
		return err
	})
}

func (a *app) syncOnce(ctx context.Context, m mirror.Mirror) (*mirror.Synced, error) {
	synced, err := m.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range synced.Unknown {
		a.notef("skillgraph: no skill is named %q; `skillgraph list --all` shows the names", name)
	}
	if synced.Partial && len(m.Chosen) == 0 {
		defer a.notef("The folder keeps the skills that were chosen for it; --all mirrors every one.")
	}
	return synced, a.print(synced, func() { a.printf("%s; version %s", a.printResults(synced.Results, false), synced.Version) })
}
