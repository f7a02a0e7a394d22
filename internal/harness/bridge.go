package harness

import (
	"cmp"
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/mirror"
	"github.com/skillgraph/skillgraph/internal/project"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Bridge serves MCP on a pair of streams. It delivers skills from the cache, and passes every other request on to the server's /mcp.
// It finds the project afresh for each, and sends its scope along.
func Bridge(ctx context.Context, cache mirror.Cache, find func() (*project.Project, error), in io.ReadCloser, out io.WriteCloser) error {
	c := cache.Client
	var remote *mcp.InitializeResult
	if err := withRemote(ctx, c, func(s *mcp.ClientSession) error { remote = s.InitializeResult(); return nil }); err != nil {
		return err
	}
	server := mcp.NewServer(remote.ServerInfo, &mcp.ServerOptions{Instructions: remote.Instructions, Capabilities: remote.Capabilities})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			if forward(cache, request) == nil {
				return next(ctx, method, request)
			}
			cache := cache
			found, err := find()
			if cache.Client = found.Connect(c, nil); err != nil && method != "tools/list" {
				return failure(request, err)
			}
			if result, err := deliver(ctx, cache, request); result != nil || err != nil {
				return result, err
			}
			call := forward(cache, request)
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
	var meta mcp.Meta
	if scope := cache.Client.Scope(); scope != nil {
		meta = mcp.Meta{skill.ScopeKey: scope}
	}
	switch r := request.(type) {
	case *mcp.ListToolsRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.ListTools(ctx, nil) }
	case *mcp.ListPromptsRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return s.ListPrompts(ctx, &mcp.ListPromptsParams{Meta: meta})
		}
	case *mcp.CallToolRequest:
		params := &mcp.CallToolParams{Meta: meta, Name: r.Params.Name}
		if len(r.Params.Arguments) > 0 {
			params.Arguments = unfilled(cache, r.Params.Arguments)
		}
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.CallTool(ctx, params) }
	case *mcp.GetPromptRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return s.GetPrompt(ctx, &mcp.GetPromptParams{Meta: meta, Name: r.Params.Name, Arguments: r.Params.Arguments})
		}
	}
	return nil
}
