package store

import (
	"github.com/skillgraph/skillgraph/ent"
	entskill "github.com/skillgraph/skillgraph/ent/skill"
	entsource "github.com/skillgraph/skillgraph/ent/source"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// MarkImported records which stored content an import read for a skill. No fetch shows that, so it is not logged.
func (tx *Tx) MarkImported(s *skill.Skill, read skill.ContentID) error {
	was := s.Imported
	if was == read {
		return nil
	}
	s.Imported = read
	if err := tx.ent.Skill.Update().Where(entskill.ID(s.ID)).SetImportedID(string(read)).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.DeleteIfUnused(was)
}

// RetiredImports returns the skills that were imported into a collection, and that a person then archived, deleted or
// recalled. They lack their content.
func (r *Reader) RetiredImports(into skill.CollectionID) ([]skill.Skill, error) {
	rows, err := r.ent.Skill.Query().Where(
		entskill.Owner(""), entskill.LiveSlugIsNil(), entskill.SourceIDNotNil(),
		entskill.StateIn(string(skill.StateArchived), string(skill.StateDeleted), string(skill.StateRecalled)),
		entskill.Or(entskill.ImportedInto(string(into)), at(skill.Location{Collection: into})),
	).WithSource().All(r.ctx)
	return convertAll(rows, toIdentity), err
}

// SaveSource records a skill's source and commit, without making a revision.
func (tx *Tx) SaveSource(s *skill.Skill) error {
	if err := tx.putSkillRow(s, 0); err != nil {
		return err
	}
	if err := tx.ent.Revision.UpdateOneID(partID(s.ID, s.Number)).SetSourceCommit(s.Commit).Exec(tx.ctx); err != nil {
		return err
	}
	return tx.logSkill(skill.Imported, s, s.Listing())
}

// MovedAway returns the skills with a slug that were imported into a collection, and are in another now.
// They lack their content.
func (r *Reader) MovedAway(from skill.CollectionID, slug string) (moved []skill.Skill, _ error) {
	rows, err := r.ent.Skill.Query().Where(
		entskill.SlugID(symbolID(skill.KindSkill, slug)), entskill.Owner(""), notDeleted(),
		entskill.SourceIDNotNil(), entskill.ImportedInto(string(from)),
	).WithSource().WithHead().All(r.ctx)
	for _, row := range rows {
		if s, _ := toSkill(row); s.Collection != from { // without content, that cannot fail
			moved = append(moved, s)
		}
	}
	return moved, err
}

// putSource stores a source, and returns its id; nil for none.
func (tx *Tx) putSource(s *skill.Source) (*string, error) {
	if s == nil {
		return nil, nil
	}
	id := skill.HashOf(s.URL, s.Ref, s.Dir, s.Plugin).String()
	create := tx.ent.Source.Create().SetID(id).SetURL(s.URL).SetGitRef(s.Ref).SetDir(s.Dir).SetPlugin(s.Plugin)
	return &id, tx.ent.Source.CreateBulk(create).OnConflictColumns(entsource.FieldID).DoNothing().Exec(tx.ctx)
}

func toSource(row *ent.Source) *skill.Source {
	if row == nil {
		return nil
	}
	return &skill.Source{URL: row.URL, Ref: row.GitRef, Dir: row.Dir, Plugin: row.Plugin}
}
