package skillmd

import (
	"maps"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// inherit adds to the header each key of a stored skill that it lacks.
func (d *Document) inherit(stored *skill.Content) {
	kept := ownFields(stored)
	kept.top[keyName], kept.top[keyDescription] = stored.Name, stored.Description
	delete(kept.metadata, keyBodyForm) // it is about the old body

	if d.header == nil {
		d.header = map[string]entry{}
	}
	metadata, isMap := d.header[keyMetadata].value.(map[string]any)
	given := map[string]bool{}
	for key := range d.header {
		given[key] = true
	}
	for key := range metadata {
		given[canonicalKey(key)] = given[canonicalKey(key)] || isKnown(key)
	}
	// Each flag has two spellings.
	given[keyUserOnly] = given[keyUserOnly] || given[keyNoModel]
	given[keyUserFacing] = given[keyUserFacing] || given[keyUserInvocable]

	for key, value := range kept.top {
		if !given[key] {
			d.header[key] = entry{key: key, value: value, line: 1}
		}
	}
	if len(kept.metadata) > 0 && (isMap || !given[keyMetadata]) {
		maps.Copy(kept.metadata, metadata)
		d.header[keyMetadata] = entry{key: keyMetadata, value: kept.metadata, line: max(1, d.header[keyMetadata].line)}
	}
}
