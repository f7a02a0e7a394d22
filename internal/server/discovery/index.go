package discovery

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	maxDescription = 1024
	// An index is kept for this long after it is made, and so is the description of a skill that is purged meanwhile.
	keptFor = time.Minute
)

// indexes makes the indexes, and keeps them while they are current.
type indexes struct {
	release string
	// made holds a *madeIndex for each route and collection, and digests a *knownDigests for each collection.
	made, digests sync.Map
}

type madeIndex struct {
	etag string
	body []byte
}

type indexMaker func(*http.Request, *registry.Session) ([]byte, error)

// serve answers with an index. Its ETag comes from the collection's content digest,
// so a client that has it costs nothing.
func (x *indexes) serve(base string, build indexMaker) gate.Route {
	return func(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
		key := base + collectionOf(session).Key()
		etag := `"` + skill.HashOf(key, x.release, session.View().ContentDigest()).String() + `"`
		found, _ := x.made.Load(key)
		index, _ := found.(*madeIndex)
		unchanged := strings.Contains(r.Header.Get("If-None-Match"), etag)
		if !unchanged && (index == nil || index.etag != etag) {
			body, err := build(r, session)
			if err != nil {
				return err
			}
			index = &madeIndex{etag, body}
			x.made.Store(key, index)
			time.AfterFunc(keptFor, func() { x.forget(key, etag) })
		}
		w.Header().Set("Etag", etag)
		w.Header().Set("Cache-Control", cacheControl(session))
		if unchanged {
			w.WriteHeader(http.StatusNotModified)
			return nil
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(index.body) // fails only when the client has gone
		return nil
	}
}

func (x *indexes) forget(key, etag string) {
	found, _ := x.made.Load(key)
	if index, ok := found.(*madeIndex); ok && index.etag == etag {
		x.made.CompareAndDelete(key, index)
	}
}

// cacheControl lets a shared cache keep what needs no token. Every cache has to ask before it uses its copy.
func cacheControl(session *registry.Session) string {
	if session.User == "" {
		return "public, no-cache"
	}
	return "private, no-cache"
}

func collectionOf(session *registry.Session) skill.CollectionID {
	return session.View().Locations()[0].Collection
}

// listed returns the skills of the indexes.
// A user-only or deprecated skill is left out, since a harness may show every entry to its model.
func listed(session *registry.Session) (entries []*catalog.Entry) {
	for e := range session.View().Skills() {
		if !e.Unlisted() && session.View().HoldsFolder(e) {
			entries = append(entries, e)
		}
	}
	return entries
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

func legacyIndex(_ *http.Request, session *registry.Session) ([]byte, error) {
	return gate.EncodeList(session.Meter, map[string]any{}, "skills", listed(session), func(e *catalog.Entry) any {
		files := []string{skill.DocumentName}
		for _, f := range e.Files {
			if !skill.BreaksURL(f.Path) { // OpenCode would drop the whole skill for it
				files = append(files, f.Path)
			}
		}
		return map[string]any{"name": e.FolderName(), "description": describe(e), "files": files, "version": e.Digest()}
	})
}

func (x *indexes) currentIndex(r *http.Request, session *registry.Session) ([]byte, error) {
	entries := listed(session)
	collection := collectionOf(session)
	base := currentBase
	if collection != "" {
		base = "/collections/" + url.PathEscape(collection.Name()) + currentBase
	}
	known, _ := x.digests.LoadOrStore(collection.Name(), &knownDigests{})
	served, err := known.(*knownDigests).of(r.Context(), session, entries)
	if err != nil {
		return nil, err
	}
	fields := map[string]any{"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json"}
	return gate.EncodeList(session.Meter, fields, "skills", entries, func(e *catalog.Entry) any {
		kind, path := "skill-md", e.FolderName()+"/"+skill.DocumentName
		if len(e.Files) > 0 {
			kind, path = "archive", e.FolderName()+".zip"
		}
		return map[string]string{
			"name": e.FolderName(), "type": kind, "description": describe(e), "url": base + path,
			"digest": served[e.Digest()],
		}
	})
}
