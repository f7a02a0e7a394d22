package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/audit"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/usage"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// UsageReport covers the last days: of all skills, or of a collection's, or of one in any state.
func (s *Session) UsageReport(ctx context.Context, days int, collection, ref string) (_ *usage.Report, err error) {
	var subject *skill.Skill
	if ref != "" {
		if subject, err = s.subjectOfReport(ctx, ref); err != nil {
			return nil, err
		}
	}
	return s.Usage().Report(ctx, days, collection, subject)
}

// DismissMiss erases a kept prompt that found nothing, and that no skill needs to be taught.
func (s *Session) DismissMiss(ctx context.Context, task string) error {
	if err := s.RequireDefiner(); err != nil {
		return err
	}
	if err := s.Usage().RequireMissed(ctx, task); err != nil {
		return err
	}
	return s.write(ctx, skill.Editor, func(tx publish.Tx) error { return tx.Usage.ForgetTask(task) })
}

// Impact says which skills and projects rely on a skill in any state.
func (s *Session) Impact(ctx context.Context, ref string) (*usage.Impact, error) {
	subject, err := s.subjectOfReport(ctx, ref)
	if err != nil {
		return nil, err
	}
	return s.Usage().Impact(ctx, subject)
}

// Receipts tells an admin who was delivered a skill in any state.
func (s *Session) Receipts(ctx context.Context, ref string, query audit.Query) (*audit.Page, error) {
	return s.Audit().Read(ctx, func(db *store.Reader) (*skill.Skill, error) { return s.locate(db, ref) }, query)
}

func (s *Session) subjectOfReport(ctx context.Context, ref string) (*skill.Skill, error) {
	if err := s.Require(skill.Reader); err != nil {
		return nil, err
	}
	return replica.Read(ctx, s.Session, func(db *store.Reader) (*skill.Skill, error) { return s.locate(db, ref) })
}
