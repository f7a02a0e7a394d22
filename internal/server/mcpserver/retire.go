package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (t *tools) archive(ctx context.Context, in arguments) (mcp.Content, error) {
	return t.retire(ctx, in, skill.Archived, "Archived %q.%s%s")
}

func (t *tools) delete(ctx context.Context, in arguments) (mcp.Content, error) {
	return t.retire(ctx, in, skill.Deleted, "Deleted %q. Its history stays.%s%s")
}

// retire says what relies on a skill, and unless that is all that was asked for, acts.
func (t *tools) retire(ctx context.Context, in arguments, action skill.Action, done string) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	impact, err := t.session.Impact(ctx, e.ID)
	if err != nil {
		return nil, err
	}
	if in.Preview {
		rows := describeImpact(impact)
		return text("Nothing was changed. Tell the user what relies on %q.\n%s", e.QualifiedName(), rows),
			t.answer.hold(len(rows))
	}
	saved, err := t.session.Submit(ctx, registry.Change{ID: e.ID, Action: action})
	if err != nil {
		return nil, err
	}
	projectsNote := ""
	if projects := projectsOf(impact); len(projects) > 0 {
		projectsNote = "\nTell the user that these projects rely on it: " +
			skill.ListNames(projects, impact.Projects.TotalCount)
	}
	return text(done, e.QualifiedName(), dependentsNote(saved), projectsNote), nil
}

func projectsOf(impact *usage.Impact) (projects []string) {
	for _, r := range impact.Projects.Nodes {
		projects = append(projects, r.Project+" ("+r.How()+")")
	}
	return projects
}

func describeImpact(impact *usage.Impact) string {
	rows := row("Required by", catalog.Names(impact.RequiredBy)) +
		row("Mentioned by", catalog.Names(impact.MentionedBy)) + row("Projects that rely on it", projectsOf(impact))
	if !impact.Counting {
		rows += "This server does not count use, so projects may be missing.\n"
	}
	return rows
}
