package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// pollTimeout bounds one request of a login, so that a connection that hangs leaves time for more.
	pollTimeout = 20 * time.Second
	// maxPollSeconds bounds the interval between polls, which doubles after each timeout.
	maxPollSeconds = 30
)

// Login is a code that waits for a person to approve it in a browser. It follows OAuth's device grant, RFC 8628.
type Login struct {
	// Code is what they must see on the page at URL.
	Code, URL string

	client *Client
	grant  *oauth2.DeviceAuthResponse
}

func (c *connection) deviceGrant(ctx context.Context) (context.Context, *oauth2.Config) {
	endpoint := oauth2.Endpoint{
		DeviceAuthURL: c.url + "/auth/device",
		TokenURL:      c.url + "/auth/token",
		AuthStyle:     oauth2.AuthStyleInParams,
	}
	impatient := *c.http
	impatient.Timeout = pollTimeout
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &impatient)
	return ctx, &oauth2.Config{ClientID: "skillgraph", Endpoint: endpoint}
}

// StartLogin asks for a code. It returns nil if the server has no single sign-on.
func (c *Client) StartLogin(ctx context.Context) (*Login, error) {
	ctx, config := c.deviceGrant(ctx)
	grant, err := config.DeviceAuth(ctx)
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil && grant.UserCode != "":
		return &Login{Code: grant.UserCode, URL: grant.VerificationURI, client: c, grant: grant}, nil
	case answered && refusal.ErrorDescription != "":
		return nil, &Error{Code: unavailable, Message: refusal.ErrorDescription}
	case answered && isTemporary(refusal):
		return nil, c.unexpected(refusal.Response)
	}
	return nil, ctx.Err() // the request for the token's holder says what else is wrong
}

// Expiry is when the code can no longer be approved.
func (l *Login) Expiry() time.Time { return l.grant.Expiry }

// Wait returns the token once the code is approved. It polls through outages until the code expires.
func (l *Login) Wait(ctx context.Context) (string, error) {
	polling, config := l.client.deviceGrant(ctx)
	for {
		token, err := config.DeviceAccessToken(polling, l.grant) // it waits for the interval before each poll
		refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
		switch {
		case err == nil:
			return token.AccessToken, nil
		case ctx.Err() != nil:
			return "", ctx.Err()
		case answered && !isTemporary(refusal):
			return "", l.refused(refusal)
		case !time.Now().Before(l.grant.Expiry):
			const message = "the code was not approved in time; run `skillgraph login` again"
			return "", &Error{Code: string(skill.Unauthenticated), Message: message}
		}
		if failure, ok := errors.AsType[*url.Error](err); ok && failure.Timeout() {
			l.grant.Interval = min(2*l.grant.Interval, maxPollSeconds) // RFC 8628, section 3.5
		}
	}
}

func (l *Login) refused(refusal *oauth2.RetrieveError) error {
	if refusal.ErrorDescription == "" {
		return l.client.unexpected(refusal.Response)
	}
	return &Error{Code: string(skill.Unauthenticated), Message: refusal.ErrorDescription}
}

// isTemporary reports whether an answer says that the server, or a proxy before it, cannot answer just now.
func isTemporary(answer *oauth2.RetrieveError) bool {
	status := answer.Response.StatusCode
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout || answer.ErrorCode == "temporarily_unavailable"
}
