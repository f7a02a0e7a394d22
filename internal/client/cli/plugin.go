package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newPluginCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin [COLLECTION]",
		Short: "Write collections as Claude Code plugins, and print their folder",
		Args:  cobra.MaximumNArgs(1),
		Long: "Write a collection as a Claude Code plugin, and print its folder.\nWithout COLLECTION, write a marketplace of all the collections. Each of its plugins runs this command with your login.\n" +
			"Claude Code runs that in each session, and while the server is down it gets the plugin's last copy.\n" +
			"Hooks, servers and other executable parts are left out unless an admin has allowed the collection's.",
	}
	return a.remote(command, runPlugin)
}

func runPlugin(ctx context.Context, a *app, c *client.Client, args []string) (err error) {
	var dir string
	if len(args) == 0 {
		dir, err = a.cache(c, skill.CLI).WriteMarketplace(ctx)
	} else {
		dir, err = writePlugin(ctx, a, c, skill.Slug(args[0]))
	}
	if err != nil {
		return err
	}
	return a.print(map[string]string{"folder": dir}, func() { a.printf("%s", dir) })
}

func writePlugin(ctx context.Context, a *app, c *client.Client, name string) (string, error) {
	if !skill.IsStandardName(name) {
		return "", usagef("%s is not the name of a collection", skill.Quote(name))
	}
	plugin, err := a.cache(c, skill.CLI).Plugin(ctx, name)
	if err != nil {
		return "", err
	}
	if plugin.Outage != nil {
		a.notef("skillgraph: %s; this is the last copy", plugin.Outage)
	}
	for _, clash := range plugin.Clashes {
		a.notef("warning: %s", filepath.Join(plugin.Dir, "skills")+string(filepath.Separator)+clash)
	}
	warnOfLeftOut(a, name, plugin.LeftOut)
	return plugin.Dir, nil
}

func warnOfLeftOut(a *app, collection string, leftOut []string) {
	if len(leftOut) == 0 {
		return
	}
	a.notef("warning: these are left out of the plugin, because they can run code without anyone being asked:")
	for _, part := range leftOut {
		a.notef("  %s", skill.OneLine(part))
	}
	if collection == skill.CommonsName {
		a.notef("The commons never delivers executables, but an admin can allow those of a collection.")
		return
	}
	a.notef("An admin can allow the collection's own with: skillgraph collection set %s --allow-executables",
		collection)
}
