package store

import (
	"encoding/json"

	"entgo.io/ent/dialect/sql"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/change"
	"github.com/skillgraph/skillgraph/ent/comment"
	"github.com/skillgraph/skillgraph/ent/predicate"
	"github.com/skillgraph/skillgraph/ent/proposal"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Get returns the proposal with an id. Like every proposal that is read, it has its content's id, but not the content.
func (r ProposalReader) Get(id string) (*skill.Proposal, error) {
	if !skill.IsProposalID(id) {
		return nil, nil
	}
	all, err := r.proposals(r.ent.Proposal.Query().Where(proposal.ID(id)))
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], err
}

// ProposalFilter selects proposals. A field that is not set selects all.
type ProposalFilter struct {
	IDs, Subjects []string
	States        []skill.ProposalState
	Collection    *skill.CollectionID
	Author, Batch string
	SkillID       string
	// Viewer, if set, leaves only what someone may see.
	Viewer *ProposalViewer
	// After is the id of a proposal. Only older ones are selected.
	After string
	Limit int
}

// ProposalViewer is a user who sees all the proposals of the collections that they review,
// and their own in those that they see.
type ProposalViewer struct {
	User          string
	Reviews, Sees []skill.CollectionID
}

func (f ProposalFilter) where() (all []predicate.Proposal) {
	add := func(set bool, where predicate.Proposal) {
		if set {
			all = append(all, where)
		}
	}
	add(f.IDs != nil, proposal.IDIn(f.IDs...))
	add(f.Subjects != nil, proposal.SubjectIn(f.Subjects...))
	add(f.States != nil, proposal.StateIn(texts(f.States)...))
	add(f.Author != "", proposal.Author(f.Author))
	add(f.Batch != "", proposal.Batch(f.Batch))
	add(f.SkillID != "", proposal.SkillID(f.SkillID))
	if f.Collection != nil {
		all = append(all, proposal.CollectionID(string(*f.Collection)))
	}
	if r := f.Viewer; r != nil {
		own := proposal.And(proposal.Author(r.User), proposal.CollectionIDIn(texts(r.Sees)...))
		all = append(all, proposal.Or(own, proposal.CollectionIDIn(texts(r.Reviews)...)))
	}
	return all
}

func texts[T ~string](values []T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}

// List returns those that a filter selects, newest first.
func (r ProposalReader) List(f ProposalFilter) ([]skill.Proposal, error) {
	query := r.ent.Proposal.Query().Where(f.where()...)
	if f.After != "" {
		last, err := r.Get(f.After)
		if err != nil || last == nil {
			return nil, err
		}
		asOld := proposal.And(proposal.CreatedAt(last.CreatedAt), proposal.IDGT(last.ID))
		query.Where(proposal.Or(proposal.CreatedAtLT(last.CreatedAt), asOld))
	}
	if f.Limit > 0 {
		query.Limit(f.Limit)
	}
	return r.proposals(query.Order(proposal.ByCreatedAt(sql.OrderDesc()), proposal.ByID()))
}

// Count counts those that a filter selects, on every page.
func (r ProposalReader) Count(f ProposalFilter) (int, error) {
	return r.ent.Proposal.Query().Where(f.where()...).Count(r.ctx)
}

func (r ProposalReader) proposals(query *ent.ProposalQuery) ([]skill.Proposal, error) {
	rows, err := query.WithRuleTexts().All(r.ctx)
	all := make([]skill.Proposal, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		all[i], err = toProposal(rows[i])
	}
	return all, err
}

func toProposal(row *ent.Proposal) (skill.Proposal, error) {
	p := skill.Proposal{
		ID: row.ID, Collection: skill.CollectionID(row.CollectionID), Kind: skill.ProposalKind(row.Kind),
		Subject: row.Subject, Name: row.Name,
		SkillID: row.SkillID, Base: row.Base, Action: skill.Action(row.Action),
		ContentID: skill.ContentID(row.ContentID), Rules: toRules(row.Edges.RuleTexts),
		Upstream: skill.ContentID(row.UpstreamID),
		Batch:    row.Batch, Author: row.Author, Note: row.Note, State: skill.ProposalState(row.State),
		Version:   row.Version,
		DecidedBy: row.DecidedBy, CreatedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC(), Bytes: row.Bytes,
	}
	err := json.Unmarshal([]byte(row.Details), &p.ProposalDetails)
	return p, err
}

