package harness

import (
	"cmp"
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/mirror"
)

// Bridge serves MCP on a pair of streams. It delivers skills from the cache, and passes every other request on to the server's /mcp.
func Bridge(ctx context.Context, cache mirror.Cache, in io.ReadCloser, out io.WriteCloser) error {
	c := cache.Client
	var remote *mcp.InitializeResult
	if err := withRemote(ctx, c, func(s *mcp.ClientSession) error { remote = s.InitializeResult(); return nil }); err != nil {
		return err
	}
	server := mcp.NewServer(remote.ServerInfo, &mcp.ServerOptions{Instructions: remote.Instructions, Capabilities: remote.Capabilities})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			if result := deliver(ctx, cache, request); result != nil {
				return result, nil
			}
			call := forward(cache, request)
			if call == nil {
				return next(ctx, method, request)
			}
			err = withRemote(ctx, c, func(s *mcp.ClientSession) error {
				result, err = call(ctx, s)
				return err
			})
			return result, err
		}
	})
	return server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}

// withRemote connects for one call, so that the bridge outlives a restart of the server.
func withRemote(ctx context.Context, c *client.Client, call func(*mcp.ClientSession) error) error {
	transport := &mcp.StreamableClientTransport{Endpoint: c.URL() + "/mcp", HTTPClient: c.HTTP(), DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "skillgraph-mcp", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		_, cause := client.Status(ctx, c) // its errors say what to do
		return cmp.Or(cause, err)
	}
	defer session.Close()
	return call(session)
}

// forward returns the call that repeats a request at the server; nil for one that the bridge answers itself.
func forward(cache mirror.Cache, request mcp.Request) func(context.Context, *mcp.ClientSession) (mcp.Result, error) {
	switch r := request.(type) {
	case *mcp.ListToolsRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.ListTools(ctx, nil) }
	case *mcp.ListPromptsRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.ListPrompts(ctx, nil) }
	case *mcp.CallToolRequest:
		params := &mcp.CallToolParams{Name: r.Params.Name}
		if len(r.Params.Arguments) > 0 {
			params.Arguments = unfilled(cache, r.Params.Arguments)
		}
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.CallTool(ctx, params) }
	case *mcp.GetPromptRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return s.GetPrompt(ctx, &mcp.GetPromptParams{Name: r.Params.Name, Arguments: r.Params.Arguments})
		}
	}
	return nil
}
