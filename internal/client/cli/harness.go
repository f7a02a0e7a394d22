package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/bridge"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/hook"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newHookCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "hook " + strings.Join(harness.Names(), "|"), Short: "Answer a coding agent's hook; install sets this up",
		Args: cobra.ExactArgs(1), ValidArgs: harness.Names(),
	}
	command.RunE = a.local(runHook)
	return command
}

func runHook(ctx context.Context, a *app, args []string) error {
	h, err := harness.Named(args[0])
	if err != nil {
		return usageError{err}
	}
	var answer []byte
	done := make(chan error, 1)
	go func() {
		event, c, err := connectForEvent(a, h)
		if err == nil {
			copies := a.cache(c, skill.CLI)
			copies.Agent = countedAs(h.Name)
			answer, err = hook.Hook{
				Harness: h, Cache: copies, StateDir: statePath("hook"), Patience: client.Patience(hook.Patience),
				Home:       syncHome(),
				Install:    os.Args[0], // a user's install runs a path, and a project's a name
				Background: func(file string) error { return startPrefetch(a.login, file) }, Project: a.projectOf,
				Switched: &a.switched,
			}.Run(ctx, event)
		}
		done <- err
	}()
	select {
	case err = <-done:
		_, _ = a.out.Write(answer)
	case <-time.After(client.Patience(hook.Patience) + hook.Reserve):
		err = errors.New("it took too long")
	}
	if err != nil {
		a.notef("skillgraph: the hook has nothing to add: %s", err)
	}
	return nil // a harness shows a failure to the user, or blocks the prompt for it
}

// connectForEvent goes by the folder that the agent works in, which need not be the hook's own.
// It returns the event's input, to be read again.
func connectForEvent(a *app, h *harness.Harness) (io.Reader, *client.Client, error) {
	if logins, _ := registries.ReadLogins(loginPath()); len(logins.Folders) == 0 {
		c, err := a.connect()
		return a.in, c, err
	}
	var read bytes.Buffer
	e, err := h.ReadEvent(io.TeeReader(a.in, &read))
	if err != nil {
		return nil, nil, err
	}
	c, err := a.connectFor(e.Dir)
	return &read, c, err
}

func newMCPCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "mcp", Short: "Serve MCP on standard input and output", Args: cobra.NoArgs,
	}
	return a.remote(command, runMCP)
}

func runMCP(ctx context.Context, a *app, c *client.Client, _ []string) error {
	copies := a.cache(c, skill.Agent)
	copies.Agent = countedAs(callingAgent("mcp"))
	return bridge.Run(ctx, copies, func() (*project.Project, error) { return a.projectOf("") }, io.NopCloser(a.in),
		unclosed{a.out})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
