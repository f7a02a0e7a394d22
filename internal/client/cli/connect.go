package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const defaultURL = "http://127.0.0.1:7411"

type savedLogin struct {
	URL   string `json:"url"`
	Token string `json:"token,omitempty"`
}

func loginPath() string { return filepath.Join(xdg.ConfigHome, "skillgraph", "login.json") }

func statePath(name string) string { return filepath.Join(xdg.StateHome, "skillgraph", name) }

func readLogin() (login savedLogin, err error) {
	data, err := os.ReadFile(loginPath())
	if err == nil {
		err = json.Unmarshal(data, &login)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return login, fmt.Errorf("%s cannot be read (%w); run `skillgraph login` again", loginPath(), err)
	}
	login.URL = cmp.Or(login.URL, defaultURL)
	return login, nil
}

// connect returns a client of the chosen server. The saved token goes only to the server that it was saved for.
func (a *app) connect() (*client.Client, error) {
	login, err := readLogin()
	if err != nil {
		return nil, err
	}
	url, err := client.BaseURL(cmp.Or(a.url, login.URL))
	if err != nil {
		return nil, usageError{err}
	}
	if url != login.URL {
		login.Token = ""
	}
	c, err := client.New(url, cmp.Or(a.token, login.Token))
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
	return statePath("position-" + skill.HashOf(c.URL()).String()[:16])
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
