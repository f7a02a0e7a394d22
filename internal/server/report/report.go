// Package report takes word of what fails in a skill, and shows it to the skill's maintainers.
//
// Anyone who sees a skill can write a report, so its text is never part of what an agent is delivered.
package report

import (
	"cmp"
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Limits on open reports. One person cannot fill a skill's room, nor flood the maintainers of many.
const (
	maxOfSkill        = 100
	maxOfSkillByUser  = 10
	maxByUserInOneDay = 50
)

// Reports is one caller's access to reports.
type Reports struct{ session *replica.Session }

// For returns a session's.
func For(s *replica.Session) Reports { return Reports{s} }

// File keeps a text against a revision of a skill: without one, the revision that the caller's scope delivers.
// The same report from the same person is kept once.
func (rs Reports) File(ctx context.Context, ref, text string, revision *int) (filed *skill.Report, err error) {
	if err := rs.session.Require(skill.Reader); err != nil {
		return nil, err
	}
	if text, err = clean(text); err != nil {
		return nil, err
	}
	e, err := rs.session.View().Follow(ref)
	if err != nil {
		return nil, err
	}
	err = rs.write(ctx, func(tx *store.Tx) error {
		sk, err := rs.session.LoadSkill(&tx.Reader, e.ID)
		if err != nil {
			return err
		} else if sk.Deleted() {
			return skill.Errorf(skill.NotFound, "%q was deleted, so nobody would read a report", sk.QualifiedName())
		}
		if err := rs.session.RequireReach(sk.Location); err != nil {
			return err
		}
		used, err := tx.Revision(sk, *cmp.Or(revision, &e.Number))
		if err != nil {
			return err
		}
		filed, err = add(tx, &skill.Report{
			SkillID: sk.ID, Name: sk.Name, Location: sk.Location, Revision: used.Number, Text: text,
		})
		return err
	})
	return filed, err
}

// clean returns a text as one line, with what looks like a credential masked.
func clean(typed string) (string, error) {
	const maxBytes = 16 * skill.MaxReportLength // before its white space is folded
	if !skill.IsText(typed) {
		return "", skill.Errorf(skill.Invalid, "the report is not text: it must be UTF-8, without NUL")
	}
	if len(typed) > maxBytes || utf8.RuneCountInString(skill.OneLine(typed)) > skill.MaxReportLength {
		return "", skill.Errorf(skill.TooLarge,
			"the report is longer than %d characters; name the step and what happened, and leave out the output",
			skill.MaxReportLength)
	}
	text := skill.OneLine(typed)
	if text == "" {
		return "", skill.Errorf(skill.Invalid, "the report is empty; say which step failed, and how")
	}
	return skill.Shorten(skillmd.Mask(text), skill.MaxReportLength), nil
}

func add(tx *store.Tx, r *skill.Report) (*skill.Report, error) {
	open, err := tx.Reports.List(store.ReportFilter{SkillID: r.SkillID}, maxOfSkill)
	if err != nil {
		return nil, err
	}
	today, err := tx.Reports.Count(store.ReportFilter{Author: tx.Actor(), Since: tx.Now().Add(-24 * time.Hour)})
	if err != nil {
		return nil, err
	}
	full := len(open) >= maxOfSkill
	own := slices.DeleteFunc(open, func(other skill.Report) bool { return other.Author != tx.Actor() })
	same := slices.IndexFunc(own, func(other skill.Report) bool {
		return other.Revision == r.Revision && other.Text == r.Text
	})
	switch {
	case same >= 0:
		return &own[same], nil
	case len(own) >= maxOfSkillByUser:
		return nil, skill.Errorf(skill.TooLarge,
			"you have %d open reports on %q, which is the limit until its maintainers close some", len(own),
			r.SkillName())
	case full:
		return nil, skill.Errorf(skill.TooLarge,
			"%q has %d open reports, which is the limit until its maintainers close some", r.SkillName(), maxOfSkill)
	case today >= maxByUserInOneDay:
		return nil, skill.Errorf(skill.TooLarge, "you have made %d reports in the last day, which is the limit", today)
	}
	return r, tx.Reports.Add(r)
}

// Filter narrows a list to one skill, or to one collection. The zero value lists all.
type Filter struct {
	SkillID    string
	Collection *skill.CollectionID
}

// Page is the newest of some reports.
type Page struct {
	Nodes      []skill.Report
	TotalCount int
}

// Open returns the reports of the skills that the caller maintains, newest first. It has none for anyone else.
func (rs Reports) Open(ctx context.Context, f Filter, first int) (*Page, error) {
	if err := catalog.CheckCount(first, skill.MaxPage); err != nil {
		return nil, err
	}
	filter := store.ReportFilter{SkillID: f.SkillID, Locations: rs.maintained(f.Collection)}
	if len(filter.Locations) == 0 {
		return &Page{}, nil
	}
	if err := rs.session.Meter.Reserve(int64(first) * utf8.UTFMax * skill.MaxReportLength); err != nil {
		return nil, err
	}
	return replica.Read(ctx, rs.session, func(db *store.Reader) (_ *Page, err error) {
		page := &Page{}
		if page.TotalCount, err = db.Reports.Count(filter); err == nil && page.TotalCount > 0 && first > 0 {
			page.Nodes, err = db.Reports.List(filter, first)
		}
		return page, err
	})
}

// maintained returns the locations whose reports the caller reads. only may be nil.
func (rs Reports) maintained(only *skill.CollectionID) (locations []skill.Location) {
	if owner := rs.session.Viewer().Owner(); owner != "" && only == nil {
		locations = append(locations, skill.Location{Owner: owner})
	}
	for _, c := range rs.session.View().Collections().All() {
		if (only == nil || *only == c.ID) && rs.session.ReadsReports(access.Place{Collection: c}) {
			locations = append(locations, c.Location())
		}
	}
	return locations
}

// Close erases reports that a maintainer has dealt with, and returns them. It closes all or none.
func (rs Reports) Close(ctx context.Context, ids []string) (closed []skill.Report, err error) {
	if len(ids) > skill.MaxPage {
		return nil, skill.Errorf(skill.TooLarge, "close at most %d reports at once", skill.MaxPage)
	}
	err = rs.write(ctx, func(tx *store.Tx) error {
		for _, id := range skill.Distinct(ids) {
			r, err := rs.toClose(&tx.Reader, id)
			if err != nil {
				return err
			}
			if err := tx.Reports.Delete(r); err != nil {
				return err
			}
			closed = append(closed, *r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return closed, nil
}

// toClose returns a report that the caller may close. One of a skill that they do not see does not exist.
func (rs Reports) toClose(db *store.Reader, id string) (*skill.Report, error) {
	r, err := db.Reports.Get(id)
	if err != nil {
		return nil, err
	}
	if r == nil || !rs.session.View().Sees(r.Location) {
		return nil, skill.Errorf(skill.NotFound, "no open report has the id %s", skill.Quote(id))
	}
	place := access.Place{Owner: r.Owner}
	if r.Owner == "" {
		if place.Collection, err = db.Collections.Get(r.Collection); err != nil {
			return nil, err
		}
	}
	return r, rs.session.RequireRecaller(place)
}

func (rs Reports) write(ctx context.Context, fn func(*store.Tx) error) error {
	return rs.session.Writing(skill.Reader, func() error { return rs.session.Commit(ctx, fn) })
}
