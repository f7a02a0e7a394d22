package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func (mutation) ReportSkill(ctx context.Context, ref, text string, revision *int, _ inUse) (*skill.Report, error) {
	return session(ctx).Reports().File(ctx, ref, text, revision)
}

func (mutation) CloseReports(ctx context.Context, ids []string) ([]skill.Report, error) {
	return session(ctx).Reports().Close(ctx, ids)
}
