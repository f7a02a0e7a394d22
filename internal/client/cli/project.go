package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// An edit changes a project, and says how. Its client has no scope.
type edit func(ctx context.Context, c *client.Client, p *project.Project, args []string) ([]project.Change, error)

// editing makes a command of an edit. Nothing is written unless all of it succeeds.
// With starts, it makes a project where there is none.
func editing(a *app, command *cobra.Command, starts bool, run edit) *cobra.Command {
	global := command.Flags().Bool("global", false, "change your own choice of skills, which holds outside any project")
	here := new(bool)
	if starts {
		command.Flags().BoolVar(here, "here", false,
			"make this folder a project of its own, as in a part of a monorepo")
		command.MarkFlagsMutuallyExclusive("global", "here")
	}
	return a.remote(command, func(ctx context.Context, a *app, c *client.Client, args []string) error {
		dir, err := a.folderToEdit(*global, *here, starts)
		if err != nil {
			return err
		}
		var changes []project.Change
		p, err := project.Edit(ctx, dir, func(p *project.Project) (err error) {
			changes, err = run(ctx, c, p, args)
			return err
		})
		if err != nil {
			return err
		}
		changes = slices.Concat(p.Joined, changes)
		p.Global = dir == a.globalDir()
		if p.Settings().Name != "" {
			a.cache(p.Connect(c, nil), skill.CLI).Report(ctx)
		}
		return a.print(append([]project.Change{}, changes...), func() { printChanges(a, p, changes) })
	})
}

// folderToEdit returns that of the project that an edit is to change.
func (a *app) folderToEdit(global, here, starts bool) (string, error) {
	if global {
		return a.globalDir(), nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	root, err := project.Root(dir)
	switch {
	case err != nil:
		return "", err
	case here:
		return dir, nil
	case root != "":
		return root, nil
	case starts:
		return project.Place(dir), nil
	}
	const format = "nothing is pinned here, since there is no %s in this folder or above it. " +
		"To update the skills that you added, run `skillgraph pull`. To pin some, run `skillgraph pin`"
	return "", skill.Errorf(skill.NotFound, format, project.LockName)
}

func printChanges(a *app, p *project.Project, changes []project.Change) {
	changed := 0
	for _, c := range changes {
		if c.Action != "unchanged" && c.Action != "kept" && c.Action != "skipped" {
			changed++
		}
		if c.Detail != "" {
			c.Name += " (" + c.Detail + ")"
		}
		a.printf("%-9s %s", c.Action, c.Name)
	}
	a.printf("%s in %s", count(changed, "change"), p.Dir)
}

func newUseCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "use NAME...", Short: "Choose collections or single skills for this project", Args: cobra.MinimumNArgs(1),
		Long: "Add collections or single skills to skillgraph.yaml. If there is no such file, it is made at the repository's root. Commit it.",
	}
	return editing(a, command, true,
		func(
			ctx context.Context, c *client.Client, p *project.Project, names []string,
		) (changes []project.Change, _ error) {
			for _, name := range names {
				used, err := p.Use(ctx, c, name)
				if err != nil {
					return nil, err
				}
				changes = append(changes, used...)
			}
			return append(changes, p.Namesakes(ctx, c)...), nil
		})
}

func newUnuseCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "unuse NAME...", Short: "Stop using collections or single skills in this project",
		Args: cobra.MinimumNArgs(1),
		Long: "Take collections or skills out of skillgraph.yaml, and drop their pins.\nIf a skill comes with a collection that you use, it is added to the file's exclusions.",
	}
	return editing(a, command, true,
		func(
			ctx context.Context, c *client.Client, p *project.Project, names []string,
		) (all []project.Change, _ error) {
			for _, name := range names {
				changes, err := p.Unuse(ctx, c, name)
				if err != nil {
					return nil, err
				}
				all = append(all, changes...)
			}
			return all, nil
		})
}

func newPinCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "pin [SKILL...]", Short: "Hold skills at their present revisions, in skillgraph.lock",
		ValidArgsFunction: a.completeSkills,
		Long: "Hold skills at their present revisions, along with the skills that they require. Commit skillgraph.lock.\n" +
			"Without a name, it pins all of the project's skills. Skills that are added to the registry later then stay out until you update.\n" +
			"If git left a conflict in the lock, pin without a name joins both sides and does nothing else.",
	}
	revision := addRevision(command, "pin one skill at this revision")
	return editing(a, command, true,
		func(ctx context.Context, c *client.Client, p *project.Project, refs []string) ([]project.Change, error) {
			if revision() != nil && len(refs) != 1 {
				return nil, usagef("--revision needs exactly one skill")
			}
			if p.Joined != nil && len(refs) == 0 {
				return nil, nil
			}
			return p.Pin(ctx, c, refs, revision())
		})
}

func newUnpinCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "unpin [SKILL...]", Short: "Drop some pins, or all of them, so that the skills follow the registry again"}
	return editing(a, command, false,
		func(ctx context.Context, c *client.Client, p *project.Project, refs []string) ([]project.Change, error) {
			return p.Unpin(ctx, c, refs)
		})
}

func newUpdateCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "update [SKILL...]", Short: "Move some pins, or all of them, to the newest revisions, and pin new skills"}
	return editing(a, command, false,
		func(ctx context.Context, c *client.Client, p *project.Project, refs []string) ([]project.Change, error) {
			return p.Update(ctx, c, refs)
		})
}
