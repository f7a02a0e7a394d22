// Package discovery serves the commons under the two well-known Agent Skills
// indexes, for programs that install skills without knowing Skillgraph.
package discovery

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/server/gate"
)

const (
	currentBase    = "/.well-known/agent-skills/"
	legacyBase     = "/.well-known/skills/"
	maxDescription = 1024
)

// Routes returns the routes of both indexes.
func Routes(g *gate.Gate) map[string]gate.Route {
	d, files := &digests{}, downloads{g}
	return map[string]gate.Route{
		"GET " + currentBase + "index.json":       d.serveIndex,
		"GET " + currentBase + "{archive}":        files.serveArchive,
		"GET " + currentBase + "{name}/{path...}": files.serveFile,
		"GET " + legacyBase + "index.json":        serveLegacyIndex,
		"GET " + legacyBase + "{name}/{path...}":  files.serveFile,
	}
}

// listed returns the skills of the indexes. A user-only skill is left out, since a harness may show every entry to its model.
func listed(session *registry.Session) (entries []*catalog.Entry) {
	for e := range session.Commons().Skills() {
		if !e.UserOnly {
			entries = append(entries, e)
		}
	}
	return entries
}

func find(session *registry.Session, folder string) (*catalog.Entry, error) {
	if e, err := session.Commons().Find(folder); err == nil && !e.UserOnly && skill.FolderName(e.Name) == folder {
		return e, nil
	}
	for _, e := range listed(session) {
		if skill.FolderName(e.Name) == folder {
			return e, nil
		}
	}
	return nil, skill.Errorf(skill.NotFound, "the index has no skill named %s", skill.Quote(folder))
}

func describe(e *catalog.Entry) string {
	// JavaScript clients count UTF-16 units, and one over-long entry voids the whole index.
	text := skill.Shorten(skill.OneLine(e.Description), maxDescription)
	if wide := strings.Count(strings.Map(func(r rune) rune { return min(r, 0x10000) }, text), "\U00010000"); wide > 0 {
		text = skill.Shorten(text, max(maxDescription-wide, maxDescription/2))
	}
	if text == "" {
		return skill.FolderName(e.Name)
	}
	return text
}

func document(e *catalog.Entry) []byte { return skillmd.Native(e.Content, e.Delivery(skill.CLI)) }

func serveLegacyIndex(w http.ResponseWriter, _ *http.Request, session *registry.Session) error {
	skills := []map[string]any{}
	for _, e := range listed(session) {
		files := []string{skill.DocumentName}
		for _, f := range e.Files {
			files = append(files, f.Path)
		}
		skills = append(skills, map[string]any{"name": skill.FolderName(e.Name), "description": describe(e), "files": files, "version": e.Digest()})
	}
	gate.WriteJSON(w, http.StatusOK, map[string]any{"skills": skills})
	return nil
}

// digests remembers the digest of what is served for each skill, by the skill's own, since an archive is read from the database.
type digests struct {
	mu    sync.Mutex
	known map[string]string
}

func (d *digests) serveIndex(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	entries := listed(session)
	served, err := d.of(r.Context(), session, entries)
	if err != nil {
		return err
	}
	skills := []map[string]string{}
	for _, e := range entries {
		name := skill.FolderName(e.Name)
		kind, path := "skill-md", name+"/"+skill.DocumentName
		if len(e.Files) > 0 {
			kind, path = "archive", name+".zip"
		}
		skills = append(skills, map[string]string{"name": name, "type": kind, "description": describe(e), "url": currentBase + path, "digest": served[e.Digest()]})
	}
	gate.WriteJSON(w, http.StatusOK, map[string]any{"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json", "skills": skills})
	return nil
}

func (d *digests) of(ctx context.Context, session *registry.Session, entries []*catalog.Entry) (map[string]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	current := make(map[string]string, len(entries))
	for _, e := range entries {
		digest, ok := d.known[e.Digest()]
		if !ok && len(e.Files) == 0 {
			digest = skill.Digest(document(e))
		} else if !ok {
			data, err := archive(context.WithoutCancel(ctx), session, e) // finished even for a client that gave up, so that its next try is quick
			if err != nil {
				return nil, err
			}
			digest = skill.Digest(data)
		}
		current[e.Digest()] = digest
	}
	d.known = current
	return current, nil
}

type downloads struct{ gate *gate.Gate }

func (d downloads) serveArchive(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	e, err := find(session, strings.TrimSuffix(r.PathValue("archive"), ".zip"))
	if err != nil {
		return err
	}
	size := len(e.Body)
	for _, f := range e.Files {
		size += f.Size
	}
	if err := d.gate.ReserveDownload(w, r, size); err != nil {
		return err
	}
	data, err := archive(r.Context(), session, e)
	if err == nil {
		gate.WriteDownload(w, r, skill.FolderName(e.Name)+".zip", "application/zip", data)
	}
	return err
}

// archive has the same bytes on every replica and release: its entries have no time, and no compressor's choices.
func archive(ctx context.Context, session *registry.Session, e *catalog.Entry) ([]byte, error) {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, f := range append([]skill.File{{Path: skill.DocumentName}}, e.Files...) {
		data, err := read(ctx, session, e, f.Path)
		if err != nil {
			return nil, err
		}
		const firstDay = 1<<5 | 1 // 1 January 1980, the earliest that a zip can hold
		header := &zip.FileHeader{Name: f.Path, Method: zip.Store, ModifiedDate: firstDay}
		header.SetMode(map[bool]fs.FileMode{false: 0o644, true: 0o755}[f.Executable])
		entry, err := writer.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return out.Bytes(), err
}

func (d downloads) serveFile(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	e, err := find(session, r.PathValue("name"))
	if err != nil {
		return err
	}
	path := r.PathValue("path")
	if path == skill.DocumentName {
		gate.WriteDownload(w, r, path, "text/markdown; charset=utf-8", document(e))
		return nil
	}
	file, err := d.gate.ReadFile(w, r, session, e, path)
	if err == nil {
		gate.WriteDownload(w, r, path, gate.Binary, file.Data)
	}
	return err
}

func read(ctx context.Context, session *registry.Session, e *catalog.Entry, path string) ([]byte, error) {
	if path == skill.DocumentName {
		return document(e), nil
	}
	file, err := session.File(ctx, e, path)
	if err != nil {
		return nil, err
	}
	return file.Data, nil
}
