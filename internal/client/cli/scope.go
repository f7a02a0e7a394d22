package cli

import (
	"context"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func configDir() string { return filepath.Join(xdg.ConfigHome, "skillgraph") }

// registryDir holds the person's choice among one registry's skills; empty if it is not known which registry that is.
func (a *app) registryDir() string {
	id := a.machine().ExpectedIdentity(a.login.URL)
	if id == "" {
		return ""
	}
	return filepath.Join(configDir(), "registries", id)
}

// globalDir holds the project that serves where a folder has none.
// Once `add` has made one for the registry that is in use, it is that one, since others lack its collections.
func (a *app) globalDir() string {
	if dir := a.registryDir(); dir != "" && skilldir.Exists(filepath.Join(dir, project.ManifestName)) {
		return dir
	}
	return configDir()
}

// projectOf returns the project of a folder, which is the working one if it is empty; nil if there is none.
func (a *app) projectOf(dir string) (*project.Project, error) {
	if a.noProject {
		return nil, nil
	}
	return project.Find(dir, a.globalDir())
}

// inProject returns a client in the scope of a folder's project, or in that of --collection.
func (a *app) inProject(c *client.Client, dir string) (*client.Client, error) {
	if a.collection != "" {
		return c.In(skill.Alone(a.collection)), nil
	} else if a.everywhere {
		return c, nil
	}
	found, err := a.projectOf(dir)
	return found.Connect(c, a.warnOnce), err
}

// scoped is remote for a command that reads skills as the project has them.
func (a *app) scoped(command *cobra.Command, run remoteRun) *cobra.Command {
	return a.remote(command, func(ctx context.Context, a *app, c *client.Client, args []string) error {
		c, err := a.inProject(c, "")
		if err != nil {
			return err
		}
		return run(ctx, a, c, args)
	})
}

// authoring is scoped for a command that works on the newest revision, whatever is pinned.
func (a *app) authoring(command *cobra.Command, run remoteRun) *cobra.Command {
	return a.scoped(command, func(ctx context.Context, a *app, c *client.Client, args []string) error {
		if len(args) > 0 {
			args[0] = followPin(ctx, c, args[0])
		}
		return run(ctx, a, c.Unpinned(), args)
	})
}

// followPin returns the id of a skill that has the name only at its pinned revision, and otherwise ref.
func followPin(ctx context.Context, c *client.Client, ref string) string {
	if scope := c.Scope(); scope == nil || len(scope.Pins) == 0 {
		return ref
	}
	if _, err := client.FindSkill(ctx, c, c.Unpinned().Scope(), ref, false); !client.HasCode(err, skill.NotFound) {
		return ref
	}
	if pinned, err := client.FindSkill(ctx, c, c.Scope(), ref, false); err == nil {
		return pinned.FindSkill.Id
	}
	return ref
}

// addCollection adds the flag that puts one collection in the place of the project's scope.
func (a *app) addCollection(command *cobra.Command) {
	command.Flags().StringVar(&a.collection, "collection", "",
		"only the skills of this collection, whatever the project's are")
}

// addEverywhere adds that flag, and the one for all collections.
func (a *app) addEverywhere(command *cobra.Command) {
	a.addCollection(command)
	command.Flags().BoolVar(&a.everywhere, "all-collections", false, "the skills of every collection that you can see")
	command.MarkFlagsMutuallyExclusive("collection", "all-collections")
}

// eachScope returns the clients to ask:
// c alone, or with --all-collections one for the commons and the caller's own, and one for each other collection.
func (a *app) eachScope(ctx context.Context, c *client.Client) ([]*client.Client, error) {
	if !a.everywhere {
		return []*client.Client{c}, nil
	}
	all := []*client.Client{c.In(nil)}
	names, err := all[0].Elsewhere(ctx)
	for _, name := range names {
		all = append(all, c.In(skill.Alone(name)))
	}
	return all, err
}

// pointElsewhere names the collections that a command did not look in.
func pointElsewhere(ctx context.Context, a *app, c *client.Client) {
	if a.everywhere {
		return
	}
	if names, _ := c.Elsewhere(ctx); len(names) > 0 { // the command has done its work
		a.notef("Other collections: %s. Look there with --collection NAME or --all-collections.",
			skill.ListNames(names, len(names)))
	}
}
