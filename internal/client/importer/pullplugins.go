package importer

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file is what a pull makes of a marketplace's new and renamed plugins.

// A marketKey is a folder of a repository that was imported by plugin.
type marketKey struct {
	remote source.Remote
	dir    string
}

// A market is the plugins that such a folder has now.
type market struct {
	// plugins has the folders of each one's skills.
	plugins map[string][]string
	// unclaimed has the plugins that no collection follows, and that are not left out.
	unclaimed map[string]bool
}

// followPlugin has an importer read its plugin under a new name, if it has been given one.
func (p *puller) followPlugin(ctx context.Context, im *Importer, key marketKey) (err error) {
	if p.markets[key] == nil {
		if p.markets[key], err = p.readMarket(ctx, key); err != nil {
			return err
		}
	}
	m := p.markets[key]
	if m.plugins[im.Plugin] != nil {
		return nil
	}
	stored, err := p.client.In(skill.Alone(im.Collection)).ListAll(ctx, 0, false, true)
	if err != nil {
		return err
	}
	if renamed := m.successor(im.Plugin, stored.Nodes); renamed != "" {
		p.report.warn(key.remote.String(), "the plugin %s is now named %s; the collection %s follows it",
			im.Plugin, renamed, im.Collection)
		delete(m.unclaimed, renamed)
		im.formerPlugin, im.Plugin = im.Plugin, renamed
	}
	return nil
}

func (p *puller) readMarket(ctx context.Context, key marketKey) (*market, error) {
	options := Options{ByPlugin: true, Exclude: p.options.Exclude}
	im := &Importer{Finder: &Finder{Options: options}, Report: NewReport(), Client: p.client}
	im.matched = p.report.matched
	defer im.Close()
	im.AddFetched(key.remote, p.fetched[key.remote], key.dir)
	if err := im.remember(ctx); err != nil {
		return nil, err
	}
	im.markExcluded()
	m := &market{plugins: map[string][]string{}, unclaimed: map[string]bool{}}
	for _, s := range im.skills {
		m.plugins[s.from.Plugin] = append(m.plugins[s.from.Plugin], s.from.Path)
		if !s.excluded && im.remembered[s.collection].Of(s.from.URL) == nil {
			m.unclaimed[s.from.Plugin] = true
		}
	}
	response, err := client.ListCollections(ctx, p.client)
	for _, c := range response.Collections {
		for _, s := range c.Sources {
			if skill.SameRepository(s.Url, key.remote.URL) {
				delete(m.unclaimed, s.Sourced().Plugin)
			}
		}
	}
	return m, err
}

// successor returns the plugin that has more than half of a vanished one's skills, by the names of their folders.
// Only one that is new, or that the same collection follows already, can be that.
func (m *market) successor(former string, stored []client.Summary) (best string) {
	had, candidates := map[string]bool{}, maps.Clone(m.unclaimed)
	for _, s := range stored {
		if from := s.Provenance.Source.Sourced(); from != nil && from.Plugin == former {
			had[path.Base(from.Path)] = true
		} else if from != nil {
			candidates[from.Plugin] = true
		}
	}
	most := len(had) / 2
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		shared := 0
		for _, folder := range m.plugins[name] {
			if had[path.Base(folder)] {
				shared++
			}
		}
		if shared > most {
			best, most = name, shared
		}
	}
	return best
}

// nameNewPlugins leaves it to the person to take them, since each would be a new collection.
func (p *puller) nameNewPlugins() {
	keys := slices.SortedFunc(maps.Keys(p.markets), func(a, b marketKey) int {
		return cmp.Or(cmp.Compare(a.remote.String(), b.remote.String()), cmp.Compare(a.dir, b.dir))
	})
	for _, key := range keys {
		names := slices.Sorted(maps.Keys(p.markets[key].unclaimed))
		if len(names) == 0 {
			continue
		}
		command := []string{"skillgraph", "import", key.remote.String(), "--by-plugin"}
		if key.dir != "." {
			command = append(command, "--path", key.dir)
		}
		p.report.warn(key.remote.String(),
			"these plugins are not in the registry: %s; `%s` adds them, and --exclude NAME leaves one out for good",
			skill.ListNames(names, len(names)), shellquote.Join(command...))
	}
}
