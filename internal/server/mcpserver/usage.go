package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// use says where the calls come from; nil for a caller who asks not to be counted.
func (t *tools) use() *skill.Use {
	if t.r.Header.Get("DNT") == "1" {
		return nil
	}
	return &skill.Use{Agent: "mcp"}
}

func (t *tools) teach(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	taught, err := t.session.Submit(ctx, registry.Change{
		ID: e.ID, Action: skill.Taught, Lesson: skill.Lesson{Add: in.Add, Remove: in.Remove, Regenerates: in.Generated},
		Review: access.IfNeeded, Note: in.Note,
	})
	if err != nil {
		return nil, err
	} else if taught.Proposal != nil {
		return describeProposed(taught.Proposal), nil
	}
	return text("%s has %d examples.", skill.OneLine(e.QualifiedName()), len(taught.Skill.Examples)), nil
}

func (t *tools) report(ctx context.Context, in arguments) (mcp.Content, error) {
	r, err := t.session.Reports().File(ctx, in.Name, in.Text, in.Revision)
	if err != nil {
		return nil, err
	}
	return text("Reported to the maintainers of %q, against revision %d. If you know the fix, propose_skill offers it.",
		r.SkillName(), r.Revision), nil
}

// usage lists the open reports without their texts, which another caller wrote and a model might obey.
func (t *tools) usage(ctx context.Context, in arguments) (mcp.Content, error) {
	const rows = 20
	u, err := t.session.UsageReport(ctx, cmp.Or(in.Days, 30), in.Collection, in.Name)
	if err != nil {
		return nil, err
	}
	var report strings.Builder
	section := func(title string, all []usage.SkillUsage) {
		fmt.Fprintf(&report, "\n%s\n", title)
		for _, s := range all {
			fmt.Fprintf(&report, "- %s: suggested %d, fetched %d, invoked %d, people %d\n", s.Skill.QualifiedName(),
				s.Suggested, s.Fetched, s.Invoked, s.People)
		}
	}
	used, _ := u.Used(rows) // these fail only for too many rows
	ignored, _ := u.Ignored(rows)
	unused, err := u.Unused(ctx, rows, "")
	if err != nil {
		return nil, err
	}
	behind, err := u.YetToMove(ctx)
	if err != nil {
		return nil, err
	}
	open, err := u.Reports(ctx, rows)
	if err != nil {
		return nil, err
	}
	section("Most used:", used)
	section("Suggested, but seldom taken:", ignored)
	fmt.Fprintf(&report, "\nUnused (%d):\n", unused.TotalCount())
	for _, e := range unused.Nodes() {
		fmt.Fprintf(&report, "- %s\n", e.QualifiedName())
	}
	fmt.Fprintf(&report, "\nYet to move from a retired skill (%d):\n", behind.TotalCount)
	for _, r := range behind.Nodes[:min(rows, len(behind.Nodes))] {
		fmt.Fprintf(&report, "- %s: %s (%s) is %s\n", r.Project, r.SkillName, r.Retired, r.How())
	}
	if open.TotalCount > 0 {
		fmt.Fprintf(&report, "\nOpen reports of failures (%d), which the user can read in the console:\n",
			open.TotalCount)
	}
	for _, r := range open.Nodes {
		fmt.Fprintf(&report, "- %s, revision %d\n", r.SkillName(), r.Revision)
	}
	const format = "Since %s: %d suggested, %d fetched, %d invoked. Each list has at most %d.\n%s"
	return text(format, u.Since, u.Total.Suggested, u.Total.Fetched, u.Total.Invoked, rows, &report),
		t.answer.hold(report.Len())
}
