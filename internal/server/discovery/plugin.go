package discovery

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/native"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// mostArchiveBytes leaves room in an answer for the files as they are read, and for the zip's own entries.
const mostArchiveBytes = budget.MaxAnswerBytes / 2

// PluginRoutes returns those of a Claude Code marketplace, which has a plugin for each collection that the caller sees.
func PluginRoutes(g *gate.Gate) map[string]gate.Route {
	return map[string]gate.Route{
		"GET /marketplace.json": func(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
			base, err := g.BaseURL(r)
			if err != nil {
				return err
			}
			return serveMarketplace(w, session, base, r.URL.Query().Get("source") == "command")
		},
		"GET /collections/{collection}/plugin.zip": inCollection(servePlugin),
	}
}

func serveMarketplace(w http.ResponseWriter, session *registry.Session, base *url.URL, commands bool) error {
	// Claude Code takes an archive only over HTTPS, and not from this machine.
	commands = commands || base.Scheme != "https" || gate.IsLoopback(base.Hostname())
	var plugins []map[string]any
	for _, c := range session.View().Collections() {
		view, name := session.View().Of(c), c.ID.Name()
		if view.Len() == 0 {
			continue
		}
		plugin := manifest(c, view)
		plugin["source"] = map[string]string{"source": "archive", "url": base.JoinPath("collections", name, "plugin.zip").String()}
		if commands || sizeOf(view) > mostArchiveBytes || c.ID != "" && requiresOthers(view) {
			delete(plugin, "version") // Claude Code compares the folder
			plugin["source"] = map[string]string{"source": "command", "command": shellquote.Join("skillgraph", "plugin", name, "--url", base.String())}
		}
		plugins = append(plugins, plugin)
	}
	w.Header().Set("Cache-Control", "private, no-cache")
	fields := map[string]any{"name": "skillgraph", "owner": map[string]string{"name": base.Host}, "description": "The collections of a Skillgraph registry."}
	return gate.WriteList(w, session.Meter, fields, "plugins", plugins, func(p map[string]any) any { return p })
}

// manifest describes a plugin. Its version changes with any of its skills, which makes Claude Code update it.
func manifest(c *skill.Collection, view *catalog.View) map[string]any {
	return map[string]any{
		"name": c.ID.Name(), "version": view.ContentDigest(),
		"description": cmp.Or(skill.OneLine(c.Description), "The skills of "+c.Location().Where()+"."),
	}
}

func sizeOf(view *catalog.View) (bytes int) {
	for e := range view.Skills() {
		bytes += e.Size()
		for _, f := range e.Files {
			bytes += f.Size
		}
	}
	return bytes
}

// requiresOthers reports whether a collection's skills need some of another, which its archive lacks.
func requiresOthers(view *catalog.View) bool {
	for e := range view.Skills() {
		if slices.ContainsFunc(view.Requirements(e), func(required *catalog.Entry) bool { return required.Location != e.Location }) {
			return true
		}
	}
	return false
}

// servePlugin includes user-only skills, which Claude Code keeps from its model.
func servePlugin(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	view := session.View()
	c := view.CollectionAt(view.Locations()[0])
	if sizeOf(view) > mostArchiveBytes {
		return skill.Errorf(skill.TooLarge, "the collection is larger than 20 MiB, the limit for an archive; `skillgraph plugin %s` writes it as a folder", c.ID.Name())
	}
	out := gate.Buffer{Meter: session.Meter}
	writer := zip.NewWriter(&out)
	data, _ := json.Marshal(manifest(c, view)) // of plain values
	if err := native.AddFile(writer, ".claude-plugin/plugin.json", data, false); err != nil {
		return err
	}
	beside := map[string]bool{}
	for e := range view.Skills() {
		if !native.HasFolder(view, e) {
			continue
		}
		if err := native.AddFolder(r.Context(), writer, session, e, "skills/"+e.FolderName()+"/"); err != nil {
			return err
		}
		if err := addBeside(r.Context(), writer, session, e, beside); err != nil {
			return err
		}
		session.Meter.WorkWhenDue()
	}
	if err := writer.Close(); err != nil {
		return err
	}
	gate.WriteDownload(w, r, c.ID.Name()+".zip", "application/zip", out.Bytes())
	return nil
}

// addBeside writes the files that a skill's scripts look for beside its folder, unless a skill has that folder or they are written.
func addBeside(ctx context.Context, archive *zip.Writer, session *registry.Session, e *catalog.Entry, written map[string]bool) error {
	layout, _ := e.Layout()
	for _, f := range e.Files {
		folder, inside, ok := skill.Beside(layout.Place(f.Path))
		name := path.Join("skills", folder, inside)
		if !ok || written[strings.ToLower(name)] || native.Holder(session.View(), folder, folder) != nil {
			continue
		}
		written[strings.ToLower(name)] = true
		file, err := session.File(ctx, e, f.Path)
		if err != nil {
			return err
		}
		if err := native.AddFile(archive, name, file.Data, f.Executable); err != nil {
			return err
		}
	}
	return nil
}
