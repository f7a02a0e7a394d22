package store

import (
	"encoding/json"
	"time"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func toSkill(row *ent.Skill) skill.Skill {
	s := skill.Skill{
		Content: skill.Content{
			Name: row.Name, Description: row.Description, NotFor: row.NotFor, Body: row.Body,
			ToolWhitelist: row.ToolWhitelist, AppliesTo: row.AppliesTo,
			UserFacing: row.UserFacing, UserOnly: row.UserOnly, Slash: row.Slash,
			Frontmatter: skill.JSON(row.Frontmatter), Files: convertAll(row.Edges.Files, toFile),
		},
		ID: row.ID, Owner: row.Owner, Archived: row.Archived, Deleted: row.Deleted,
		Origin: skill.Origin(row.Origin), Author: row.Author, Revision: row.Revision, UpdatedAt: row.UpdatedAt.UTC(),
		Seed: row.Seed, Imported: row.Imported,
	}
	s.Normalize() // rows come in no order, and the engines would collate paths differently
	return s
}

func toFile(row *ent.File) skill.File {
	return skill.File{Path: row.Path, Digest: row.BlobID, Size: row.Size, Executable: row.Executable}
}

func toRevision(row *ent.Revision) (skill.Revision, error) {
	r := skill.Revision{Number: row.Number, Action: skill.Action(row.Action), Author: row.Author, CreatedAt: row.CreatedAt.UTC()}
	err := json.Unmarshal([]byte(row.Content), &r.Content)
	return r, err
}

func toTool(row *ent.Tool) skill.Tool {
	t := skill.Tool{
		ID: row.ID, Name: row.Name, Description: row.Description,
		ParameterSchema: skill.JSON(row.ParameterSchema), Archived: row.Archived,
	}
	if native := row.Edges.Native; native != nil {
		t.Handler = native.Handler
		if native.CliCommand != nil {
			t.CLICommand = *native.CliCommand
		}
	}
	return t
}

func toRule(row *ent.Rule) skill.Rule {
	return skill.Rule{ID: row.ID, Agent: row.Agent, CLI: row.Cli}
}

func toSchema(row *ent.EntitySchema) skill.EntitySchema {
	return skill.EntitySchema{Name: row.ID, Description: row.Description, Definition: skill.JSON(row.Definition)}
}

func toToken(row *ent.Token) skill.Token {
	return skill.Token{
		ID: row.ID, User: row.UserName, Role: skill.Role(row.Role), Hash: row.Hash,
		CreatedAt: row.CreatedAt.UTC(), ExpiresAt: inUTC(row.ExpiresAt), RevokedAt: inUTC(row.RevokedAt),
	}
}

func toChange(row *ent.Change) skill.Change {
	return skill.Change{
		Position: row.ID, Kind: skill.Kind(row.Kind), Action: skill.Action(row.Action),
		Key: row.Key, Name: row.Name, Actor: row.Actor, At: row.At.UTC(),
	}
}

func inUTC(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}

func convertAll[Row, Value any](rows []*Row, convert func(*Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = convert(row)
	}
	return values
}

// found converts the result of a query for one row. A missing row is nil, not an error.
func found[Row, Value any](row *Row, err error, convert func(*Row) Value) (*Value, error) {
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	return new(convert(row)), nil
}

// nullable stores the empty string as NULL.
func nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
