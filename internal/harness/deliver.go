package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/mirror"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// deliver answers the MCP requests that hand over a skill, since only this side can put its files on disk.
// It returns nil for any other, and for one that fails: the server then says what is wrong with it.
func deliver(ctx context.Context, cache mirror.Cache, request mcp.Request) mcp.Result {
	switch r := request.(type) {
	case *mcp.CallToolRequest:
		if text := callTool(ctx, cache, r.Params); text != "" {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
		}
	case *mcp.GetPromptRequest:
		response, err := client.PrepareTurn(ctx, cache.Client, "/"+skill.Slug(r.Params.Name), nil, string(cache.Audience))
		if err != nil || response.Turn.Skill == nil {
			return nil
		}
		d := cache.Keep(ctx, response.Turn.Skill).Delivery()
		text := skill.Visible(d.Directive(strings.TrimSpace(r.Params.Arguments["input"])))
		return &mcp.GetPromptResult{Description: skill.OneLine(d.Description), Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}
	}
	return nil
}

func callTool(ctx context.Context, cache mirror.Cache, call *mcp.CallToolParamsRaw) string {
	var in struct {
		Name, Task      string
		Source          bool
		First, Revision *int
	}
	if json.Unmarshal(call.Arguments, &in) != nil {
		return ""
	}
	switch first := *cmp.Or(in.First, new(3)); {
	case call.Name == "get_skill" && in.Name != "" && !in.Source:
		if kept, err := cache.Get(ctx, mirror.Wanted{Ref: in.Name, Revision: in.Revision}); err == nil {
			return kept.Delivery().Envelope()
		}
	case call.Name == "search_skills" && in.Task != "" && first > 0:
		if response, err := client.MatchSkills(ctx, cache.Client, in.Task, first, nil, string(cache.Audience), false); err == nil {
			return cmp.Or(cache.Shortlist(ctx, response.SkillMatch), skill.NoMatch)
		}
	}
	return ""
}

// unfilled keeps this machine's paths out of a skill that an agent saves from the text that was delivered.
func unfilled(cache mirror.Cache, arguments json.RawMessage) any {
	var in map[string]any
	_ = json.Unmarshal(arguments, &in) // the server says what is wrong with them
	markdown, saving := in["markdown"].(string)
	if !saving {
		return arguments
	}
	in["markdown"] = cache.Unfill(markdown)
	return in
}
