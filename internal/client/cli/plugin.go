package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/mirror"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func pluginsDir() string { return filepath.Join(xdg.CacheHome, "skillgraph", "plugins") }

func marketplaceDir() string { return filepath.Join(xdg.DataHome, "skillgraph", "marketplace") }

func (a *app) plugin() *cobra.Command {
	command := &cobra.Command{
		Use: "plugin [COLLECTION]", Short: "Write a collection as a Claude Code plugin, or a marketplace of all, and print its folder", Args: cobra.MaximumNArgs(1),
		Long: "Without a collection, write a marketplace whose plugins run this command with your login.\n" +
			"Claude Code runs that in each session, and while the server is down it gets the plugin's last copy.",
		Example: `  claude plugin marketplace add "$(skillgraph plugin)"` + "\n  claude plugin install payments@skillgraph",
	}
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) (err error) {
		var dir string
		if len(args) == 0 {
			dir, err = writeMarketplace(ctx, c)
		} else {
			dir, err = a.writePlugin(ctx, c, skill.Slug(args[0]))
		}
		if err != nil {
			return err
		}
		return a.print(map[string]string{"folder": dir}, func() { a.printf("%s", dir) })
	})
}

func writeMarketplace(ctx context.Context, c *client.Client) (string, error) {
	data, err := c.Marketplace(ctx)
	if err != nil {
		return "", err
	}
	return marketplaceDir(), writeManifest(marketplaceDir(), "marketplace.json", data)
}

func (a *app) writePlugin(ctx context.Context, c *client.Client, name string) (string, error) {
	if !skill.IsStandardName(name) {
		return "", usagef("%s is not the name of a collection", skill.Quote(name))
	}
	dir := filepath.Join(pluginsDir(), c.Account(), name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	scope := skill.Alone(name)
	scope.Required = new(true)
	synced, err := mirror.Mirror{Client: c.In(scope), Dir: filepath.Join(dir, "skills")}.Sync(ctx)
	if _, unwritten := os.Stat(filepath.Join(dir, manifestDir)); client.IsOutage(err) && unwritten == nil {
		a.notef("skillgraph: %s; this is the last copy", err)
		return dir, nil
	} else if client.HasCode(err, skill.Unauthenticated) || client.HasCode(err, skill.NotFound) {
		return "", errors.Join(err, os.RemoveAll(dir)) // so that no outage brings it back
	} else if err != nil {
		return "", err
	}
	a.noteProblems(synced)
	data, _ := json.Marshal(map[string]string{"name": name}) // of plain values
	return dir, writeManifest(dir, "plugin.json", data)
}

const manifestDir = ".claude-plugin"

func writeManifest(dir, name string, data []byte) error {
	if err := os.MkdirAll(filepath.Join(dir, manifestDir), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(dir, manifestDir, name), bytes.NewReader(data))
}
