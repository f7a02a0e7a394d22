package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// convertToContents gives each revision of the first schema a content, and the texts of its rules.
// That schema kept only a rule's newest text, so every revision gets that.
// It uses SQL and not ent, whose tables go on changing.
func convertToContents(ctx context.Context, tx *sql.Tx) error {
	c := converter{ctx: ctx, tx: tx}
	rules, err := selectAll(ctx, tx, func(r *skill.Rule) []any { return []any{&r.ID, &r.Agent, &r.CLI} },
		`SELECT id, agent, cli FROM rules`)
	if err != nil {
		return err
	}
	type row struct{ id, content string }
	for after := ""; ; {
		page, err := selectAll(ctx, tx, func(r *row) []any { return []any{&r.id, &r.content} },
			`SELECT id, content FROM old_revisions WHERE id > $1 ORDER BY id LIMIT 50`, after)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			var content skill.Content
			if err := json.Unmarshal([]byte(r.content), &content); err != nil {
				return fmt.Errorf("revision %s: %w", r.id, err)
			}
			c.addRevision(r.id, c.addContent(&content))
			c.addRuleTexts(r.id, content.Body, rules)
			if c.err != nil {
				return fmt.Errorf("revision %s: %w", r.id, c.err)
			}
			after = r.id
		}
	}
}

// A converter runs statements until one fails.
type converter struct {
	ctx context.Context
	tx  *sql.Tx
	err error
}

func (c *converter) exec(statement string, args ...any) (rows int64) {
	if c.err != nil {
		return 0
	}
	result, err := c.tx.ExecContext(c.ctx, statement, args...)
	c.err = err
	if err == nil {
		rows, c.err = result.RowsAffected()
	}
	return rows
}

func (c *converter) addContent(content *skill.Content) string {
	content.Normalize()
	id := string(content.Identify())
	if c.exec(`INSERT INTO contents (id, header, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id,
		headerOf(content), content.Body) == 0 {
		return id
	}
	for i, f := range content.Files {
		c.exec(`INSERT INTO files (id, content_id, blob_id, path, size, executable) VALUES ($1, $2, $3, $4, $5, $6)`,
			partID(id, i), id, f.Digest, f.Path, f.Size, f.Executable)
	}
	for i, r := range content.Declared() {
		c.exec(`INSERT INTO symbols (id) VALUES ($1) ON CONFLICT DO NOTHING`, symbolOf(r))
		c.exec(`INSERT INTO content_references (id, content_id, symbol_id, required) VALUES ($1, $2, $3, $4)`,
			partID(id, i), id, symbolOf(r), r.Required)
	}
	return id
}

// addRevision takes every earlier revision of a built-in for an edit. The migration's SQL corrects that.
func (c *converter) addRevision(id, content string) {
	c.exec(`INSERT INTO revisions (id, skill_id, content_id, number, action, author, created_at, head_of_id, origin)
		SELECT r.id, s.id, $1, r.number, r.action, r.author, r.created_at,
			CASE WHEN r.number = s.revision THEN s.id END,
			CASE WHEN r.number = s.revision OR s.seed = '' THEN s.origin ELSE 'BUILT_IN_EDITED' END
		FROM old_revisions r JOIN old_skills s ON s.id = r.skill_id WHERE r.id = $2`, content, id)
}

func (c *converter) addRuleTexts(revision, body string, rules []skill.Rule) {
	for _, id := range skill.RuleIDs(body) {
		if rule := skill.FindRule(rules, id); rule != nil {
			c.exec(`INSERT INTO rule_texts (id, rule, agent, cli) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				rule.Fingerprint(), rule.ID, rule.Agent, rule.CLI)
			c.exec(`INSERT INTO revision_rule_texts (revision_id, rule_text_id) VALUES ($1, $2)`, revision,
				rule.Fingerprint())
		}
	}
}
