package cli

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func loginPath() string { return filepath.Join(xdg.ConfigHome, "skillgraph", "login.json") }

func statePath(name string) string { return filepath.Join(xdg.StateHome, "skillgraph", name) }

// machine is what this machine has and knows of registries.
func (a *app) machine() registries.Machine {
	return registries.Machine{
		Own: own.Default(a.release), StateDir: statePath(""), StartsNothing: a.startsNothing,
		HasCache: func(c *client.Client) bool { return skilldir.Exists(filepath.Join(a.disk.Root, c.Account())) },
		Switched: func(c *client.Client, notice string) {
			cache.Cache{Client: c, Disk: a.disk}.Empty() // so that an outage never mixes the skills of two
			a.switched.Store(&notice)
			a.warnOnce(notice)
		},
	}
}

// connect returns a client of the registry that the flags, the working folder or the logins choose.
func (a *app) connect() (*client.Client, error) { return a.connectFor("") }

// connectFor is connect for another folder.
func (a *app) connectFor(dir string) (*client.Client, error) {
	logins, err := registries.ReadLogins(loginPath())
	if err != nil {
		return nil, err
	}
	if a.login, err = logins.Choose(dir, a.url, a.token); err != nil {
		return nil, usageError{err}
	}
	return a.connectTo(a.login)
}

func (a *app) connectTo(login registries.Login) (*client.Client, error) {
	c, err := a.machine().Connect(login)
	if err == nil {
		c.Resume(lastPosition(c))
		a.disk.Guard(c)
	}
	return c, err
}

// local returns the body of a command that makes its own connection, or needs none.
func (a *app) local(run func(ctx context.Context, a *app, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error { return run(command.Context(), a, args) }
}

// A remoteRun is a command's work against the server.
type remoteRun func(ctx context.Context, a *app, c *client.Client, args []string) error

// remote makes run the body of a command.
func (a *app) remote(command *cobra.Command, run remoteRun) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := a.connect()
		if err != nil {
			return err
		}
		defer savePosition(c, c.Position())
		return run(command.Context(), a, c, args)
	}
	return command
}

func positionPath(c *client.Client) string {
	return statePath("position-" + skill.HashOf(c.Endpoint("")).String()[:16])
}

// lastPosition is that of a recent write by an earlier run, so that this run sees it on any replica.
func lastPosition(c *client.Client) int64 {
	const replicasCatchUp = time.Minute
	if info, err := os.Stat(positionPath(c)); err != nil || time.Since(info.ModTime()) > replicasCatchUp {
		return 0
	}
	data, _ := os.ReadFile(positionPath(c))
	position, _ := strconv.ParseInt(string(data), 10, 64)
	return position
}

// savePosition may fail in silence: the next run would then read from a replica that is milliseconds behind.
func savePosition(c *client.Client, before int64) {
	if c.Position() != before {
		_ = safefile.Write(positionPath(c), safefile.Cached, strconv.AppendInt(nil, c.Position(), 10))
	}
}

// completeSkills offers the slugs of skills for a command's first argument.
func (a *app) completeSkills(
	command *cobra.Command, args []string, _ string,
) (slugs []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), client.Patience(time.Second))
	defer cancel()
	_ = readEnvironment(command.Flags())
	c, err := a.connect()
	if err == nil {
		c, err = a.inProject(c, "")
	}
	if err == nil && len(args) == 0 {
		if list, err := c.ListAll(ctx, 0, command.Name() == "unarchive", true); err == nil {
			for _, s := range list.Nodes {
				slugs = append(slugs, s.Slug)
			}
		}
	}
	return slugs, cobra.ShellCompDirectiveNoFileComp
}
