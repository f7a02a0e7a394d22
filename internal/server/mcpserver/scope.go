package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// scoped puts a scope in use for each message that reads skills: the one in its _meta, or else the URL's.
func scoped(ctx context.Context, session *registry.Session, fromURL *skill.Scope) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(messageCtx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if group, _, _ := strings.Cut(method, "/"); method != "tools/call" &&
				!slices.Contains([]string{"prompts", "skills", "resources"}, group) {
				return next(messageCtx, method, request)
			}
			scope, err := scopeOf(request)
			if err == nil {
				err = session.Use(ctx, cmp.Or(scope, fromURL))
			}
			if err == nil {
				return next(messageCtx, method, request)
			}
			message := fmt.Sprintf("%s: the scope cannot be used: %s", skill.AsError(err).Code,
				skill.AsError(err).Message)
			if method == "tools/call" {
				return &mcp.CallToolResult{Content: []mcp.Content{text("%s", message)}, IsError: true}, nil
			}
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
		}
	}
}

func scopeOf(request mcp.Request) (scope *skill.Scope, _ error) {
	params := request.GetParams()
	if params == nil || reflect.ValueOf(params).IsNil() || params.GetMeta()[skill.ScopeKey] == nil {
		return nil, nil
	}
	data, _ := json.Marshal(params.GetMeta()[skill.ScopeKey]) // it was just decoded
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&scope); err != nil {
		return nil, skill.Errorf(skill.Invalid, "%s", skill.Shorten(err.Error(), skill.MaxNameLength))
	}
	return scope, nil
}