// Save stores a proposal, whose content must be stored, and logs an action on it. It sets its id if it is new.
func (tx ProposalWriter) Save(p *skill.Proposal, action skill.Action) error {
	p.UpdatedAt = tx.now
	if p.ID == "" {
		p.ID = newID("pr")
		p.CreatedAt = tx.now
	}
	details, _ := json.Marshal(p.ProposalDetails) // of plain values
	row := tx.ent.Proposal.Create().SetID(p.ID).SetCollectionID(string(p.Collection)).SetKind(string(p.Kind))
	row.SetSubject(p.Subject).SetName(p.Name).SetNillableSkillID(nullable(p.SkillID)).SetBase(p.Base)
	row.SetNillableContentID(nullable(string(p.ContentID))).SetDetails(string(details)).SetAction(string(p.Action))
	row.SetNillableUpstreamID(nullable(string(p.Upstream)))
	row.SetBatch(p.Batch).SetAuthor(p.Author).SetNote(p.Note).SetState(string(p.State)).SetVersion(p.Version)
	row.SetDecidedBy(p.DecidedBy).SetBytes(p.Bytes).SetCreatedAt(p.CreatedAt).SetUpdatedAt(p.UpdatedAt)
	if err := row.OnConflictColumns(proposal.FieldID).
		UpdateNewValues().UpdateSkillID().UpdateContentID().UpdateUpstreamID().Exec(tx.ctx); err != nil {
		return err
	}
	rules, err := tx.whole.putRuleTexts(p.Rules)
	if err != nil {
		return err
	}
	if err := tx.ent.Proposal.UpdateOneID(p.ID).ClearRuleTexts().AddRuleTextIDs(rules...).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.newEntry(skill.KindProposal, action, p.ID, p.Title()).SetOwner("").SetCollectionID(string(p.Collection)).
		Exec(tx.ctx)
}

// Comments returns a proposal's, oldest first.
func (r ProposalReader) Comments(id string) ([]skill.Comment, error) {
	rows, err := r.ent.Comment.Query().Where(comment.ProposalID(id)).Order(comment.ByCreatedAt(), comment.ByID()).
		All(r.ctx)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = r.loaded(len(rows[i].Text))
	}
	return convertAll(rows, func(row *ent.Comment) skill.Comment {
		return skill.Comment{
			Author: row.Author, Action: skill.Action(row.Action), Text: row.Text, CreatedAt: row.CreatedAt.UTC(),
		}
	}), err
}

// CountComments counts a proposal's.
func (r ProposalReader) CountComments(id string) (int, error) {
	return r.ent.Comment.Query().Where(comment.ProposalID(id)).Count(r.ctx)
}

// AddComment stores what the actor says of a proposal, and what that takes of their quota. SaveProposal logs it.
func (tx ProposalWriter) AddComment(id string, action skill.Action, text string, bytes int64) error {
	row := tx.ent.Comment.Create().SetID(newID("cm")).SetProposalID(id).SetAuthor(tx.actor).SetCreatedAt(tx.now)
	return row.SetAction(string(action)).SetText(text).SetBytes(bytes).Exec(tx.ctx)
}

// Events returns up to limit of those that follow a position of the change log, oldest first.
func (r ProposalReader) Events(after int64, limit int) ([]skill.ProposalEvent, error) {
	query := r.ent.Change.Query().Where(change.IDGT(after), change.Kind(string(skill.KindProposal)))
	rows, err := query.Order(change.ByID()).Limit(limit).All(r.ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	changes := convertAll(rows, toChange)
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.Key
	}
	proposals, err := r.List(ProposalFilter{IDs: ids})
	if err != nil {
		return nil, err
	}
	byID := map[string]*skill.Proposal{}
	for i, p := range proposals {
		byID[p.ID] = &proposals[i]
	}
	events := make([]skill.ProposalEvent, len(changes))
	for i, c := range changes {
		mark := skill.Mark{Position: c.Position, Nonce: rows[i].Nonce}
		events[i] = skill.ProposalEvent{Mark: mark, Action: c.Action, Actor: c.Actor, At: c.At, Proposal: byID[c.Key]}
	}
	return events, nil
}
