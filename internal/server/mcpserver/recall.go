package mcpserver

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (t *tools) deprecate(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	d, done := &skill.Deprecation{Reason: in.Reason, Successor: in.Successor}, "Deprecated %q."
	if in.Lift {
		d, done = nil, "%q is no longer deprecated."
	}
	result, err := t.session.Deprecate(ctx, registry.Change{ID: e.ID, Review: access.IfNeeded}, d)
	if err != nil {
		return nil, err
	} else if result.Proposal != nil {
		return describeProposed(result.Proposal), nil
	}
	return text(done, e.QualifiedName()), nil
}

// recall has no way to lift one: that gives content back to everyone, and is for a person.
func (t *tools) recall(ctx context.Context, in arguments) (mcp.Content, error) {
	history, err := t.session.History(ctx, in.Name, 0, 0)
	if err != nil {
		return nil, err
	}
	impact, err := t.session.Impact(ctx, history.ID)
	if err != nil {
		return nil, err
	}
	done, err := t.session.Recall(ctx, history.ID, registry.RecallOptions{
		Reason: in.Reason, Revision: in.Revision, Restore: in.Restore, DryRun: in.Preview,
	})
	if err != nil {
		return nil, err
	}
	opening := "Recalled %s of %q.\n"
	if in.Preview {
		opening = "Nothing was changed. Tell the user that this would take back %s of %q.\n"
	}
	report := fmt.Sprintf(opening, skill.DescribeRevisions(done.Recall.Revisions()), history.QualifiedName())
	if done.Proposal != nil {
		report += fmt.Sprintf("Restoring revision %d waits for review, as %s.\n", *done.Restored, done.Proposal.ID)
	} else if done.Restored != nil {
		report += fmt.Sprintf("Revision %d takes its place.\n", *done.Restored)
	}
	for _, other := range done.Copies {
		report += other.Message() + "\n"
	}
	report += describeImpact(impact)
	return text("%s", report), t.answer.hold(len(report))
}
