package registries

import (
	"context"
	"crypto/x509"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/own"
)

// OwnName is what messages call the person's own registry.
const OwnName = "your own registry"

// Machine is what a person's machine has and knows of registries.
type Machine struct {
	Own own.Home
	// StartsNothing says to use the own registry only if it is running.
	StartsNothing bool
	// StateDir is where it remembers which registry answered at each address.
	StateDir string
	// HasCache reports whether skills were cached for a client's account.
	HasCache func(*client.Client) bool
	// Switched is told, with a sentence for the person, when the registry that answers is not the one that did last.
	Switched func(c *client.Client, notice string)
}

// Connect returns a client of a login's registry. Nothing is dialed or started until its first request.
func (m Machine) Connect(login Login) (*client.Client, error) {
	d := &dialer{Machine: m, login: login}
	url, route := login.URL, client.Route{Roots: rootsWith(login.CA)}
	switch login.URL {
	case Local:
		url, route.Dial, route.Name = "http://localhost", d.dialOwn, func() string { return Local }
	case Default:
		url, route.Dial, route.Name = DefaultURL, d.dialDefault, d.name
	}
	c, err := client.NewVia(url, login.Token, route)
	if err != nil {
		return nil, err
	}
	d.client = c
	c.OnIdentity(func(id string) { m.noteIdentity(c, login.URL, id) })
	return c, nil
}

// rootsWith returns the machine's authorities with some more; nil if there are no more.
func rootsWith(pem string) *x509.CertPool {
	if pem == "" {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM([]byte(pem))
	return roots
}

// A dialer finds the registry anew for each connection, so that a long-running command outlives any one server.
type dialer struct {
	Machine
	login  Login
	client *client.Client
	// isOwn says that the last connection was to the person's own registry, and connected that there has been one.
	isOwn, connected atomic.Bool
}

func (d *dialer) name() string {
	if d.isOwn.Load() {
		return Local
	}
	return DefaultURL
}

// dialDefault prefers a server at the default address.
func (d *dialer) dialDefault(ctx context.Context) (net.Conn, error) {
	conn, err := dialDefaultAddress(ctx)
	switch {
	case err == nil && isForUs(ctx):
		d.isOwn.Store(false)
		return conn, nil
	case err == nil:
		_ = conn.Close() // nothing was sent
	case !own.IsRefused(err):
		return nil, err
	}
	if d.usedAnother() {
		return nil, client.Outagef("the registry that you used at %s is not running; "+
			"start it again, or run `skillgraph login %s` to use your own from now on", DefaultURL, Local)
	}
	d.isOwn.Store(true)
	return d.dialOwn(ctx)
}

func dialDefaultAddress(ctx context.Context) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, "tcp", own.DefaultAddr)
}

// isForUs reports whether what listens at the default address may be a registry that serves this account.
// It is false only for another account's server, and for another program. One that is slow is an outage.
func isForUs(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, DefaultURL+"/graphql?query=%7B__typename%7D", nil)
	answer, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return true
	}
	defer answer.Body.Close()
	isJSON := strings.Contains(answer.Header.Get("Content-Type"), "json")
	return answer.StatusCode >= http.StatusInternalServerError ||
		isJSON && answer.StatusCode != http.StatusForbidden && answer.StatusCode != http.StatusNotFound
}

// usedAnother reports whether the person's skills are in another registry at the default address, and not in their own.
func (d *dialer) usedAnother() bool {
	if d.LastIdentity(Local) != "" {
		return false
	}
	if last := d.LastIdentity(Default); last != "" {
		return last != d.Own.LastServer().Registry
	}
	_, err := os.Stat(d.Own.Database)
	return err != nil && (d.login.Token != "" || d.HasCache(d.client))
}

// dialOwn starts the person's own registry if need be, unless this command is in a sandbox.
// A server that was started there would serve everyone else from inside it.
func (d *dialer) dialOwn(ctx context.Context) (conn net.Conn, err error) {
	sandbox := client.Sandbox()
	if sandbox == "" && d.login.URL == Local && !hasLoopback(ctx) {
		sandbox = "a sandbox"
	}
	if sandbox != "" || d.StartsNothing {
		conn, err = d.Own.Dial(ctx)
	} else {
		// A process that has run for long may be the older binary, so only its first connection replaces a server.
		conn, err = d.Own.Connect(ctx, !d.connected.Swap(true))
	}
	switch {
	case err == nil:
		return conn, nil
	case sandbox != "":
		return nil, client.Blocked(sandbox, OwnName)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return nil, client.Outagef("%s cannot be reached (%v); if this command is in a sandbox, ask to run it outside",
			OwnName, err)
	}
	return nil, client.Outagef("%s could not be started: %v", OwnName, err)
}

// hasLoopback reports whether this process may use the machine's own network.
func hasLoopback(ctx context.Context) bool {
	conn, err := (&net.Dialer{}).DialContext(ctx, "udp", own.DefaultAddr) // this sends nothing
	return err == nil && conn.Close() == nil
}
