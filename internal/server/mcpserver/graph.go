package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (t *tools) graph(_ context.Context, in arguments) (mcp.Content, error) {
	view := t.session.View()
	e, err := view.Follow(in.Name)
	if err != nil {
		return nil, err
	}
	var required, mentioned, tools []string
	for _, r := range view.Graph().References(e) {
		name := r.Name + " (missing)"
		if r.Skill != nil {
			name = r.Skill.QualifiedName()
		}
		if r.Required {
			required = append(required, name)
		} else {
			mentioned = append(mentioned, name)
		}
	}
	for _, tool := range view.Definitions().ToolsOf(e) {
		tools = append(tools, tool.Name)
	}
	rows := row("Requires", required) + row("Mentions", mentioned) + row("Tools", tools)
	return text("%s\n%s%s", e.Name, rows, row("Referred to by", catalog.Names(view.Graph().ReferencedBy(e)))), nil
}

func row(label string, names []string) string {
	const maxNames = 100
	switch {
	case len(names) == 0:
		return label + ": none\n"
	case len(names) > maxNames:
		return fmt.Sprintf("%s: %s and %d more\n", label, strings.Join(names[:maxNames], ", "), len(names)-maxNames)
	}
	return label + ": " + strings.Join(names, ", ") + "\n"
}

// dependentsNote says which skills a write has left with a reference that leads nowhere; it is empty if none.
func dependentsNote(saved *registry.Result) string {
	if len(saved.Dependents) == 0 {
		return ""
	}
	return "\nTell the user that these skills still refer to it: " +
		skill.ListNames(catalog.Names(saved.Dependents), len(saved.Dependents))
}
