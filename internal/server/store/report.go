package store

import (
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/change"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/report"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// ReportFilter selects reports. The zero value selects those of every skill that is not deleted.
type ReportFilter struct {
	ID, SkillID, Author string
	Since               time.Time
	// Locations, unless it is nil, has those of the skills.
	Locations []skill.Location
}

func (r ReportReader) query(f ReportFilter) *ent.ReportQuery {
	skills := []predicate.Skill{notDeleted()}
	if f.Locations != nil {
		skills = append(skills, atAny(f.Locations))
	}
	query := r.ent.Report.Query().Where(report.HasSkillWith(skills...))
	if f.ID != "" {
		query.Where(report.ID(f.ID))
	}
	if f.SkillID != "" {
		query.Where(report.SkillID(f.SkillID))
	}
	if f.Author != "" {
		query.Where(report.Author(f.Author))
	}
	if !f.Since.IsZero() {
		query.Where(report.CreatedAtGTE(f.Since.UTC()))
	}
	return query
}

// atAny lists the collections in one IN, since SQLite bounds the depth of an expression.
func atAny(locations []skill.Location) predicate.Skill {
	var collections []string
	var others []predicate.Skill
	for _, l := range locations {
		if l.Collection == "" {
			others = append(others, at(l))
		} else {
			collections = append(collections, string(l.Collection))
		}
	}
	return entskill.Or(append(others, entskill.CollectionIDIn(collections...))...)
}

// List returns up to limit reports, newest first.
func (r ReportReader) List(f ReportFilter, limit int) ([]skill.Report, error) {
	identity := func(q *ent.SkillQuery) {
		q.Select(entskill.FieldName, entskill.FieldOwner, entskill.FieldCollectionID)
	}
	rows, err := r.query(f).Order(report.ByCreatedAt(sql.OrderDesc()), report.ByID()).Limit(limit).
		WithSkill(identity).All(r.ctx)
	return convertAll(rows, toReport), err
}

// Count counts those that a filter selects.
func (r ReportReader) Count(f ReportFilter) (int, error) { return r.query(f).Count(r.ctx) }

// Get returns the report with an id; nil if there is none.
func (r ReportReader) Get(id string) (*skill.Report, error) {
	if !skill.IsReportID(id) {
		return nil, nil
	}
	reports, err := r.List(ReportFilter{ID: id}, 1)
	if len(reports) == 0 {
		return nil, err
	}
	return &reports[0], nil
}

// NextEvent returns the first report that was made after a position of the change log; nil if none was.
func (r ReportReader) NextEvent(after int64) (*skill.ReportEvent, error) {
	made := change.And(change.Kind(string(skill.KindReport)), change.Action(string(skill.Created)))
	row, err := r.ent.Change.Query().Where(change.IDGT(after), made).Order(change.ByID()).First(r.ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	event := &skill.ReportEvent{Mark: skill.Mark{Position: row.ID, Nonce: row.Nonce}}
	event.Report, err = r.Get(row.Key)
	return event, err
}

func toReport(row *ent.Report) skill.Report {
	s := toIdentity(row.Edges.Skill)
	return skill.Report{
		ID: row.ID, SkillID: row.SkillID, Name: s.Name, Location: s.Location, Revision: row.Revision, Text: row.Text,
		Author: row.Author, CreatedAt: row.CreatedAt.UTC(),
	}
}

// Add stores a report as the actor's, and sets its id.
func (tx ReportWriter) Add(r *skill.Report) error {
	r.ID = newID("rp")
	r.Author = tx.actor
	r.CreatedAt = tx.now
	row := tx.ent.Report.Create().SetID(r.ID).SetSkillID(r.SkillID).SetRevision(r.Revision).SetText(r.Text)
	if err := row.SetAuthor(r.Author).SetCreatedAt(r.CreatedAt).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.logReport(skill.Created, r)
}

// Delete erases a report that exists.
func (tx ReportWriter) Delete(r *skill.Report) error {
	if err := tx.ent.Report.DeleteOneID(r.ID).Exec(tx.ctx); err != nil {
		return err
	}
	tx.purged = true
	return tx.logReport(skill.Deleted, r)
}

// deleteAgainst erases the reports of some revisions of a skill, which they may quote.
func (tx ReportWriter) deleteAgainst(id string, revisions []skill.Revision) error {
	for some := range slices.Chunk(revisions, chunk) {
		numbers := make([]int, len(some))
		for i := range some {
			numbers[i] = some[i].Number
		}
		against := tx.ent.Report.Delete().Where(report.SkillID(id), report.RevisionIn(numbers...))
		if err := tx.deleteAll(against); err != nil {
			return err
		}
	}
	return nil
}

func (tx ReportWriter) logReport(action skill.Action, r *skill.Report) error {
	entry := tx.newEntry(skill.KindReport, action, r.ID, r.Name)
	return entry.SetOwner(r.Owner).SetCollectionID(string(r.Collection)).Exec(tx.ctx)
}
