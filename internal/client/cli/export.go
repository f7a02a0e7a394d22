package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/mirror"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (a *app) export() *cobra.Command {
	command := &cobra.Command{
		Use: "export DIR [SKILL...]", Short: "Write skills as standard folders that import reads back unchanged", Args: cobra.MinimumNArgs(1),
	}
	force := command.Flags().Bool("force", false, "replace the skill's files in a folder that exists and differs")
	private := command.Flags().Bool("private", false, "export your own layer instead of the commons")
	a.addCollection(command)
	command.MarkFlagsMutuallyExclusive("private", "collection")
	return a.authoring(command, func(ctx context.Context, c *client.Client, args []string) error {
		if names, _ := c.Elsewhere(ctx); len(names) > 0 && len(args) == 1 && c.Scope() == nil && !*private {
			defer a.notef("Other collections, which --collection exports: %s", skill.ListNames(names, len(names)))
		}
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
	for _, outcome := range []mirror.Outcome{
		mirror.Created, mirror.Updated, mirror.Removed, mirror.Unchanged, mirror.Kept, mirror.Skipped,
		mirror.Missing, mirror.Outdated, mirror.Edited, mirror.Extra,
	} {
		if totals[outcome] > 0 {
			parts = append(parts, showCell(totals[outcome])+" "+string(outcome))
		}
	}
	return strings.Join(parts, ", ")
}
