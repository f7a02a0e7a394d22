package client

import (
	"context"
	"errors"
	"time"

	"golang.org/x/oauth2"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Login is a code that waits for a person to approve it in a browser. It follows OAuth's device grant, RFC 8628.
type Login struct {
	// Code is what they must see on the page at URL.
	Code, URL string

	client *Client
	grant  *oauth2.DeviceAuthResponse
}

func (c *Client) deviceGrant(ctx context.Context) (context.Context, *oauth2.Config) {
	endpoint := oauth2.Endpoint{DeviceAuthURL: c.url + "/auth/device", TokenURL: c.url + "/auth/token", AuthStyle: oauth2.AuthStyleInParams}
	return context.WithValue(ctx, oauth2.HTTPClient, c.http), &oauth2.Config{ClientID: "skillgraph", Endpoint: endpoint}
}

// StartLogin asks for a code. It returns nil if the server has no single sign-on.
func (c *Client) StartLogin(ctx context.Context) (*Login, error) {
	ctx, config := c.deviceGrant(ctx)
	grant, err := config.DeviceAuth(ctx)
	switch refusal, answered := errors.AsType[*oauth2.RetrieveError](err); {
	case err == nil && grant.UserCode != "":
		return &Login{Code: grant.UserCode, URL: grant.VerificationURI, client: c, grant: grant}, nil
	case answered && refusal.ErrorDescription != "":
		return nil, &Error{Code: unavailable, Message: refusal.ErrorDescription}
	}
	return nil, ctx.Err() // the request for the token's holder says what else is wrong
}

// Wait returns the token once the code is approved.
func (l *Login) Wait(ctx context.Context) (string, error) {
	polling, config := l.client.deviceGrant(ctx)
	token, err := config.DeviceAccessToken(polling, l.grant)
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token.AccessToken, nil
	case answered && refusal.ErrorDescription != "":
		return "", &Error{Code: string(skill.Unauthenticated), Message: refusal.ErrorDescription}
	case answered:
		return "", l.client.unexpected(refusal.Response)
	case ctx.Err() == nil && time.Now().After(l.grant.Expiry):
		return "", &Error{Code: string(skill.Unauthenticated), Message: "the code was not approved in time; run `skillgraph login` again"}
	}
	return "", l.client.unreachable(ctx, err)
}
