package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// arguments has those of every tool. The SDK checks them against the tool's own schema.
type arguments struct {
	Task             string   `json:"task"`
	First            int      `json:"first"`
	Name             string   `json:"name"`
	After            string   `json:"after"`
	Path             string   `json:"path"`
	Markdown         string   `json:"markdown"`
	Private          bool     `json:"private"`
	Collection       string   `json:"collection"`
	Source           bool     `json:"source"`
	Exact            bool     `json:"exact"`
	Offset           *int     `json:"offset"`
	Revision         *int     `json:"revision"`
	ID               string   `json:"id"`
	Note             string   `json:"note"`
	Preview          bool     `json:"preview"`
	Retire           bool     `json:"retire"`
	Add              []string `json:"add"`
	Remove           []string `json:"remove"`
	Generated        bool     `json:"generated"`
	Text             string   `json:"text"`
	Days             int      `json:"days"`
	Reason           string   `json:"reason"`
	Successor        string   `json:"successor"`
	Lift             bool     `json:"lift"`
	Restore          bool     `json:"restore"`
	ExpectedRevision *int     `json:"expected_revision"`
}

// tools serves the calls of one HTTP request.
type tools struct {
	session *registry.Session
	answer  *answer
	gate    *gate.Gate
	r       *http.Request
}

type handler func(context.Context, arguments) (mcp.Content, error)

// addTo offers the definitions that the caller may use.
func (t *tools) addTo(server *mcp.Server, definitions []skill.Tool) {
	reads := map[string]handler{
		"search_skills": t.search, "get_skill": t.get, "list_skills": t.list, "read_skill_file": t.readFile,
		"get_skill_graph": t.graph,
	}
	var writes map[string]handler // none approves: that is for a person
	if t.session.User != "" {
		reads["get_proposal"] = t.getProposal
		reads["get_skill_usage"] = t.usage
	}
	if t.session.User != "" && !t.session.ReadOnly {
		writes = map[string]handler{
			"save_skill": t.save, "propose_skill": t.propose, "teach_skill": t.teach, "archive_skill": t.archive,
			"deprecate_skill": t.deprecate, "recall_skill": t.recall, "delete_skill": t.delete,
			"report_skill": t.report,
		}
	}
	for _, definition := range definitions {
		run, readOnly := reads[definition.Name]
		if !readOnly {
			run = writes[definition.Name]
		}
		if run == nil {
			continue
		}
		tool := &mcp.Tool{
			Name: definition.Name, Description: definition.Description,
			InputSchema: json.RawMessage(definition.ParameterSchema),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, OpenWorldHint: new(false)},
		}
		mcp.AddTool(server, tool,
			func(_ context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
				content, err := t.call(run, in)
				if err != nil {
					t.gate.LogCause(t.r, err)
					content = describeFailure(skill.AsError(err))
				}
				return &mcp.CallToolResult{Content: []mcp.Content{content}, IsError: err != nil}, nil, nil
			})
	}
}

// call runs a tool for as long as the HTTP request lasts.
func (t *tools) call(run handler, in arguments) (mcp.Content, error) {
	const callBytes = 4 << 10
	if err := t.answer.hold(callBytes); err != nil {
		return nil, err
	}
	return run(t.r.Context(), in)
}

func text(format string, args ...any) mcp.Content {
	return &mcp.TextContent{Text: fmt.Sprintf(format, args...)}
}

func describeFailure(e *skill.Error) mcp.Content {
	if e.Unmerged == nil {
		return text("%s: %s", e.Code, e.Message)
	}
	const mend = "Get the skill again with source, make your change to that text, and send it with its name and revision."
	return text("%s: %s. %s%s", e.Code, e.Message, mend, skill.Visible(e.Unmerged.Describe()))
}
