// Package bridge serves MCP on standard input and output, for an agent on the same machine as the cache.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/mcpext"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Run serves MCP on a pair of streams. It delivers skills from the cache,
// and passes every other request on to the server's /mcp.
// It finds the project afresh for each, and sends its scope along.
func Run(
	ctx context.Context, copies cache.Cache, find func() (*project.Project, error), in io.ReadCloser,
	out io.WriteCloser,
) error {
	c := copies.Client
	var remote *mcp.InitializeResult
	if err := withRemote(ctx, c,
		func(s *mcp.ClientSession) error { remote = s.InitializeResult(); return nil }); err != nil {
		return err
	}
	server := mcp.NewServer(remote.ServerInfo, &mcp.ServerOptions{
		Instructions: remote.Instructions, Capabilities: remote.Capabilities,
	})
	if err := errors.Join(
		mcp.AddReceivingCustomMethod(server, mcpext.ListMethod, forwarded[*mcpext.ListParams, *mcpext.ListResult]),
		mcp.AddReceivingCustomMethod(server, mcpext.GetMethod, forwarded[*mcpext.GetParams, *mcpext.GetResult]),
	); err != nil {
		return err
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			if forward(copies, request) == nil {
				return next(ctx, method, request)
			}
			copies := copies
			found, err := find()
			copies.Client = found.Connect(c, nil)
			if err != nil && method != "tools/list" {
				return failure(request, err)
			}
			if result, err := deliver(ctx, copies, request); result != nil || err != nil {
				return result, err
			}
			call := forward(copies, request)
			err = withRemote(ctx, c, func(s *mcp.ClientSession) error {
				result, err = call(ctx, s)
				return err
			})
			refusal, refused := errors.AsType[*jsonrpc.Error](err)
			if tool, isTool := result.(*mcp.CallToolResult); refused || isTool && tool != nil && tool.IsError {
				copies.Review(ctx) // MCP does not say whether access was lost
			}
			if refused {
				return nil, refusal // with the server's own code and words
			}
			return result, err
		}
	})
	return server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}

// forwarded makes a method known to the SDK. The middleware answers it first.
func forwarded[P, R any](context.Context, *mcp.ServerSession, P) (none R, _ error) {
	return none, errors.ErrUnsupported
}

// withRemote connects for one call, so that the bridge outlives a restart of the server.
func withRemote(ctx context.Context, c *client.Client, call func(*mcp.ClientSession) error) error {
	transport := &mcp.StreamableClientTransport{
		Endpoint: c.Endpoint("/mcp"), HTTPClient: c.HTTP(), DisableStandaloneSSE: true,
	}
	remote := mcp.NewClient(&mcp.Implementation{Name: "skillgraph-mcp", Version: "1"}, nil)
	if err := errors.Join(
		mcp.AddSendingCustomMethod[*mcpext.ListParams, *mcpext.ListResult](remote, mcpext.ListMethod),
		mcp.AddSendingCustomMethod[*mcpext.GetParams, *mcpext.GetResult](remote, mcpext.GetMethod),
	); err != nil {
		return err
	}
	session, err := remote.Connect(ctx, transport, nil)
	if err != nil {
		_, cause := client.Status(ctx, c) // its errors say what to do
		if cause != nil {
			return cause
		}
		return err
	}
	defer session.Close()
	return call(session)
}

type remoteCall func(context.Context, *mcp.ClientSession) (mcp.Result, error)

// forward returns the call that repeats a request at the server; nil for one that the bridge answers itself.
func forward(copies cache.Cache, request mcp.Request) remoteCall {
	var meta mcp.Meta
	if scope := copies.Client.Scope(); scope != nil {
		meta = mcp.Meta{skill.ScopeKey: scope}
	}
	switch r := request.(type) {
	case *mcp.ListToolsRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.ListTools(ctx, nil) }
	case *mcp.ListPromptsRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			list, err := s.ListPrompts(ctx, &mcp.ListPromptsParams{Meta: meta})
			if err != nil {
				return nil, err
			}
			for _, prompt := range list.Prompts {
				prompt.Arguments = mcpext.Arguments(mcpext.ClientOf(r))
			}
			return list, nil
		}
	case *mcp.CallToolRequest:
		params := &mcp.CallToolParams{Meta: meta, Name: r.Params.Name}
		if len(r.Params.Arguments) > 0 {
			params.Arguments = unfilled(copies, r.Params.Arguments)
		}
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) { return s.CallTool(ctx, params) }
	case *mcp.GetPromptRequest:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return s.GetPrompt(ctx, &mcp.GetPromptParams{
				Meta: meta, Name: r.Params.Name, Arguments: r.Params.Arguments,
			})
		}
	}
	return forwardSkills(copies, request, meta)
}

// forwardSkills is forward for the skills extension.
func forwardSkills(copies cache.Cache, request mcp.Request, meta mcp.Meta) remoteCall {
	base := mcp.ParamsBase{Meta: meta}
	switch p := request.GetParams().(type) {
	case *mcpext.ListParams:
		params := &mcpext.ListParams{ParamsBase: base, Cursor: cmp.Or(p, &mcpext.ListParams{}).Cursor}
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return mcp.CallCustomMethod[*mcpext.ListParams, *mcpext.ListResult](ctx, s, mcpext.ListMethod, params)
		}
	case *mcpext.GetParams:
		params := &mcpext.GetParams{ParamsBase: base, URI: cmp.Or(p, &mcpext.GetParams{}).URI}
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return mcp.CallCustomMethod[*mcpext.GetParams, *mcpext.GetResult](ctx, s, mcpext.GetMethod, params)
		}
	case *mcp.ListResourcesParams:
		params := &mcp.ListResourcesParams{Meta: meta, Cursor: cmp.Or(p, &mcp.ListResourcesParams{}).Cursor}
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			return s.ListResources(ctx, params)
		}
	case *mcp.ReadResourceParams:
		return func(ctx context.Context, s *mcp.ClientSession) (mcp.Result, error) {
			result, err := s.ReadResource(ctx, &mcp.ReadResourceParams{Meta: meta, URI: p.URI})
			if readings := mcpext.Readings(p.URI); err == nil && readings[0].Path == skill.DocumentName {
				copies.Report(ctx, skill.UseEvent{Kind: skill.Fetched, Skill: readings[0].Ref()})
			}
			return result, err
		}
	}
	return nil
}
