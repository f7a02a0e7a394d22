package audit

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Query asks for a page of a skill's receipts.
type Query struct {
	// Since is the zero time for all that are kept.
	Since time.Time
	First int
	After string
}

// Page is some of a skill's receipts, newest first.
type Page struct {
	// Recording says that this server records deliveries now.
	Recording          bool
	SkillID, SkillName string
	// LostAt is when a server last had no room to record a delivery, of any skill; nil if none is missing.
	LostAt     *time.Time
	TotalCount int
	Nodes      []skill.Receipt
	PageInfo   catalog.PageInfo
}

// Read returns a page to an admin. find is called only for one, and gives the skill in any state.
func (t *Trail) Read(ctx context.Context, find func(*store.Reader) (*skill.Skill, error), q Query) (*Page, error) {
	if err := t.session.Require(skill.Admin); err != nil {
		return nil, err
	}
	if err := catalog.CheckCount(q.First, skill.MaxPage); err != nil {
		return nil, err
	}
	if t.session.Replica().Writable() { // otherwise what is stored can still be read
		if err := t.session.Meter.In(budget.Database, func() error { return t.recorder.flush(ctx) }); err != nil {
			return nil, err
		}
	}
	return replica.Read(ctx, t.session, func(db *store.Reader) (*Page, error) {
		s, err := find(db)
		if err != nil {
			return nil, err
		}
		if s.Owner != "" {
			return nil, skill.Errorf(skill.Invalid, "%q is a private skill, and those are not audited", s.Name)
		}
		page := &Page{Recording: t.recorder.Keeps() > 0, SkillID: s.ID, SkillName: s.QualifiedName()}
		return page, page.fill(db, q)
	})
}

func (p *Page) fill(db *store.Reader, q Query) (err error) {
	var next string
	if p.Nodes, next, err = db.Usage.Receipts(p.SkillID, q.Since, q.First, q.After); err != nil {
		return err
	}
	if next != "" {
		p.PageInfo = catalog.PageInfo{HasNextPage: true, EndCursor: &next}
	}
	if p.TotalCount, err = db.Usage.CountReceipts(p.SkillID, q.Since); err != nil {
		return err
	}
	gaps, _, err := db.Usage.Receipts("", q.Since, 1, "")
	if len(gaps) > 0 {
		p.LostAt = &gaps[0].LastAt
	}
	return err
}
