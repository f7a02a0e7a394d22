package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func addImportFlags(command *cobra.Command, o *importer.Options) {
	flags := command.Flags()
	flags.BoolVar(&o.Force, "force", false, "replace a built-in, a skill from another source, or one that was edited or archived in the registry")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would be done, and do nothing")
	flags.BoolVar(&o.Prune, "prune", false, "archive the skills that came from this source and are no longer in it")
	flags.BoolVar(&o.SlashCommands, "slash-commands", false, "make a slash command of each skill that takes arguments, unless it says otherwise")
	addNote(command, &o.Note)
}

func (a *app) importSkills() *cobra.Command {
	var o importer.Options
	command := &cobra.Command{
		Use: "import PATH|URL[#REF]...", Short: "Publish skill folders, files, zips or git repositories", Args: cobra.MinimumNArgs(1),
		Long: "Create or update every skill found at each place. It is safe to repeat, and exits 1 if any skill was refused.\n" +
			"A URL is fetched with your own git and its credentials. In a collection with review, each change becomes a proposal.",
		Example: "  skillgraph import ~/.claude/skills\n  skillgraph import draft/SKILL.md --private\n" +
			"  skillgraph import https://git.example.com/payments/skills#main --collection payments --prune",
	}
	addImportFlags(command, &o)
	flags := command.Flags()
	flags.BoolVar(&o.Private, "private", false, "write to your own layer instead of the commons")
	flags.StringVar(&o.Collection, "collection", "", "write to this collection instead of the commons")
	flags.BoolVar(&o.ByPlugin, "by-plugin", false, "make a collection of each plugin of a marketplace")
	flags.StringVar(&o.Path, "path", "", "read only this `folder` of the repository")
	flags.StringVar(&o.SourceName, "source", "", "record this `name` as the source, in place of git's remote")
	flags.BoolVar(&o.KeepIgnored, "keep-ignored", false, "publish the files that git ignores too")
	command.MarkFlagsMutuallyExclusive("private", "collection", "by-plugin")
	return a.remote(command, func(ctx context.Context, c *client.Client, locations []string) error {
		return a.runImport(ctx, c, o, locations)
	})
}

func (a *app) runImport(ctx context.Context, c *client.Client, o importer.Options, locations []string) error {
	im := &importer.Importer{Finder: &importer.Finder{Options: o}, Report: importer.NewReport(), Client: c}
	defer im.Close()
	if err := im.Check(ctx); err != nil {
		return err
	}
	for _, location := range locations {
		if err := im.Add(ctx, location); err != nil {
			return err
		}
	}
	progress := a.progress(im.Len())
	im.Progress = func() { _ = progress.Add(1) }
	err := im.Run(ctx)
	_ = progress.Finish()
	return a.reportImport(im.Report, o, err)
}

func (a *app) pull() *cobra.Command {
	var o importer.Options
	command := &cobra.Command{
		Use: "pull [COLLECTION]", Short: "Import a collection's git sources again", Args: cobra.MaximumNArgs(1),
		Long: "Import the git sources of a collection again, or those of every collection that you may write.",
	}
	addImportFlags(command, &o)
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		collections, err := toPull(ctx, c, args)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(collections, func(c client.Collection) bool { return len(c.Sources) > 0 }) {
			return skill.Errorf(skill.NotFound, "there is no source to pull; `skillgraph import URL` records one")
		}
		report := importer.NewReport()
		err = importer.Pull(ctx, c, collections, o, report, func(remote string) { a.notef("Fetching %s", remote) })
		return a.reportImport(report, o, err)
	})
}

func toPull(ctx context.Context, c *client.Client, names []string) ([]client.Collection, error) {
	if len(names) == 0 {
		response, err := client.ListCollections(ctx, c)
		return slices.DeleteFunc(response.Collections, func(c client.Collection) bool { return !c.MayImport }), err
	}
	response, err := client.GetCollection(ctx, c, names[0])
	if err != nil {
		return nil, err
	}
	return []client.Collection{*response.Collection}, nil
}

func (a *app) progress(total int) *progressbar.ProgressBar {
	out := io.Discard
	if isTerminal(a.Err) {
		out = a.Err
	}
	return progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionSetDescription("importing"),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond))
}

func layerOf(private bool) skill.Layer {
	if private {
		return skill.Private
	}
	return skill.Commons
}
