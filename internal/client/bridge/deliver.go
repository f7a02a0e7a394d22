package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/mcpext"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// deliver answers the MCP requests that hand over a skill, since only this side can put its files on disk.
// It returns nothing for any other, and for one that fails, unless for its scope:
// the server then says what is wrong with it.
func deliver(ctx context.Context, copies cache.Cache, request mcp.Request) (result mcp.Result, err error) {
	switch r := request.(type) {
	case *mcp.CallToolRequest:
		var text string
		text, err = callTool(ctx, copies, r.Params)
		if text != "" {
			result = &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
		}
	case *mcp.GetPromptRequest:
		result, err = getPrompt(ctx, copies, r.Params)
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.InScope {
		return failure(request, err)
	}
	return result, nil
}

// failure answers a request that the project's files keep from being served.
func failure(request mcp.Request, err error) (mcp.Result, error) {
	if _, isTool := request.(*mcp.CallToolRequest); isTool {
		return &mcp.CallToolResult{
			Content: []mcp.Content{&mcp.TextContent{Text: skill.Visible(err.Error())}}, IsError: true,
		}, nil
	}
	return nil, err
}

func getPrompt(ctx context.Context, copies cache.Cache, params *mcp.GetPromptParams) (mcp.Result, error) {
	c := copies.Client
	response, err := client.PrepareTurn(ctx, c, c.Scope(), "/"+strings.Join(strings.Fields(params.Name), "-"), nil,
		string(copies.Audience), copies.Use())
	if err != nil || response.Turn.Skill == nil {
		return nil, err
	}
	kept, err := copies.Keep(ctx, response.Turn.Skill)
	if err != nil {
		return nil, err
	}
	text := skill.Visible(kept.Directive(mcpext.Input(params.Arguments)))
	return &mcp.GetPromptResult{
		Description: skill.OneLine(kept.Description),
		Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}},
	}, nil
}

func callTool(ctx context.Context, copies cache.Cache, call *mcp.CallToolParamsRaw) (string, error) {
	var in struct {
		Name, Task, Collection string
		Source                 bool
		First, Revision        *int
	}
	if err := json.Unmarshal(call.Arguments, &in); err != nil {
		return "", err
	}
	switch first := *cmp.Or(in.First, new(3)); {
	case call.Name == "get_skill" && in.Name != "" && !in.Source:
		kept, err := copies.Get(ctx, cache.Wanted{Ref: in.Name, Revision: in.Revision})
		if err != nil {
			return "", err
		}
		copies.ReportFetch(ctx, kept)
		return kept.Envelope(), nil
	case call.Name == "search_skills" && in.Task != "" && first > 0:
		if in.Collection != "" {
			copies.Client = copies.Client.In(skill.Alone(in.Collection))
		}
		response, err := client.MatchSkills(ctx, copies.Client, copies.Client.Scope(), in.Task, first,
			copies.Client.Project().Floor, string(copies.Audience), false, copies.Use())
		if err != nil {
			return "", err
		}
		// Empty without a match, and the server then says where else to look.
		return copies.Shortlist(ctx, response.SkillMatch)
	}
	return "", nil
}

// unfilled keeps this machine's paths out of a skill that an agent saves from the text that was delivered.
func unfilled(copies cache.Cache, arguments json.RawMessage) any {
	var in map[string]any
	_ = json.Unmarshal(arguments, &in) // the server says what is wrong with them
	markdown, saving := in["markdown"].(string)
	if !saving {
		return arguments
	}
	in["markdown"] = copies.Unfill(markdown)
	return in
}
