package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
)

func newLoginCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "login [URL]", Short: "Keep a server's URL and a token for later commands", Args: cobra.MaximumNArgs(1),
		Long: "Check a token with a server, and keep both in a file that only you can read.\n" +
			"Without --token it is asked for, or read from standard input. A server with single sign-on shows a code to approve in any browser instead.",
		Example: "  skillgraph login https://skills.example.com",
		RunE:    a.local(runLogin),
	}
}

func runLogin(ctx context.Context, a *app, args []string) error {
	last, _ := readLogin() // a damaged file is about to be replaced
	url := cmp.Or(strings.Join(args, ""), a.url, last.URL, defaultURL)
	if a.token != "" {
		return saveLogin(ctx, a, url, answer{token: strings.TrimSpace(a.token)})
	}
	got := obtainToken(ctx, a, url)
	if got.err != nil {
		return got.err
	}
	return saveLogin(ctx, a, url, got)
}

// An answer is a token from standard input or from the browser.
type answer struct {
	token string
	// retryUntil is set for a token from the browser, which is lost if an outage keeps it from being checked.
	retryUntil time.Time
	err        error
}

// obtainToken takes one that is piped in, or else has the person sign in, or else asks for one.
func obtainToken(ctx context.Context, a *app, url string) answer {
	piped := make(chan answer, 1)
	ask := func() {
		token, err := a.ask("Token (empty if the server needs none): ", true)
		piped <- answer{token: token, err: err}
	}
	if !isTerminal(a.in) {
		go ask()
		select {
		case got := <-piped:
			if got.token != "" || got.err != nil {
				return got
			}
			piped <- got
		case <-time.After(time.Second): // as under ssh, where the pipe stays open and empty
		}
	}
	c, err := client.New(url, "")
	if err != nil {
		return answer{err: err}
	}
	login, err := c.StartLogin(ctx)
	if err != nil {
		return answer{err: err}
	}
	if login != nil {
		return awaitApproval(ctx, a, login, piped)
	}
	if isTerminal(a.in) {
		ask()
	}
	return <-piped
}

// awaitApproval still takes a token from a slow program before the pipe.
func awaitApproval(ctx context.Context, a *app, login *client.Login, piped <-chan answer) answer {
	a.notef("Open %s in a browser, on any machine, and enter the code %s\nWaiting for you to approve it.", login.URL,
		login.Code)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	approved := make(chan answer, 1)
	go func() {
		token, err := login.Wait(ctx)
		approved <- answer{token: token, retryUntil: login.Expiry(), err: err}
	}()
	for {
		select {
		case got := <-approved:
			return got
		case got := <-piped:
			if got.token != "" {
				return got
			}
		}
	}
}

// checkToken asks the server whose token the client has. It waits out an outage until a deadline, which may be zero.
func checkToken(ctx context.Context, c *client.Client, retryUntil time.Time) (*client.StatusResponse, error) {
	return backoff.Retry(ctx, func() (*client.StatusResponse, error) {
		status, err := client.Status(ctx, c)
		if client.IsOutage(err) && time.Now().Before(retryUntil) {
			return nil, err
		}
		return status, backoff.Permanent(err)
	})
}

func saveLogin(ctx context.Context, a *app, url string, got answer) error {
	c, err := client.New(url, got.token)
	if err != nil {
		return err
	}
	a.disk.Guard(c)
	status, err := checkToken(ctx, c, got.retryUntil)
	if err != nil {
		return err
	}
	data, err := json.Marshal(savedLogin{URL: c.URL(), Token: got.token})
	if err != nil {
		return err
	}
	if err := safefile.Write(loginPath(), safefile.Private, data); err != nil {
		return err
	}
	return a.print(status.Viewer, func() {
		a.printf("Logged in to %s as %s. Saved in %s.", c.URL(), describeViewer(status.Viewer), loginPath())
	})
}

func describeViewer(v client.StatusViewer) string {
	if v.User == nil || v.Role == nil {
		return "an anonymous reader"
	}
	return fmt.Sprintf("%s (%s)", *v.User, strings.ToLower(*v.Role))
}

func newLogoutCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "logout", Short: "Forget the saved URL and token, and empty the cache", Args: cobra.NoArgs,
		RunE: a.local(runLogout),
	}
}

func runLogout(_ context.Context, a *app, _ []string) error {
	if err := safefile.Remove(loginPath()); err != nil {
		return err
	}
	if err := errors.Join(a.disk.Clear(), os.RemoveAll(statePath("hook"))); err != nil {
		return err
	}
	return a.print(struct{}{}, func() {
		a.printf("Logged out, and emptied the cache. The token works until it is revoked.")
	})
}
