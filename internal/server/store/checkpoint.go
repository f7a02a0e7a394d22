package store

import (
	"encoding/json"

	"github.com/skillgraph/skillgraph/ent/checkpoint"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxCheckpointBytes bounds all the checkpoints of one collection.
const maxCheckpointBytes = 1 << 20

// Checkpoints returns those of some collections.
func (r CollectionReader) Checkpoints(ids ...skill.CollectionID) (map[skill.CollectionID]skill.Checkpoints, error) {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = id.Key()
	}
	rows, err := r.ent.Checkpoint.Query().Where(checkpoint.IDIn(keys...)).All(r.ctx)
	if err != nil {
		return nil, err
	}
	all := map[skill.CollectionID]skill.Checkpoints{}
	for _, row := range rows {
		var stored skill.Checkpoints
		if err := r.loaded(len(row.Sources)); err != nil {
			return nil, err
		}
		if err := json.Unmarshal([]byte(row.Sources), &stored); err != nil {
			return nil, err
		}
		all[toCollectionID(row.ID)] = stored
	}
	return all, nil
}

// SaveCheckpoints replaces a collection's. No fetch shows them, so that is not logged.
func (tx CollectionWriter) SaveCheckpoints(id skill.CollectionID, all skill.Checkpoints) error {
	data, err := json.Marshal(all)
	if err != nil {
		return err
	} else if len(data) > maxCheckpointBytes {
		return skill.Errorf(skill.TooLarge, "what the collection remembers of its sources would take more than 1 MiB")
	}
	row := tx.ent.Checkpoint.Create().SetID(id.Key()).SetSources(string(data))
	return row.OnConflictColumns(checkpoint.FieldID).UpdateSources().Exec(tx.ctx)
}
