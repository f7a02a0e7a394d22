package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/registries"
)

type loginOptions struct {
	here bool
	ca   string
}

func newLoginCommand(a *app) *cobra.Command {
	opts := &loginOptions{}
	command := &cobra.Command{
		Use: "login [URL]", Short: "Use a team's registry, and keep a token for it", Args: cobra.MaximumNArgs(1),
		Long: "Check a token with a server, and keep both in a file that only you can read. Your other logins stay.\n" +
			"Without --token it is asked for, or read from standard input.\n" +
			"A server with single sign-on shows a code to approve in any browser instead.",
		RunE: a.local(opts.run),
	}
	command.Flags().BoolVar(&opts.here, "here", false,
		"use it only in this folder and below, and keep your default everywhere else")
	command.Flags().StringVar(&opts.ca, "ca", "",
		"trust the authority in this certificate `file` for it, from now on (default: $SSL_CERT_FILE)")
	return command
}

func (opts *loginOptions) run(ctx context.Context, a *app, args []string) error {
	logins, err := registries.ReadLogins(loginPath())
	if err != nil {
		return err
	}
	current, _ := logins.Choose("", "", "")
	login, err := logins.Choose("", cmp.Or(strings.Join(args, ""), a.url), "")
	if err != nil {
		return err
	}
	if login.CA, err = opts.authority(login); err != nil {
		return err
	}
	// Logging in again where you are is how to become someone else.
	isSwitch := login.URL != current.URL || opts.here || opts.ca != ""
	got := answer{token: strings.TrimSpace(a.token)}
	if got.token == "" {
		got = obtainToken(ctx, a, login, isSwitch)
	}
	if got.err != nil {
		return got.err
	}
	login.Token = got.token
	return opts.save(ctx, a, login, got.retryUntil)
}

// authority returns the certificates to keep with a login. An agent's hook does not get a terminal's variables.
func (opts *loginOptions) authority(login registries.Login) (string, error) {
	if opts.ca != "" {
		return registries.ReadAuthority(opts.ca)
	}
	if file := os.Getenv("SSL_CERT_FILE"); file != "" && strings.HasPrefix(login.URL, "https:") {
		if certificates, err := registries.ReadAuthority(file); err == nil {
			return certificates, nil
		}
	}
	return login.CA, nil
}

// An answer is a token from standard input or from the browser.
type answer struct {
	token string
	// retryUntil is set for a token from the browser, which is lost if an outage keeps it from being checked.
	retryUntil time.Time
	err        error
}

// obtainToken takes one that is piped in, or else has the person sign in, or else asks for one.
// With reuse, the login's saved token comes before those two, if it still works. So does none, for the person's own.
func obtainToken(ctx context.Context, a *app, saved registries.Login, reuse bool) answer {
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
	if reuse && saved.Token != "" || saved.URL == registries.Local {
		if c, err := a.connectTo(saved); err == nil {
			if _, err := client.Status(ctx, c); err == nil {
				return answer{token: saved.Token}
			}
		}
	}
	saved.Token = ""
	c, err := a.machine().Connect(saved)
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

func (opts *loginOptions) save(ctx context.Context, a *app, login registries.Login, retryUntil time.Time) error {
	c, err := a.connectTo(login)
	if err != nil {
		return err
	}
	status, err := checkToken(ctx, c, retryUntil)
	if err != nil {
		return err
	}
	login.URL = c.URL()
	a.machine().Remember(login.URL, c.Registry())
	folder, bound := "", ""
	if opts.here {
		folder = "."
	}
	var replaced registries.Login
	err = registries.UpdateLogins(loginPath(), func(l *registries.Logins) {
		replaced = l.For(login.URL)
		if l.Folders[l.Bound("")] == login.URL && !opts.here && l.URL != login.URL {
			folder = l.Bound("") // renewing a folder's login does not make it the default everywhere
		}
		l.Save(login, folder)
		bound = l.Bound("")
	})
	if err != nil {
		return err
	}
	if old, err := a.machine().Connect(replaced); err == nil && replaced.Token != "" && replaced.Token != login.Token {
		cache.Cache{Client: old, Disk: a.disk}.Empty() // no later refusal or recall would reach those copies
	}
	return a.print(status.Viewer, func() {
		a.printf("Logged in to %s as %s. Saved in %s.", login.URL, describeViewer(status.Viewer), loginPath())
		if folder != "" {
			a.printf("It is used in %s and below.", bound)
		} else if bound != "" {
			a.notef("%s has a login of its own, which `skillgraph logout --here` ends.", bound)
		}
	})
}

func describeViewer(v client.StatusViewer) string {
	if v.User == nil || v.Role == nil {
		return "an anonymous reader"
	}
	return fmt.Sprintf("%s (%s)", *v.User, strings.ToLower(*v.Role))
}
