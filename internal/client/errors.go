package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"syscall"

	"github.com/vektah/gqlparser/v2/gqlerror"
)

// Error is a failure of the server, or of reaching it. Code is one of the API's.
type Error struct {
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// HasCode reports whether err is an Error with a code.
func HasCode[Code ~string](err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == string(code)
}

const unavailable = "UNAVAILABLE"

func firstError(list gqlerror.List) error {
	if len(list) == 0 {
		return nil
	}
	code, _ := list[0].Extensions["code"].(string)
	return &Error{Code: code, Message: list[0].Message}
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op == "dial" {
		if _, unknown := errors.AsType[*net.DNSError](err); unknown || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENETUNREACH) || e.Timeout() {
			return &Error{unavailable, fmt.Sprintf("%s cannot be reached (%v); check the URL, the network, and any sandbox that this command runs in", c.url, e.Err)}
		}
		return &Error{unavailable, fmt.Sprintf("no server answers at %s; start one with `skillgraph serve`, or name yours with --url or `skillgraph login`", c.url)}
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return &Error{unavailable, fmt.Sprintf("the request to %s failed: %v", c.url, err)}
}

func (c *Client) unexpected(answer *http.Response) error {
	if target, err := answer.Location(); err == nil {
		return &Error{unavailable, fmt.Sprintf("%s redirects to %s://%s; if that is your server, give it as the URL", c.url, target.Scheme, target.Host)}
	}
	return &Error{unavailable, fmt.Sprintf("%s answered %s, and not as Skillgraph does; check the URL and its scheme, and that the server behind it runs", c.url, answer.Status)}
}
