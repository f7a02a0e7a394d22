package store

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/embedding"
)

// Vectors are a cache that any replica can fill again. They are not in the
// change log, and are saved in short statements outside the queue of writers.

// Vectors returns those of the named vectors that are stored.
func (s *Store) Vectors(ctx context.Context, ids []string) (map[string][]float32, error) {
	vectors := make(map[string][]float32, len(ids))
	for some := range slices.Chunk(ids, chunk) {
		rows, err := s.client.Embedding.Query().Where(embedding.IDIn(some...)).All(ctx)
		if err != nil {
			return nil, classify(err)
		}
		for _, row := range rows {
			values := make([]float32, len(row.Vector)/4)
			if _, err := binary.Decode(row.Vector, binary.LittleEndian, values); err != nil {
				return nil, classify(err)
			}
			vectors[row.ID] = values
		}
	}
	return vectors, nil
}

// SaveVectors stores vectors by id. One that is already stored is kept.
func (s *Store) SaveVectors(ctx context.Context, vectors map[string][]float32) error {
	// In order of id, so that two replicas cannot deadlock.
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(vectors)), chunk) {
		rows := make([]*ent.EmbeddingCreate, len(ids))
		for i, id := range ids {
			encoded, err := binary.Append(nil, binary.LittleEndian, vectors[id])
			if err != nil {
				return classify(err)
			}
			rows[i] = s.client.Embedding.Create().SetID(id).SetVector(encoded)
		}
		if err := s.client.Embedding.CreateBulk(rows...).OnConflictColumns(embedding.FieldID).
			DoNothing().Exec(ctx); err != nil {
			return classify(err)
		}
	}
	return nil
}

// DeleteVectors deletes the vectors whose id is unwanted.
func (s *Store) DeleteVectors(ctx context.Context, unwanted func(id string) bool) error {
	return classify(deleteVectors(ctx, s.client.Embedding, unwanted))
}

// DeleteVectors is Store.DeleteVectors as part of a write.
func (tx *Tx) DeleteVectors(unwanted func(id string) bool) error {
	return deleteVectors(tx.ctx, tx.ent.Embedding, unwanted)
}

func deleteVectors(ctx context.Context, vectors *ent.EmbeddingClient, unwanted func(id string) bool) error {
	ids, err := vectors.Query().IDs(ctx)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !unwanted(id) })
	for some := range slices.Chunk(ids, chunk) {
		if _, err := vectors.Delete().Where(embedding.IDIn(some...)).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
