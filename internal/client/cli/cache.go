package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// cacheDisk must be called before the saved login is read, so that it notices a logout that follows.
func cacheDisk() cache.Disk {
	spare := fmt.Sprint("skillgraph-", os.Getuid(), "-", skill.HashOf(xdg.CacheHome).String()[:8])
	return cache.Disk{
		Root:        filepath.Join(xdg.CacheHome, "skillgraph", "skills"),
		Spare:       filepath.Join(os.TempDir(), spare),
		Limit:       cache.DefaultLimit,
		Plugins:     filepath.Join(xdg.CacheHome, "skillgraph", "plugins"),
		Marketplace: filepath.Join(xdg.DataHome, "skillgraph", "marketplace"),
		Logouts:     cache.WatchLogouts(statePath("last-logout")),
	}
}

func (a *app) cache(c *client.Client, audience skill.Audience) cache.Cache {
	disk := a.disk
	if text := os.Getenv("SKILLGRAPH_CACHE_SIZE"); text != "" {
		if size, err := humanize.ParseBytes(text); err == nil {
			disk.Limit = int64(min(size, math.MaxInt64))
		} else {
			a.notef(
				"skillgraph: SKILLGRAPH_CACHE_SIZE is %s, which is not a size such as 500MB, so the usual limit holds",
				skill.Quote(text),
			)
		}
	}
	return cache.Cache{Client: c, Audience: audience, Agent: countedAs(callingAgent("cli")), Disk: disk}
}

// newPrefetchCommand is what the hook leaves running.
func newPrefetchCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "prefetch FILE", Short: "Put skills in the cache, for the hook", Hidden: true, Args: cobra.ExactArgs(1),
	}
	// It runs at a low priority, which a registry would inherit, and it may outlive a `serve --stop`.
	command.PreRun = func(*cobra.Command, []string) { a.startsNothing = true }
	return a.remote(command, runPrefetch)
}

func runPrefetch(ctx context.Context, a *app, c *client.Client, args []string) error {
	const patience = 2 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return a.cache(c, skill.CLI).Prefetch(ctx, args[0])
}

// startPrefetch runs this program again, and does not wait for it.
// The token goes in its environment, which other users cannot read.
func startPrefetch(login registries.Login, file string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(self, "prefetch", file) //nolint:noctx // it outlives this run
	command.Env = append(os.Environ(), "SKILLGRAPH_URL="+login.URL, "SKILLGRAPH_TOKEN="+login.Token)
	command.Dir = filepath.Dir(self)
	return startDetached(command)
}
