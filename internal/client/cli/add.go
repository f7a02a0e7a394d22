package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type addOptions struct {
	importer.Options
	global bool
}

func newAddCommand(a *app) *cobra.Command {
	opts := &addOptions{Options: importer.Options{SlashCommands: true}}
	command := &cobra.Command{
		Use: "add SOURCE [SKILL...]", Short: "Add skills from GitHub, a git URL or a folder",
		Args: cobra.MinimumNArgs(1),
		Long: "Import all of a source's skills, or the named ones, into a collection of its own, and use that collection.\n" +
			"SOURCE is OWNER/REPO on GitHub, a git URL, a folder or a zip. `skillgraph pull` updates all that was added.\n" +
			"In a folder that has a skillgraph.yaml, the collection goes in that file. Otherwise it is used wherever none has.",
	}
	flags := command.Flags()
	flags.StringVar(&opts.Collection, "collection", "", "the collection's name (default: from the source's)")
	flags.BoolVar(&opts.global, "global", false, "use it wherever a folder has no skillgraph.yaml, and not in this one's")
	flags.BoolVar(&opts.Force, "force", false, "take the source as it is: undo edits, archiving and later commits")
	return a.remote(command, opts.run)
}

func (opts *addOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	location, names := args[0], args[1:]
	if s, ok := source.ParseShorthand(location); ok {
		location, opts.Path, names = s.URL, s.Dir, skill.Distinct(append(names, s.Skill))
	}
	// The person's own registry starts while git fetches.
	var existing *client.ListCollectionsResponse
	listed := make(chan error, 1)
	go func() {
		var err error
		existing, err = client.ListCollections(ctx, c)
		listed <- err
	}()
	im := &importer.Importer{Finder: &importer.Finder{Options: opts.Options}, Report: importer.NewReport(), Client: c}
	defer func() { im.Close() }()
	a.notef("Reading %s", skill.WithoutCredentials(location))
	folder, err := im.FindToAdd(ctx, location)
	if err := cmp.Or(<-listed, err); err != nil {
		return err
	}
	if im.Len() == 0 {
		return errors.New(im.Refused[0].Error())
	}
	if err := prepareAddition(ctx, a, im, existing.Collections, names); err != nil {
		return err
	}
	progress := a.progress(im.Len())
	im.Progress = func() { _ = progress.Add(1) }
	err = im.Run(ctx)
	_ = progress.Finish()
	if err != nil {
		return reportImport(a, im.Report, im.Options, err)
	}
	return opts.finish(ctx, a, im, folder)
}

// prepareAddition chooses the collection and the skills, and then makes the collection if it is new.
func prepareAddition(
	ctx context.Context, a *app, im *importer.Importer, existing []client.Collection, names []string,
) error {
	name := cmp.Or(skill.Slug(im.Collection), im.CollectionFor(existing))
	im.Collection = name
	if at := slices.IndexFunc(existing, func(c client.Collection) bool { return c.Name == name }); at >= 0 {
		if err := im.Choose(ctx, names, &existing[at]); err != nil {
			return err
		}
		return bringBack(ctx, a, im.Client, name, names)
	}
	if err := im.Choose(ctx, names, nil); err != nil {
		return err
	}
	_, err := client.CreateCollection(ctx, im.Client, name, client.CollectionInput{})
	if client.HasCode(err, skill.Forbidden) {
		return fmt.Errorf("%w\nTo keep them to yourself, run `skillgraph import SOURCE --private`", err)
	}
	im.Collections = append(im.Collections, name)
	return err
}

// bringBack restores those of some named skills that were deleted or archived, since an import leaves such a skill out.
func bringBack(ctx context.Context, a *app, c *client.Client, collection string, names []string) error {
	for _, name := range names {
		history, err := readHistory(ctx, c, skill.RefIn(collection, name).String(), 1)
		if err != nil {
			continue // it is new, or the import will say what is wrong
		}
		if last := history.Revisions[0]; history.Deleted || strings.EqualFold(last.Action, string(skill.Archived)) {
			if _, err := client.RestoreSkill(ctx, c, history.Id, last.Number); err != nil {
				return err
			}
			a.notef("Restored %s, which had been archived or deleted.", skill.RefIn(collection, name))
		}
	}
	return nil
}

// finish uses the collection and says what was added. A new one that got no skill is deleted again.
func (opts *addOptions) finish(ctx context.Context, a *app, im *importer.Importer, folder string) error {
	if !slices.ContainsFunc(im.Results, func(r importer.Result) bool { return r.Outcome != importer.Refused }) {
		for _, made := range im.Collections {
			_, _ = client.DeleteCollection(ctx, im.Client, made, false) // an empty one does no harm
		}
		im.Collections = nil
		return reportImport(a, im.Report, importer.Options{}, nil)
	}
	if err := rememberFolder(folder); err != nil {
		return err
	}
	dir, err := opts.projectDir(a)
	if err != nil {
		return err
	}
	p, err := project.Edit(ctx, dir, func(p *project.Project) error {
		_, err := p.Use(ctx, im.Client, im.Collection)
		return err
	})
	if err != nil {
		return err
	}
	p.Global = dir == a.globalDir()
	if a.json {
		err = a.writeMerged(im.Report, map[string]string{"collection": im.Collection, "manifest": p.Manifest.Path})
	} else {
		printAddition(ctx, a, im, p)
	}
	if err == nil &&
		slices.ContainsFunc(im.Results, func(r importer.Result) bool { return r.Outcome == importer.Refused }) {
		return errReported
	}
	return err
}

// projectDir returns the folder of the project that is to use the collection.
func (opts *addOptions) projectDir(a *app) (string, error) {
	if !opts.global && !a.noProject {
		if root, err := project.Root(""); err != nil || root != "" {
			return root, err
		}
	}
	dir := cmp.Or(a.registryDir(), configDir())
	if dir == a.globalDir() {
		return dir, nil
	}
	// The registry's own choice begins as the one that has held so far.
	// Its manifest comes last, since that puts it in use.
	for _, name := range []string{project.LockName, project.ManifestName} {
		data, err := safefile.Read(filepath.Join(configDir(), name))
		if err == nil && data != nil {
			err = safefile.Update(filepath.Join(dir, name), safefile.Shared, func(old []byte) ([]byte, error) {
				if old != nil { // another add was first
					return old, nil
				}
				return data, nil
			})
		}
		if err != nil {
			return "", err
		}
	}
	return dir, nil
}

func addedFoldersPath() string { return filepath.Join(configDir(), "added-folders") }

// addedFolders are those on this machine that a pull may read.
func addedFolders() []string {
	data, _ := os.ReadFile(addedFoldersPath()) // there is none before the first
	return skill.Distinct(strings.Split(string(data), "\n"))
}

func rememberFolder(folder string) error {
	if folder == "" || slices.Contains(addedFolders(), folder) {
		return nil
	}
	return safefile.Update(addedFoldersPath(), safefile.Private, func(old []byte) ([]byte, error) {
		return append(old, folder+"\n"...), nil
	})
}
