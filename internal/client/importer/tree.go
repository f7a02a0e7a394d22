package importer

import (
	"cmp"
	"errors"

	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// addTree returns the tree's links to other skills. locate gives a skill's source, and that source's folder.
func (f *Finder) addTree(
	location string, options skillmd.Options, locate func(*skillmd.Folder) (*skill.Sourced, string),
) (links []string) {
	tree, err := skillmd.Open(location, options)
	if finding, ok := errors.AsType[skillmd.Finding](err); ok {
		f.Refused = append(f.Refused, finding)
		return nil
	}
	f.closers = append(f.closers, tree)
	f.Skipped = append(f.Skipped, tree.Skipped...)
	f.Refused = append(f.Refused, tree.Refused...)
	var market *source.Marketplace
	if label := cmp.Or(options.Label, location); f.ByPlugin {
		if market, err = source.ReadMarketplace(location); err != nil {
			f.refuse(label, "%v", err)
			return nil
		} else if len(market.Remote) > 0 && f.Plugin == "" {
			f.skip(label, "skipped: these plugins lie in other repositories: %s",
				skill.ListNames(market.Remote, len(market.Remote)))
		}
		if len(market.Missing) > 0 && f.Plugin == "" {
			f.skip(label, "skipped: the folders of these plugins are missing: %s",
				skill.ListNames(market.Missing, len(market.Missing)))
		}
	}
	for _, folder := range tree.Folders {
		s := found{folder: folder, fetched: options.Fetched}
		s.from, s.root = locate(folder)
		if market == nil {
			f.addSkill(s)
		} else {
			f.addToPlugins(s, market.PluginsOf(folder.InTree()))
		}
	}
	return tree.Links
}

func (f *Finder) addToPlugins(s found, plugins []string) {
	if len(plugins) == 0 && f.Plugin == "" {
		f.skip(s.folder.Path(), "skipped: it is in no plugin")
	}
	for _, plugin := range plugins {
		one := s
		if s.from != nil {
			one.from = new(*s.from)
			one.from.Plugin = plugin
		}
		if f.Plugin == "" {
			one.collection = skill.Slug(plugin)
		}
		if f.Plugin == "" || f.Plugin == plugin {
			f.addSkill(one)
		}
	}
}
