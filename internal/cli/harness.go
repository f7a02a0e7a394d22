package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/harness"
	"github.com/skillgraph/skillgraph/internal/project"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const program = "skillgraph"

// harnessCommand returns a command whose one argument names a harness.
func harnessCommand(name, short string, run func(*cobra.Command, *harness.Harness) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " " + strings.Join(harness.Names(), "|"), Short: short, Args: cobra.ExactArgs(1), ValidArgs: harness.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			h, err := harness.Named(args[0])
			if err != nil {
				return usageError{err}
			}
			return run(command, h)
		},
	}
}

func targetOf(h *harness.Harness, project bool) (target harness.Target, err error) {
	target = harness.Target{Harness: h, Project: project}
	if project {
		target.Root, err = os.Getwd()
	} else {
		target.Root, err = os.UserHomeDir()
	}
	return target, err
}

func (a *app) install() *cobra.Command {
	var project bool
	command := harnessCommand("install", "Connect a coding agent to the registry", func(_ *cobra.Command, h *harness.Harness) error {
		target, err := targetOf(h, project)
		if err != nil {
			return err
		}
		arguments, err := a.hookArguments()
		if err != nil {
			return err
		}
		results, err := target.Install(a.hookProgram(project), arguments...)
		if err != nil {
			return err
		}
		if notice := target.Notice(); notice != "" {
			defer a.notef("%s", notice)
		}
		return a.print(results, func() {
			a.printResults(results, true)
			a.printf("New %s conversations will know the registry's skills. `skillgraph doctor` checks the set-up.", h.Name)
		})
	})
	command.Long = "Add Skillgraph's hook and entry-point skill to a coding agent. Other settings stay as they are, and no token is written."
	command.Flags().BoolVar(&project, "project", false, "install in the current folder, for everyone who works in it")
	return command
}

// hookArguments names the server, where a bare command would use another.
func (a *app) hookArguments() ([]string, error) {
	c, err := a.connect()
	if err != nil {
		return nil, err
	}
	login, err := readLogin()
	if a.token != "" && a.token != login.Token || c.URL() != login.URL {
		a.notef("Run `skillgraph login %s` too, so that the hook and the agent's own commands reach that server.", c.URL())
	}
	if c.URL() == login.URL {
		return nil, err
	}
	return []string{"--url", c.URL()}, err
}

// hookProgram is this program's path, since an agent started from a desktop has a short PATH. A project is shared, so there it is a name.
func (a *app) hookProgram(project bool) string {
	self, err := os.Executable()
	onPath, missing := exec.LookPath(program)
	if missing != nil {
		a.notef("Put %s on your PATH: the agent runs it by name to get a skill.", program)
	}
	if project || err != nil {
		return program
	}
	if resolved, err := filepath.EvalSymlinks(onPath); err == nil && resolved == self && filepath.IsAbs(onPath) {
		return filepath.ToSlash(onPath) // a package manager's link outlives the release behind it
	}
	return filepath.ToSlash(self)
}

func (a *app) uninstall() *cobra.Command {
	var project bool
	command := harnessCommand("uninstall", "Remove what install added", func(_ *cobra.Command, h *harness.Harness) error {
		target, err := targetOf(h, project)
		if err != nil {
			return err
		}
		results, err := target.Uninstall()
		if err != nil {
			return err
		}
		return a.print(results, func() { a.printResults(results, true) })
	})
	command.Flags().BoolVar(&project, "project", false, "uninstall from the current folder")
	return command
}

func (a *app) hook() *cobra.Command {
	return harnessCommand("hook", "Answer a coding agent's hook; install sets this up", func(command *cobra.Command, h *harness.Harness) error {
		var answer []byte
		done := make(chan error, 1)
		go func() {
			c, err := a.connect()
			if err == nil {
				cache := a.cache(c, skill.CLI)
				cache.Agent = countedAs(h.Name)
				answer, err = harness.Hook{
					Harness: h, Cache: cache, StateDir: statePath("hook"), Patience: harness.HookPatience,
					Background: func(file string) error { return startPrefetch(c, file) }, Project: a.projectOf,
				}.Run(command.Context(), a.In)
			}
			done <- err
		}()
		var err error
		select {
		case err = <-done:
			_, _ = a.Out.Write(answer)
		case <-time.After(harness.HookLimit):
			err = errors.New("it took too long")
		}
		if err != nil {
			a.notef("skillgraph: the hook has nothing to add: %s", err)
		}
		return nil // a harness shows a failure to the user, or blocks the prompt for it
	})
}

func (a *app) mcp() *cobra.Command {
	command := &cobra.Command{
		Use: "mcp", Short: "Serve MCP on standard input and output", Args: cobra.NoArgs,
		Example: "  claude mcp add skillgraph -- skillgraph mcp",
	}
	return a.remote(command, func(ctx context.Context, c *client.Client, _ []string) error {
		cache := a.cache(c, skill.Agent)
		cache.Agent = countedAs(callingAgent("mcp"))
		return harness.Bridge(ctx, cache, func() (*project.Project, error) { return a.projectOf("") }, io.NopCloser(a.In), unclosed{a.Out})
	})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
