package store

import (
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// toIdentity returns a skill without a revision, but for its name.
func toIdentity(row *ent.Skill) skill.Skill {
	s := skill.Skill{ID: row.ID, State: skill.State(row.State), Seed: row.Seed, NamedAt: row.NamedAt.UTC()}
	s.Location = skill.Location{Owner: row.Owner, Collection: skill.CollectionID(row.CollectionID)}
	s.Source = toSource(row.Edges.Source)
	s.SourcePath = row.SourcePath
	s.ImportedInto = skill.CollectionID(row.ImportedInto)
	s.Name = row.Name
	s.Imported = skill.ContentID(row.ImportedID)
	s.Teaching = decodeTeaching(row.Teaching)
	return s
}

func toSkill(row *ent.Skill) (s skill.Skill, err error) {
	s = toIdentity(row)
	s.Revision, err = toRevision(row.Edges.Head, row.Name)
	return s, err
}

// toRevisionRecord returns a revision without its content.
func toRevisionRecord(row *ent.Revision) skill.Revision {
	return skill.Revision{
		ContentID: skill.ContentID(row.ContentID), Number: row.Number, Action: skill.Action(row.Action),
		Origin: skill.Origin(row.Origin),
		Author: row.Author, Approver: row.Approver, CreatedAt: row.CreatedAt.UTC(), PurgedBy: row.PurgedBy,
		Commit: row.SourceCommit,
	}
}

// toRevision returns a revision with the content that was loaded. Without any, it has its skill's name.
func toRevision(row *ent.Revision, skillName string) (r skill.Revision, err error) {
	r = toRevisionRecord(row)
	r.Name = skillName
	if row.Edges.Content != nil {
		r.Content, err = toContent(row.Edges.Content)
	}
	r.Rules = toRules(row.Edges.RuleTexts)
	return r, err
}

func toRules(texts []*ent.RuleText) (rules []skill.Rule) {
	for _, text := range texts {
		rules = append(rules, skill.Rule{ID: text.Rule, Agent: text.Agent, CLI: text.Cli})
	}
	slices.SortFunc(rules, func(a, b skill.Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}

func toContent(row *ent.Content) (c skill.Content, err error) {
	err = json.Unmarshal([]byte(row.Header), &c)
	c.Body, c.Files = row.Body, convertAll(row.Edges.Files, toFile)
	c.Normalize() // rows come in no order, and the engines would collate paths differently
	return c, err
}

func toFile(row *ent.File) skill.File {
	return skill.File{Path: row.Path, Digest: row.BlobID, Size: row.Size, Executable: row.Executable}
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
		Narrowing: skill.Narrowing{ReadOnly: row.ReadOnly, Only: row.OnlyCollection}, SSO: row.SSO,
		SelfMade: row.SelfMade,
		Label:    row.Label, CreatedBy: row.CreatedBy, Parent: row.ParentID, LastUsedAt: inUTC(row.LastUsedAt),
	}
}

func toChange(row *ent.Change) skill.Change {
	return skill.Change{
		Position: row.ID, Kind: skill.Kind(row.Kind), Action: skill.Action(row.Action),
		Key: row.Key, Name: row.Name, Actor: row.Actor, At: row.At.UTC(),
		Location: skill.Location{Owner: row.Owner, Collection: skill.CollectionID(row.CollectionID)},
		Was:      skill.Listing{Name: row.WasName, UserOnly: row.WasUserOnly},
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

// nullable stores a zero value as NULL.
func nullable[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
