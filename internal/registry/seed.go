package registry

import (
	"cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/store"
)

// shipped returns the built-in skill with a slug, as this binary ships it; nil if there is none.
func (r *Registry) shipped(slug string) *skill.Content {
	for i, content := range r.options.Seeds.Skills {
		if content.Slug() == slug {
			return &r.options.Seeds.Skills[i]
		}
	}
	return nil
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
func seed(tx *store.Tx, seeds *skill.Seeds) error {
	if newest, err := tx.SeedGeneration(); err != nil || newest > seeds.Generation {
		return err // an older binary never puts older built-ins back
	}
	return cmp.Or(
		seedEach(tx, seeds.Generation, seeds.Tools, builtInTool),
		seedEach(tx, seeds.Generation, seeds.Rules, builtInRule),
		seedEach(tx, seeds.Generation, seeds.Schemas, builtInSchema),
		seedEach(tx, seeds.Generation, seeds.Skills, builtInSkill),
	)
}

func seedEach[T any](tx *store.Tx, generation int, shipped []T, describe func(*store.Tx, T) (builtIn, error)) error {
	for _, item := range shipped {
		b, err := describe(tx, item)
		if err != nil {
			return err
		}
		last, err := tx.Seed(b.key)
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
			err = tx.SaveSeed(b.key, store.Seed{Generation: generation, Fingerprint: b.fingerprint})
		}
		if err != nil && !skill.Is(err, skill.Conflict) { // a user's skill keeps the name or token that it has
			return err
		}
	}
	return nil
}

func seedKey(kind skill.Kind, name string) string { return string(kind) + "/" + name }

func builtInSkill(tx *store.Tx, content skill.Content) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindSkill, content.Slug()), fingerprint: content.Fingerprint()}
	sk, err := tx.SeededSkill(content.Slug())
	if b.present = sk != nil; !b.present {
		sk = &skill.Skill{Seed: content.Slug()}
	} else if sk.Live() {
		b.current = sk.Fingerprint()
	}
	b.save = func() error {
		sk.Content, sk.Origin = content, skill.BuiltIn
		return save(tx, sk, skill.Seeded)
	}
	return b, err
}

func builtInTool(tx *store.Tx, tool skill.Tool) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindTool, tool.Name), fingerprint: tool.Fingerprint()}
	current, err := tx.Tool(tool.Name)
	if b.present = current != nil; b.present && !current.Archived {
		tool.ID, b.current = current.ID, current.Fingerprint()
	}
	b.save = func() error { return tx.SaveTool(&tool, skill.Seeded) }
	return b, err
}

func builtInRule(tx *store.Tx, rule skill.Rule) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindRule, rule.ID), fingerprint: rule.Fingerprint()}
	current, err := tx.Rule(rule.ID)
	if b.present = current != nil; b.present {
		b.current = current.Fingerprint()
	}
	b.save = func() error { return tx.SaveRule(&rule, skill.Seeded) }
	return b, err
}

func builtInSchema(tx *store.Tx, schema skill.EntitySchema) (builtIn, error) {
	b := builtIn{key: seedKey(skill.KindSchema, schema.Name), fingerprint: schema.Fingerprint()}
	current, err := tx.Schema(schema.Name)
	if b.present = current != nil; b.present {
		b.current = current.Fingerprint()
	}
	b.save = func() error { return tx.SaveSchema(&schema, skill.Seeded) }
	return b, err
}
