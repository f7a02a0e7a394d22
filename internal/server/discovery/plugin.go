package discovery

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxArchiveBytes leaves room in an answer for the files as they are read, and for the zip's own entries.
const maxArchiveBytes = budget.MaxAnswerBytes / 2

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
	for _, c := range session.View().Collections().All() {
		view := session.View().Collections().View(c)
		name := c.ID.Name()
		if view.Len() == 0 && view.Collections().PartsOf(c) == nil {
			continue
		}
		manifest := view.PluginOf(c).Manifest()
		plugin := map[string]any{
			"name": manifest.Name, "description": manifest.Description, "version": manifest.Version,
		}
		plugin["source"] = map[string]string{
			"source": "archive", "url": base.JoinPath("collections", name, "plugin.zip").String(),
		}
		if commands || sizeOf(c, view) > maxArchiveBytes || c.ID != "" && requiresOthers(view) {
			delete(plugin, "version") // Claude Code compares the folder
			plugin["source"] = map[string]string{
				"source": "command", "command": shellquote.Join("skillgraph", "plugin", name, "--url", base.String()),
			}
		}
		plugins = append(plugins, plugin)
	}
	w.Header().Set("Cache-Control", "private, no-cache")
	fields := map[string]any{
		"name": "skillgraph", "owner": map[string]string{"name": base.Host},
		"description": "The collections of a Skillgraph registry.",
	}
	return gate.WriteList(w, session.Meter, fields, "plugins", plugins, func(p map[string]any) any { return p })
}

// contentsOf returns the skills of a collection's plugin, and its parts if it has any.
func contentsOf(c *skill.Collection, view *catalog.View) []*catalog.Entry {
	contents := slices.Collect(view.Skills())
	if parts := view.Collections().PartsOf(c); parts != nil {
		contents = append(contents, parts)
	}
	return contents
}

func sizeOf(c *skill.Collection, view *catalog.View) (bytes int) {
	for _, e := range contentsOf(c, view) {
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
		if slices.ContainsFunc(view.Graph().Requirements(e),
			func(required *catalog.Entry) bool { return required.Location != e.Location }) {
			return true
		}
	}
	return false
}

func servePlugin(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	c := session.View().Collections().At(session.View().Locations()[0])
	if !mayBeForeignPage(r, session) { // a required skill may be for members only
		if err := session.Use(r.Context(), delivery.PluginScope(c.Name())); err != nil {
			return err
		}
	}
	view := session.View()
	c = view.Collections().At(c.Location()) // with its settings as that view has them
	if sizeOf(c, view) > maxArchiveBytes {
		const format = "the collection is larger than 20 MiB, the limit for an archive; " +
			"`skillgraph plugin %s` writes it as a folder"
		return skill.Errorf(skill.TooLarge, format, c.Name())
	}

	load := registry.Loader(r.Context(), session)
	plugin, err := delivery.NewPlugin(view.PluginOf(c), load)
	if err != nil {
		return err
	}
	for e := range view.Skills() {
		if err := session.Meter.Grow(e.Size()); err != nil {
			return err
		}
		if err := plugin.Add(view.Delivery(e, skill.CLI)); err != nil {
			return err
		}
		session.Meter.WorkWhenDue()
	}
	files, _ := plugin.Files()
	data, err := archive(session, files, load)
	if err != nil {
		return err
	}
	for _, e := range contentsOf(c, view) {
		session.Audit().Delivered(e.Skill)
	}
	gate.WriteDownload(w, r, c.Name()+".zip", "application/zip", data)
	return nil
}
