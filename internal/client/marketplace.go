package client

import (
	"context"
	"io"
	"net/http"
)

// Marketplace returns the server's marketplace for Claude Code, with plugins that run the skillgraph command.
func (c *Client) Marketplace(ctx context.Context) ([]byte, error) {
	if _, err := Status(ctx, c); err != nil { // its errors say what to do
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url+"/marketplace.json?source=command", nil)
	if err != nil {
		return nil, err
	}
	answer, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return nil, c.unexpected(answer)
	}
	return io.ReadAll(answer.Body)
}
