// Package discovery serves each collection under the two well-known Agent Skills
// indexes, for programs that install skills without knowing Skillgraph.
package discovery

import (
	"archive/zip"
	"cmp"
	"context"
	"io/fs"
	"net/http"
	"net/url"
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

// Routes returns the routes of both indexes: those of the commons at the root, and the others' under /collections/NAME.
func Routes() map[string]gate.Route {
	d := &digests{}
	routes := map[string]gate.Route{}
	for path, route := range map[string]gate.Route{
		currentBase + "index.json":       d.serveIndex,
		currentBase + "{archive}":        serveArchive,
		currentBase + "{name}/{path...}": serveFile,
		legacyBase + "index.json":        serveLegacyIndex,
		legacyBase + "{name}/{path...}":  serveFile,
	} {
		routes["GET "+path], routes["GET /collections/{collection}"+path] = inCollection(route), inCollection(route)
	}
	return routes
}

func inCollection(route gate.Route) gate.Route {
	return func(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
		if err := session.Use(r.Context(), skill.Alone(cmp.Or(r.PathValue("collection"), skill.CommonsName))); err != nil {
			return err
		}
		return route(w, r, session)
	}
}

// listed returns the skills of the indexes. A user-only skill is left out, since a harness may show every entry to its model.
func listed(session *registry.Session) (entries []*catalog.Entry) {
	for e := range session.View().Skills() {
		if !e.UserOnly && (e.FolderName() == e.Name || holderOf(session, e.FolderName()) == e) {
			entries = append(entries, e)
		}
	}
	return entries
}

func find(session *registry.Session, folder string) (*catalog.Entry, error) {
	if e := holderOf(session, folder); e != nil && !e.UserOnly {
		return e, nil
	}
	return nil, skill.Errorf(skill.NotFound, "the index has no skill named %s", skill.Quote(folder))
}

// holderOf returns the skill that has a folder; nil if none. Two can claim one only in data from before that was refused.
func holderOf(session *registry.Session, folder string) *catalog.Entry {
	if e, err := session.View().WithoutHints().Find(folder); err == nil && e.FolderName() == folder {
		return e
	}
	return nil
}

func describe(e *catalog.Entry) string {
	// JavaScript clients count UTF-16 units, and one over-long entry voids the whole index.
	text := skill.Brief(e.Description, maxDescription)
	if wide := strings.Count(strings.Map(func(r rune) rune { return min(r, 0x10000) }, text), "\U00010000"); wide > 0 {
		text = skill.Shorten(text, max(maxDescription-wide, maxDescription/2))
	}
	if text == "" {
		return e.FolderName()
	}
	return text
}

// document leaves the folder as a placeholder, since nobody knows where the skill will be installed.
func document(e *catalog.Entry) []byte {
	content, delivery := e.Content(), e.Delivery(skill.CLI)
	if _, recorded := content.Layout(); recorded {
		delivery.Instructions = content.Flatten(delivery.Instructions, "${CLAUDE_SKILL_DIR}")
	}
	return skillmd.Native(*content, delivery)
}

func serveLegacyIndex(w http.ResponseWriter, _ *http.Request, session *registry.Session) error {
	return gate.WriteList(w, session.Meter, map[string]any{}, "skills", listed(session), func(e *catalog.Entry) any {
		files := []string{skill.DocumentName}
		for _, f := range e.Files {
			if !skill.BreaksURL(f.Path) { // OpenCode would drop the whole skill for it
				files = append(files, f.Path)
			}
		}
		return map[string]any{"name": e.FolderName(), "description": describe(e), "files": files, "version": e.Digest()}
	})
}

// digests remembers the digest of what is served for each skill, by the skill's own, since an archive is read from the database.
type digests struct{ byCollection sync.Map }

func (d *digests) serveIndex(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	entries, collection, base := listed(session), session.View().Locations()[0].Collection, currentBase
	if collection != "" {
		base = "/collections/" + url.PathEscape(collection.Name()) + currentBase
	}
	known, _ := d.byCollection.LoadOrStore(collection.Name(), &knownDigests{})
	served, err := known.(*knownDigests).of(r.Context(), session, entries)
	if err != nil {
		return err
	}
	fields := map[string]any{"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json"}
	return gate.WriteList(w, session.Meter, fields, "skills", entries, func(e *catalog.Entry) any {
		kind, path := "skill-md", e.FolderName()+"/"+skill.DocumentName
		if len(e.Files) > 0 {
			kind, path = "archive", e.FolderName()+".zip"
		}
		return map[string]string{"name": e.FolderName(), "type": kind, "description": describe(e), "url": base + path, "digest": served[e.Digest()]}
	})
}

// knownDigests are those of one collection.
type knownDigests struct{ known sync.Map }

// of returns the digests of some skills, and forgets all others. It keeps each as it is made,
// so a client that gave up gets further on its next try.
func (d *knownDigests) of(ctx context.Context, session *registry.Session, entries []*catalog.Entry) (map[string]string, error) {
	current := make(map[string]string, len(entries))
	for _, e := range entries {
		key := e.Digest()
		known, _ := d.known.Load(key)
		if current[key], _ = known.(string); known != nil {
			continue
		}
		digest, err := servedDigest(ctx, session, e)
		if err != nil {
			return nil, err
		}
		current[key] = digest
		d.known.Store(key, digest)
	}
	for key := range d.known.Range {
		if text, _ := key.(string); current[text] == "" {
			d.known.Delete(key)
		}
	}
	return current, nil
}

func servedDigest(ctx context.Context, session *registry.Session, e *catalog.Entry) (string, error) {
	// Each skill is a piece of work of its own, between which the caller's other requests get a turn.
	defer session.Meter.WorkWhenDue()
	defer session.Meter.Sent()
	if err := session.Meter.Check(); err != nil {
		return "", err
	}
	if len(e.Files) == 0 {
		return skill.Digest(document(e)), nil
	}
	data, err := archive(ctx, session, e)
	return skill.Digest(data), err
}

func serveArchive(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	e, err := find(session, strings.TrimSuffix(r.PathValue("archive"), ".zip"))
	if err != nil {
		return err
	}
	data, err := archive(r.Context(), session, e)
	if err == nil {
		gate.WriteDownload(w, r, e.FolderName()+".zip", "application/zip", data)
	}
	return err
}

// archive has the same bytes on every replica and release: its entries have no time, and no compressor's choices.
func archive(ctx context.Context, session *registry.Session, e *catalog.Entry) ([]byte, error) {
	out := gate.Buffer{Meter: session.Meter}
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

func serveFile(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	e, err := find(session, r.PathValue("name"))
	if err != nil {
		return err
	}
	path := r.PathValue("path")
	if path == skill.DocumentName {
		if err := session.Meter.Grow(e.Size()); err != nil {
			return err
		}
		gate.WriteDownload(w, r, path, "text/markdown; charset=utf-8", document(e))
		return nil
	}
	file, err := gate.ReadFile(r.Context(), session, e, path)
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
