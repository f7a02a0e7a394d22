package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func addImportFlags(command *cobra.Command, o *importer.Options) {
	flags := command.Flags()
	flags.BoolVar(&o.Force, "force", false,
		"take the source as it is: undo edits, archiving and later commits, and replace another source's skill")
	flags.StringSliceVar(&o.Exclude, "exclude", nil,
		"leave out the skill, plugin or folder with this `name`, now and in later imports; repeat it for several; '!name' takes one in again")
	flags.Func("prefer", "where an edit and the source conflict, keep the lines of this `side`: registry or source",
		func(side string) error {
			if o.Prefer = strings.ToUpper(side); o.Prefer != "REGISTRY" && o.Prefer != "SOURCE" {
				return errors.New("give registry or source")
			}
			return nil
		})
	command.MarkFlagsMutuallyExclusive("force", "prefer")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would be done, and do nothing")
	flags.BoolVar(&o.Prune, "prune", false, "archive the skills that came from this source and are no longer in it")
	flags.BoolVar(&o.SlashCommands, "slash-commands", false,
		"make a slash command of each skill that takes arguments, unless it says otherwise")
	addNote(command, &o.Note)
}

type importOptions struct{ importer.Options }

func newImportCommand(a *app) *cobra.Command {
	opts := &importOptions{}
	command := &cobra.Command{
		Use: "import PATH|URL[#REF]...", Short: "Publish skill folders, files, zips or git repositories",
		Args: cobra.MinimumNArgs(1),
		Long: "Create or update every skill that is found in each folder, file, zip or git repository. It is safe to repeat, and exits 1 if any skill was refused.\n" +
			"A URL is fetched with your own git and its credentials. In a collection with review, each change becomes a proposal.",
	}
	addImportFlags(command, &opts.Options)
	flags := command.Flags()
	flags.BoolVar(&opts.Private, "private", false, "import them as your private skills")
	flags.StringVar(&opts.Collection, "collection", "", "write to this collection instead of the commons")
	flags.BoolVar(&opts.ByPlugin, "by-plugin", false, "make a collection of each plugin, with all of its parts")
	flags.StringVar(&opts.Path, "path", "", "read only this `folder` of the repository")
	flags.StringVar(&opts.SourceName, "source", "", "record this `name` as the source, in place of git's remote")
	flags.BoolVar(&opts.KeepIgnored, "keep-ignored", false, "publish the files that git ignores too")
	command.MarkFlagsMutuallyExclusive("private", "collection", "by-plugin")
	return a.remote(command, opts.run)
}

func (opts *importOptions) run(ctx context.Context, a *app, c *client.Client, locations []string) error {
	return importOrRestore(ctx, a, c, opts.Options, locations)
}

func runImport(ctx context.Context, a *app, c *client.Client, o importer.Options, locations []string) error {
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
	return reportImport(a, im.Report, o, err)
}

type pullOptions struct{ importer.Options }

func newPullCommand(a *app) *cobra.Command {
	opts := &pullOptions{}
	command := &cobra.Command{
		Use: "pull [COLLECTION]", Short: "Update the skills that were added or imported from git",
		Args: cobra.MaximumNArgs(1),
		Long: "Import a collection's sources again. Without COLLECTION, do that for every collection that you may write.\n" +
			"What was edited in the registry is merged with what has changed in the source.",
	}
	addImportFlags(command, &opts.Options)
	return a.remote(command, opts.run)
}

func (opts *pullOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	collections, err := toPull(ctx, c, args)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(collections, func(c client.Collection) bool { return len(c.Sources) > 0 }) {
		return skill.Errorf(skill.NotFound, "there is no source to pull; `skillgraph add SOURCE` or `skillgraph import URL` records one")
	}
	opts.Folders = addedFolders()
	opts.CommandsForNew = c.URL() == registries.Local // as `add` does
	report := importer.NewReport()
	err = importer.Pull(ctx, c, collections, opts.Options, report, func(remote string) {
		a.notef("Fetching %s", remote)
	})
	return reportImport(a, report, opts.Options, err)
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

func (s *streams) progress(total int) *progressbar.ProgressBar {
	out := io.Discard
	if isTerminal(s.err) {
		out = s.err
	}
	return progressbar.NewOptions(total, progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription("importing"),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(50*time.Millisecond))
}

func layerOf(private bool) skill.Layer {
	if private {
		return skill.Private
	}
	return skill.Commons
}
