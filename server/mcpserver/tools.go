package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/server/gate"
)

// arguments has those of every tool. The SDK checks them against the tool's own schema.
type arguments struct {
	Task             string `json:"task"`
	First            int    `json:"first"`
	Name             string `json:"name"`
	After            string `json:"after"`
	Path             string `json:"path"`
	Markdown         string `json:"markdown"`
	Private          bool   `json:"private"`
	Revision         *int   `json:"revision"`
	ExpectedRevision *int   `json:"expected_revision"`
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
	reads := map[string]handler{"search_skills": t.search, "get_skill": t.get, "list_skills": t.list, "read_skill_file": t.readFile, "get_skill_graph": t.graph}
	writes := map[string]handler{"save_skill": t.save, "archive_skill": t.archive, "delete_skill": t.delete}
	for _, definition := range definitions {
		run, readOnly := reads[definition.Name]
		if !readOnly && t.session.MayWrite(skill.Private) {
			run = writes[definition.Name]
		}
		if run == nil {
			continue
		}
		tool := &mcp.Tool{
			Name: definition.Name, Description: definition.Description, InputSchema: json.RawMessage(definition.ParameterSchema),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, OpenWorldHint: new(false)},
		}
		mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
			content, err := t.call(run, in)
			if err != nil {
				t.gate.LogCause(t.r, err)
				content = text("%s: %s", skill.AsError(err).Code, skill.AsError(err).Message)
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

func (t *tools) search(ctx context.Context, in arguments) (mcp.Content, error) {
	matches, err := t.session.Match(ctx, catalog.MatchOptions{Task: in.Task, First: cmp.Or(in.First, 3)})
	if len(matches) == 0 {
		return text("No skill fits this task."), err
	}
	var found []string
	for i, m := range matches {
		if err := t.answer.hold(m.Item.Size()); err != nil {
			return nil, err
		}
		found = append(found, fmt.Sprintf("Match %d, confidence %.2f\n%s", i+1, m.Confidence, m.Item.Delivery(skill.Agent).Envelope()))
	}
	return text("%s", strings.Join(found, "\n")), nil
}

func (t *tools) get(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.Fetch(ctx, in.Name, in.Revision)
	if err != nil {
		return nil, err
	}
	if err := t.answer.hold(e.Size()); err != nil {
		return nil, err
	}
	delivery := e.Delivery(skill.Agent)
	if in.Revision != nil {
		delivery.PinnedID = e.ID
	}
	return text("%s", delivery.Envelope()), nil
}

func (t *tools) list(_ context.Context, in arguments) (mcp.Content, error) {
	const page, description = 100, 200
	list, err := t.session.View().List(catalog.ListOptions{First: page, After: in.After})
	if err != nil {
		return nil, err
	}
	var rows strings.Builder
	for _, e := range list.Nodes() {
		fmt.Fprintf(&rows, "- %s: %s\n", e.Name, skill.Brief(e.Description, description))
	}
	if info := list.PageInfo(); info.HasNextPage {
		fmt.Fprintf(&rows, "\nFor more, call again with after: %s\n", *info.EndCursor)
	}
	return text("%d skills, list version %s\n\n%s", list.TotalCount(), list.Version(), &rows), t.answer.hold(rows.Len())
}

func (t *tools) readFile(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.Fetch(ctx, in.Name, in.Revision)
	if err != nil {
		return nil, err
	}
	listed, err := e.File(in.Path)
	if err != nil {
		return nil, err
	}
	if err := t.answer.hold(listed.Size); err != nil {
		return nil, err
	}
	file, err := t.session.File(ctx, e, in.Path)
	switch {
	case err != nil:
		return nil, err
	case skill.IsText(string(file.Data)):
		return text("%s", file.Data), nil
	}
	return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "skillgraph:" + file.Digest, MIMEType: gate.Binary, Blob: file.Data}}, nil
}

func (t *tools) save(ctx context.Context, in arguments) (mcp.Content, error) {
	document, err := skillmd.Parse([]byte(in.Markdown), "")
	if err != nil {
		return nil, err
	}
	saved, err := t.store(ctx, in, document)
	if err != nil {
		return nil, err
	}
	report := fmt.Sprintf("Saved %q in the %s layer, at revision %d.", saved.Skill.Name, saved.Skill.Layer(), saved.Skill.Number)
	for _, finding := range document.Lint(saved.Skill.Files) {
		report += "\nWarning, " + finding.Error()
	}
	return text("%s%s", report, dependentsNote(saved)), nil
}

func (t *tools) store(ctx context.Context, in arguments, document *skillmd.Document) (*registry.Saved, error) {
	layer := skill.Commons
	if in.Private {
		layer = skill.Private
	}
	if in.ExpectedRevision == nil {
		return t.session.CreateSkill(ctx, layer, document.Content)
	}
	current, err := t.session.View().Find(document.Name)
	if err != nil {
		return nil, err
	}
	if in.Private && current.Layer() != layer {
		return nil, skill.Errorf(skill.Conflict, "%q is in the commons; leave out expected_revision to save a private copy", current.Name)
	}
	return t.session.EditSkill(ctx, current.ID, in.ExpectedRevision, in.Markdown)
}

func (t *tools) archive(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	saved, err := t.session.ArchiveSkill(ctx, e.ID)
	if err != nil {
		return nil, err
	}
	return text("Archived %q.%s", e.Name, dependentsNote(saved)), nil
}

func (t *tools) delete(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	saved, err := t.session.DeleteSkill(ctx, e.ID, nil)
	if err != nil {
		return nil, err
	}
	return text("Deleted %q. Its history stays.%s", e.Name, dependentsNote(saved)), nil
}
