// Package discovery serves each collection to programs that install skills without knowing Skillgraph:
// under the two well-known Agent Skills indexes, and as a Claude Code plugin.
package discovery

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	currentBase = "/.well-known/agent-skills/"
	legacyBase  = "/.well-known/skills/"
)

// Routes returns the routes of both indexes: those of the commons at the root, and the others' under /collections/NAME.
func Routes(release string) map[string]gate.Route {
	x := &indexes{release: release}
	routes := map[string]gate.Route{}
	for path, route := range map[string]gate.Route{
		currentBase + "index.json":       x.serve(currentBase, x.currentIndex),
		currentBase + "{archive}":        serveArchive,
		currentBase + "{name}/{path...}": serveFile,
		legacyBase + "index.json":        x.serve(legacyBase, legacyIndex),
		legacyBase + "{name}/{path...}":  serveFile,
	} {
		routes["GET "+path] = inCollection(route)
		routes["GET /collections/{collection}"+path] = inCollection(route)
	}
	return routes
}

func inCollection(route gate.Route) gate.Route {
	return func(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
		if err := session.Use(r.Context(),
			skill.Alone(cmp.Or(r.PathValue("collection"), skill.CommonsName))); err != nil {
			return err
		}
		view := session.View()
		if mayBeForeignPage(r, session) && view.Collections().At(view.Locations()[0]).Visibility == skill.Members {
			return view.Collections().Unknown(r.PathValue("collection"))
		}
		return route(w, r, session)
	}
}

// mayBeForeignPage reports whether a request may come from a page of another origin.
// On a server without tokens, that would pass for the local user.
func mayBeForeignPage(r *http.Request, session *registry.Session) bool {
	return session.TokenID == "" && r.Header.Get("Origin") != ""
}

func find(session *registry.Session, folder string) (*catalog.Entry, error) {
	if e := session.View().FolderHolder(folder, folder); e != nil && !e.UserOnly {
		return e, nil
	}
	if _, err := session.View().WithoutHints().Find(folder); skill.Is(err, skill.Recalled) {
		return nil, err
	}
	return nil, skill.Errorf(skill.NotFound, "the index has no skill named %s", skill.Quote(folder))
}

func document(session *registry.Session, e *catalog.Entry) []byte {
	data, _ := session.View().Delivery(e, skill.CLI).Document(delivery.Anywhere)
	return data
}

func serveArchive(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	e, err := find(session, strings.TrimSuffix(r.PathValue("archive"), ".zip"))
	if err != nil {
		return err
	}
	data, err := skillArchive(r.Context(), session, e)
	if err == nil {
		session.Audit().Delivered(e.Skill)
		gate.WriteDownload(w, r, e.FolderName()+".zip", "application/zip", data)
	}
	return err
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
		session.Audit().Delivered(e.Skill)
		gate.WriteDownload(w, r, path, "text/markdown; charset=utf-8", document(session, e))
		return nil
	}
	file, err := gate.ReadFile(r.Context(), session, e, path)
	if err == nil {
		gate.WriteDownload(w, r, path, gate.Binary, file.Data)
	}
	return err
}
