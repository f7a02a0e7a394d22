package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type exportOptions struct {
	force   bool
	private bool
}

func newExportCommand(a *app) *cobra.Command {
	opts := &exportOptions{}
	command := &cobra.Command{
		Use: "export DIR [SKILL...]", Short: "Write skills as standard folders that import reads back unchanged",
		Args: cobra.MinimumNArgs(1),
	}
	command.Flags().BoolVar(&opts.force, "force", false,
		"replace the skill's files in a folder that exists and differs")
	command.Flags().BoolVar(&opts.private, "private", false, "export your own layer instead of the commons")
	a.addCollection(command)
	command.MarkFlagsMutuallyExclusive("private", "collection")
	return a.authoring(command, opts.run)
}

func (opts *exportOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if names, _ := c.Elsewhere(ctx); len(names) > 0 && len(args) == 1 && c.Scope() == nil && !opts.private {
		defer a.notef("Other collections, which --collection exports: %s", skill.ListNames(names, len(names)))
	}
	export := dirsync.Export{Client: c, Dir: args[0], Layer: layerOf(opts.private), Chosen: args[1:], Force: opts.force}
	results, err := export.Run(ctx)
	if err == nil {
		err = a.print(results, func() { a.printf("%s", printResults(a, results, false)) })
	}
	return failIfKept(results, err)
}

func failIfKept(results []skilldir.Result, err error) error {
	if err == nil && slices.ContainsFunc(results, func(r skilldir.Result) bool { return r.Outcome == skilldir.Kept }) {
		return errReported
	}
	return err
}

// printResults prints what was done, and returns the totals.
func printResults(a *app, results []skilldir.Result, unchangedToo bool) string {
	totals := map[skilldir.Outcome]int{}
	for _, r := range results {
		totals[r.Outcome]++
		switch {
		case r.Message != "":
			a.notef("%-9s %s: %s", r.Outcome, r.Path, r.Message)
		case r.Outcome != skilldir.Unchanged || unchangedToo:
			a.printf("%-9s %s", r.Outcome, r.Path)
		}
	}
	parts := []string{count(len(results), "folder")}
	for _, outcome := range []skilldir.Outcome{
		skilldir.Created, skilldir.Updated, skilldir.Removed, skilldir.Unchanged, skilldir.Kept, skilldir.Skipped,
		skilldir.Missing, skilldir.Outdated, skilldir.Edited, skilldir.Extra, skilldir.Recalled,
	} {
		if totals[outcome] > 0 {
			parts = append(parts, showCell(totals[outcome])+" "+string(outcome))
		}
	}
	return strings.Join(parts, ", ")
}
