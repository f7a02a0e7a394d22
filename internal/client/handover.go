package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
)

// SignedInPath returns a path that signs one browser in as the client's user, and leads it to a page.
// Where the client has no token, or one that may not do that, it is the page's own path.
func (c *Client) SignedInPath(ctx context.Context, page string) (string, error) {
	const route = "/auth/handover"
	if c.token == "" {
		return page, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Endpoint(route), nil)
	if err != nil {
		return "", err
	}
	answer, err := c.http.Do(request)
	if err != nil {
		return "", c.unreachable(ctx, err)
	}
	defer answer.Body.Close()
	var handover struct{ Code string }
	if answer.StatusCode != http.StatusOK {
		return page, nil
	}
	err = json.NewDecoder(answer.Body).Decode(&handover)
	return route + "?" + url.Values{"code": {handover.Code}, "next": {page}}.Encode(), err
}
