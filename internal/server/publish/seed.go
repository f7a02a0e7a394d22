package publish

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// shipped returns the built-in skill with a slug, as this binary ships it; nil if there is none.
func (p Tx) shipped(slug string) *skill.Content {
	for i, content := range p.seeds.Skills {
		if content.Slug() == slug {
			return &p.seeds.Skills[i]
		}
	}
	return nil
}

// Reset returns the shipped content of a built-in, and records that it is untouched again.
func (p Tx) Reset(sk *skill.Skill) (*skill.Content, error) {
	shipped := p.shipped(sk.Seed)
	if shipped == nil {
		return nil, skill.Errorf(skill.Invalid,
			"%q is not a built-in, so it has no shipped text; restore a revision instead", sk.Name)
	}
	record := store.Seed{Generation: p.seeds.Generation, Fingerprint: shipped.Identify().Fingerprint()}
	return shipped, p.Definitions.SaveSeed(seedKey(skill.KindSkill, sk.Seed), record)
}

// wasShipped reports whether the built-in with a key has a fingerprint in this binary,
// or had it when it was last seeded.
// What was never shipped has the empty one.
func (p Tx) wasShipped(key, fingerprint string) (bool, error) {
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

func seed(tx Tx) error {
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

func seedEach[T any](tx Tx, shipped []T, describe func(Tx, T) (builtIn, error)) error {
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
		untouched := last != nil && last.Generation < generation &&
			(b.current == last.Fingerprint || b.current == b.fingerprint)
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

func builtInSkill(tx Tx, content skill.Content) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindSkill, content.Slug()), fingerprint: content.Identify().Fingerprint()}
	sk, err := tx.SeededSkill(content.Slug())
	b.present = sk != nil
	if !b.present {
		sk = &skill.Skill{Seed: content.Slug()}
	} else if sk.Live() {
		b.current = sk.ContentID.Fingerprint()
	}
	b.save = func() error { return seedSkill(tx, sk, content) }
	return b, err
}

// seedSkill publishes a built-in, or proposes it where review is on.
func seedSkill(tx Tx, sk *skill.Skill, content skill.Content) error {
	if reviewed, err := tx.IsReviewed(sk.Location); err != nil {
		return err
	} else if !reviewed {
		return tx.Publish(sk, sk.With(content), skill.Seeded, nil)
	}
	_, err := tx.Propose(Draft{
		Current: sk, Content: &content, Action: skill.Seeded,
		Automatic: true, Note: seedNote, Batch: skill.BatchID(skill.SeedAuthor, ""),
	})
	return err
}

// seedDefinition is seedSkill for a tool or a schema.
func seedDefinition(tx Tx, kind skill.ProposalKind, name string, shipped skill.Definition) error {
	change, err := tx.Redefine(kind, name)
	if err != nil {
		return err
	}
	change.After = shipped
	reviewers, err := tx.ReviewersOf(change)
	switch {
	case err != nil:
		return err
	case len(reviewers) == 0:
		return tx.Define(change, skill.Seeded)
	}
	_, err = tx.ProposeDefinition(change, skill.Seeded, reviewers, seedNote)
	return err
}

const seedNote = "This came with a new release of Skillgraph."

func builtInTool(tx Tx, tool skill.Tool) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindTool, tool.Name), fingerprint: tool.Fingerprint()}
	current, err := tx.Definitions.Tool(tool.Name)
	b.present = current != nil
	if b.present && !current.Archived {
		tool.ID, b.current = current.ID, current.Fingerprint()
	}
	b.save = func() error { return seedDefinition(tx, skill.ChangeTool, tool.Name, skill.Definition{Tool: tool}) }
	return b, err
}

func builtInRule(tx Tx, rule skill.Rule) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindRule, rule.ID), fingerprint: rule.Fingerprint()}
	current, err := tx.Definitions.Rule(rule.ID)
	b.present = current != nil
	if b.present {
		b.current = current.Fingerprint()
	}
	b.save = func() error { return tx.SaveRule(&rule, skill.Seeded) }
	return b, err
}

func builtInSchema(tx Tx, schema skill.EntitySchema) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindSchema, schema.Name), fingerprint: schema.Fingerprint()}
	current, err := tx.Definitions.Schema(schema.Name)
	b.present = current != nil
	if b.present {
		b.current = current.Fingerprint()
	}
	b.save = func() error {
		return seedDefinition(tx, skill.ChangeSchema, schema.Name, skill.Definition{Schema: schema})
	}
	return b, err
}
