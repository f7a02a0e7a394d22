package store

import (
	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/seed"
)

// Seed records what was last shipped of one built-in.
type Seed struct {
	Generation  int
	Fingerprint string
}

// Seed returns the record of a built-in.
func (r DefinitionReader) Seed(key string) (*Seed, error) {
	row, err := r.ent.Seed.Get(r.ctx, key)
	return found(row, err, func(row *ent.Seed) Seed { return Seed{row.Generation, row.Fingerprint} })
}

// SeedGeneration is the newest generation that was ever seeded; 0 if none was.
func (r DefinitionReader) SeedGeneration() (int, error) {
	row, err := r.ent.Seed.Query().Order(ent.Desc(seed.FieldGeneration)).First(r.ctx)
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return row.Generation, nil
}

// SaveSeed stores the record of a built-in.
func (tx DefinitionWriter) SaveSeed(key string, s Seed) error {
	return tx.ent.Seed.Create().SetID(key).SetGeneration(s.Generation).SetFingerprint(s.Fingerprint).
		OnConflictColumns(seed.FieldID).UpdateNewValues().Exec(tx.ctx)
}
