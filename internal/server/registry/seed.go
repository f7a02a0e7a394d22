package registry

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// shipped returns the built-in skill with a slug, as this binary ships it; nil if there is none.
func (p publisher) shipped(slug string) *skill.Content {
	for i, content := range p.seeds.Skills {
		if content.Slug() == slug {
			return &p.seeds.Skills[i]
		}
	}
	return nil
}

// wasShipped reports whether the built-in with a key has a fingerprint in this binary, or had it when it was last seeded.
// What was never shipped has the empty one.
func (p publisher) wasShipped(key, fingerprint string) (bool, error) {
	var known []string
	for _, content := range p.seeds.Skills {
		if key == seedKey(skill.KindSkill, content.Slug()) {
			known = append(known, content.Identify().Fingerprint())
		}
	}
	for _, rule := range p.seeds.Rules {
		if key == seedKey(skill.KindRule, rule.ID) {
			known = append(known, rule.Fingerprint())
		}
	}
	last, err := p.Definitions.Seed(key)
	if last != nil {
		known = append(known, last.Fingerprint)
	}
	return slices.Contains(known, fingerprint) || known == nil && fingerprint == "", err
}

// A builtIn is one shipped thing of any kind, beside what the database holds in its place.
type builtIn struct {
	key         string
	fingerprint string
	// present says that the place is taken; current is the fingerprint of what takes it, if that is live.
	present bool
	current string
	save    func() error
}

// seed writes the built-ins that are new, and those that nobody has touched since an earlier generation.
func seed(tx publisher) error {
	if newest, err := tx.Definitions.SeedGeneration(); err != nil || newest > tx.seeds.Generation {
		return err // an older binary never puts older built-ins back
	}
	if err := seedEach(tx, tx.seeds.Tools, builtInTool); err != nil {
		return err
	}
	if err := seedEach(tx, tx.seeds.Rules, builtInRule); err != nil {
		return err
	}
	if err := seedEach(tx, tx.seeds.Schemas, builtInSchema); err != nil {
		return err
	}
	return seedEach(tx, tx.seeds.Skills, builtInSkill)
}

func seedEach[T any](tx publisher, shipped []T, describe func(publisher, T) (builtIn, error)) error {
	generation := tx.seeds.Generation
	for _, item := range shipped {
		b, err := describe(tx, item)
		if err != nil {
			return err
		}
		last, err := tx.Definitions.Seed(b.key)
		if err != nil {
			return err
		}
		fresh := last == nil && !b.present
		untouched := last != nil && last.Generation < generation && (b.current == last.Fingerprint || b.current == b.fingerprint)
		if !fresh && !untouched {
			continue
		}
		if b.current != b.fingerprint {
			err = b.save()
		}
		if err == nil {
			err = tx.Definitions.SaveSeed(b.key, store.Seed{Generation: generation, Fingerprint: b.fingerprint})
		}
		if err != nil && !skill.Is(err, skill.Conflict) { // a user's skill keeps the name or token that it has
			return err
		}
	}
	return nil
}

func seedKey(kind skill.Kind, name string) string { return string(kind) + "/" + name }

func builtInSkill(tx publisher, content skill.Content) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindSkill, content.Slug()), fingerprint: content.Identify().Fingerprint()}
	sk, err := tx.SeededSkill(content.Slug())
	if b.present = sk != nil; !b.present {
		sk = &skill.Skill{Seed: content.Slug()}
	} else if sk.Live() {
		b.current = sk.ContentID.Fingerprint()
	}
	b.save = func() error { return seedSkill(tx, sk, content) }
	return b, err
}

// seedSkill publishes a built-in, or proposes it where review is on.
func seedSkill(tx publisher, sk *skill.Skill, content skill.Content) error {
	if reviewed, err := tx.isReviewed(sk.Location); err != nil {
		return err
	} else if !reviewed {
		return tx.publish(sk, sk.With(content), skill.Seeded, nil)
	}
	_, err := tx.propose(draft{current: sk, content: &content, action: skill.Seeded, automatic: true, note: seedNote, batch: skill.BatchID(skill.SeedAuthor, "")})
	return err
}

// seedDefinition is seedSkill for a tool or a schema.
func seedDefinition(tx publisher, kind skill.ProposalKind, name string, shipped skill.Definition) error {
	before, err := loadDefinition(&tx.Reader, kind, name)
	if err != nil {
		return err
	}
	change := &redefinition{kind: kind, name: name, before: before, after: shipped}
	reviewers, err := tx.reviewersOf(change)
	switch {
	case err != nil:
		return err
	case len(reviewers) == 0:
		return tx.define(change, skill.Seeded)
	}
	_, err = tx.proposeDefinition(change, skill.Seeded, reviewers, seedNote)
	return err
}

const seedNote = "This came with a new release of Skillgraph."

func builtInTool(tx publisher, tool skill.Tool) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindTool, tool.Name), fingerprint: tool.Fingerprint()}
	current, err := tx.Definitions.Tool(tool.Name)
	if b.present = current != nil; b.present && !current.Archived {
		tool.ID, b.current = current.ID, current.Fingerprint()
	}
	b.save = func() error { return seedDefinition(tx, skill.ChangeTool, tool.Name, skill.Definition{Tool: tool}) }
	return b, err
}

func builtInRule(tx publisher, rule skill.Rule) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindRule, rule.ID), fingerprint: rule.Fingerprint()}
	current, err := tx.Definitions.Rule(rule.ID)
	if b.present = current != nil; b.present {
		b.current = current.Fingerprint()
	}
	b.save = func() error { return tx.saveRule(&rule, skill.Seeded) }
	return b, err
}

func builtInSchema(tx publisher, schema skill.EntitySchema) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindSchema, schema.Name), fingerprint: schema.Fingerprint()}
	current, err := tx.Definitions.Schema(schema.Name)
	if b.present = current != nil; b.present {
		b.current = current.Fingerprint()
	}
	b.save = func() error {
		return seedDefinition(tx, skill.ChangeSchema, schema.Name, skill.Definition{Schema: schema})
	}
	return b, err
}
