package skill

import (
	"encoding/json"
	"maps"
)

// An ExportNote is what an export adds to a plugin's manifest, so that an import finds the same parts again.
type ExportNote struct {
	Places map[string]string `json:"places,omitempty"`
	Files  []string          `json:"files,omitempty"`
}

// Claude Code lets a manifest hold anything under metadata.
const keyMetadata, keyExportNote = "metadata", "skillgraph"

// Exported returns the manifest of a collection's export, which has a folder for each skill at its top.
func (p Parts) Exported(collection string) Manifest {
	note := ExportNote{Places: p.Places}
	for _, f := range p.Files {
		note.Files = append(note.Files, f.Path)
	}
	m, metadata := Manifest{}, map[string]any{keyExportNote: note}
	maps.Copy(m, p.Manifest)
	own, _ := m[keyMetadata].(map[string]any)
	maps.Insert(metadata, maps.All(own))
	delete(m, "commands")
	m["name"], m["skills"], m[keyMetadata] = collection, []string{"./"}, metadata
	return m
}

// TakeExportNote removes the note from a manifest, and returns it. It is empty if there is none.
func (m Manifest) TakeExportNote() (note ExportNote) {
	metadata, _ := m[keyMetadata].(map[string]any)
	if metadata[keyExportNote] == nil {
		return note
	}
	data, _ := json.Marshal(metadata[keyExportNote]) // it was decoded from JSON
	_ = json.Unmarshal(data, &note)                  // what has another shape counts as absent
	metadata = maps.Clone(metadata)
	delete(metadata, keyExportNote)
	m[keyMetadata] = metadata
	if len(metadata) == 0 {
		delete(m, keyMetadata)
	}
	return note
}
