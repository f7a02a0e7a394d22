package importer

import (
	"errors"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A locator gives a skill's source, and that source's folder.
type locator func(*skillmd.Folder) (*skill.Sourced, string)

// addTree returns the tree's links to other skills.
func (f *Finder) addTree(location string, options skillmd.Options, locate locator) (links []string) {
	tree, err := skillmd.Open(location, options)
	if finding, ok := errors.AsType[skillmd.Finding](err); ok {
		f.Refused = append(f.Refused, finding)
		return nil
	}
	f.closers = append(f.closers, tree)
	if f.ByPlugin {
		f.addPlugins(tree, options.Fetched, locate)
		return nil // a plugin follows its own links, as far as they stay in the tree
	}
	f.Skipped = append(f.Skipped, tree.Skipped...)
	f.Refused = append(f.Refused, tree.Refused...)
	f.noteOfParts(tree)
	for _, folder := range tree.Folders {
		s := found{folder: folder, fetched: options.Fetched}
		s.from, s.root = locate(folder)
		f.addSkill(s)
	}
	return tree.Links
}
