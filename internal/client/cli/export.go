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
	command.Flags().BoolVar(&opts.private, "private", false, "export your private skills instead")
	a.addEverywhere(command)
	command.Flags().Lookup("all-collections").Usage = "export every collection that you can see, " +
		"and your private skills, to a folder each"
	command.MarkFlagsMutuallyExclusive("private", "collection", "all-collections")
	return a.authoring(command, opts.run)
}

func (opts *exportOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	results, err := opts.write(ctx, a, c, args[0], args[1:])
	if err == nil {
		err = a.print(results, func() { a.printf("%s", printResults(a, results, false)) })
	}
	if err == nil && len(args) == 1 && c.Scope() == nil && !opts.private && !a.everywhere {
		if names, _ := c.Elsewhere(ctx); len(names) > 0 {
			a.notef("Other collections, which --collection or --all-collections exports: %s",
				skill.ListNames(names, len(names)))
		}
	}
	return failIfKept(results, err)
}

func (opts *exportOptions) write(
	ctx context.Context, a *app, c *client.Client, dir string, chosen []string,
) ([]skilldir.Result, error) {
	if !a.everywhere {
		export := dirsync.Export{Client: c, Dir: dir, Layer: layerOf(opts.private), Chosen: chosen, Force: opts.force}
		return export.Run(ctx)
	}
	if len(chosen) > 0 {
		return nil, usagef("--all-collections exports every skill, so name none")
	}
	return dirsync.ExportAll(ctx, c, dir, opts.force)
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
