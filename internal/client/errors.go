package client

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"syscall"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Error is a failure of the server, or of reaching it. Code is one of the API's.
type Error struct {
	Code    string
	Message string
	// InScope says that the scope is at fault, and not what was asked for in it.
	InScope bool
	// Unmerged is set if an edit conflicts with another.
	Unmerged *skill.Unmerged
	// Problem then says which of its values.
	Problem skill.ScopeProblem
}

// IsOutage reports whether the server could not be reached, or could not answer. A refusal is no outage.
func IsOutage(err error) bool { return HasCode(err, unavailable) }

func (e *Error) Error() string { return e.Message }

// HasCode reports whether err is an Error with a code.
// One about the scope has none, so that it never passes for a missing skill.
func HasCode[Code ~string](err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == string(code) && !e.InScope
}

const unavailable = "UNAVAILABLE"

func (c *Client) firstError(list gqlerror.List) error {
	if len(list) == 0 {
		return nil
	}
	code, _ := list[0].Extensions["code"].(string)
	if problem := decoded[*skill.ScopeProblem](list[0].Extensions["scope"]); problem != nil {
		return c.scopeError(code, *problem)
	}
	return &Error{
		Code:     code,
		Message:  WithAdvice(list[0].Message, decoded[*skill.Remedy](list[0].Extensions["remedy"])),
		Unmerged: decoded[*skill.Unmerged](list[0].Extensions["unmerged"]),
	}
}

func (c *Client) scopeError(code string, problem skill.ScopeProblem) error {
	coded := problem
	coded.Code = skill.Code(code)
	return &Error{Code: code, Message: c.explain(coded), InScope: true, Problem: problem}
}

func (c *connection) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if explained, ok := errors.AsType[*Error](err); ok { // by the route
		return explained
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		const format = "the certificate of %s is from an authority that this machine does not trust; " +
			"if that is your company's, run `skillgraph login %[1]s --ca FILE` with the authority's certificate"
		return Outagef(format, c.url)
	}
	dial, ok := errors.AsType[*net.OpError](err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	switch {
	case Sandbox() != "":
		return c.blocked(Sandbox())
	case !ok || dial.Op != "dial":
		return Outagef("the request to %s failed: %v", c.URL(), err)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENETUNREACH) && isLocal(c.url):
		return c.blocked("a sandbox")
	case unknownHost || errors.Is(err, syscall.ENETUNREACH) || dial.Timeout():
		return Outagef(
			"%s cannot be reached (%v); check the URL, the network, and any sandbox that this command runs in",
			c.url, dial.Err,
		)
	case !isLocal(c.url):
		return Outagef("no server answers at %s; check the URL, and that the server runs", c.url)
	}
	return Outagef(
		"no server answers at %s; start one with `skillgraph serve`, or name yours with --url or `skillgraph login`",
		c.url,
	)
}

// Sandbox names the agent's sandbox that keeps this process from the network; it is empty if none is known.
func Sandbox() string {
	switch {
	case os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") != "":
		return "Codex's sandbox"
	case os.Getenv("SANDBOX_RUNTIME") != "":
		return "Claude Code's sandbox"
	}
	return ""
}

func (c *connection) blocked(by string) error { return Blocked(by, c.URL()) }

// Blocked is the outage of a command that a sandbox keeps from a registry.
func Blocked(by, registry string) error {
	return Outagef("%s keeps this command from %s; ask to run it outside the sandbox", by, registry)
}

// Outagef returns an error for which IsOutage holds.
func Outagef(format string, args ...any) error {
	return &Error{Code: unavailable, Message: fmt.Sprintf(format, args...)}
}

func (c *connection) unexpected(answer *http.Response) error {
	target, notRedirect := answer.Location()
	refusal, refused := map[int]skill.Code{
		http.StatusUnauthorized: skill.Unauthenticated, http.StatusForbidden: skill.Forbidden,
	}[answer.StatusCode]
	switch {
	case notRedirect == nil:
		return Outagef("%s redirects to %s://%s; if that is your server, give it as the URL", c.url,
			target.Scheme, target.Host)
	case answer.StatusCode == http.StatusForbidden && Sandbox() != "": // from the sandbox's proxy
		return c.blocked(Sandbox())
	case refused:
		return &Error{
			Code: string(refusal),
			Message: fmt.Sprintf(
				"%s answered %s, and not as Skillgraph does; check the URL, and what a proxy before it asks for", c.url,
				answer.Status,
			),
		}
	}
	return Outagef(
		"%s answered %s, and not as Skillgraph does; check the URL and its scheme, and that the server behind it runs",
		c.url, answer.Status,
	)
}
