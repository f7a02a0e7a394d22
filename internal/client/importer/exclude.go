package importer

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// remember fetches what the collections remember of their sources. A private layer remembers nothing.
func (im *Importer) remember(ctx context.Context) error {
	if im.Private || im.Propose || len(im.sources()) == 0 {
		return nil
	}
	only := new(collectionName(im.Collection))
	if im.makesCollections() {
		only = nil
	}
	response, err := client.ListCheckpoints(ctx, im.Client, only)
	im.remembered = map[string]skill.Checkpoints{}
	for _, c := range response.Checkpoints {
		im.remembered[c.Collection] = append(im.remembered[c.Collection], c.Checkpoint)
	}
	return err
}

// exclusions returns what a collection leaves out of a repository, with what this import adds.
// A plugin that has no collection yet follows the repository's other plugins.
func (im *Importer) exclusions(collection, url string) skill.Exclusions {
	checkpoints := im.remembered[collectionName(collection)].Of(url)
	if len(checkpoints) == 0 && im.makesCollections() {
		for _, name := range slices.Sorted(maps.Keys(im.remembered)) {
			checkpoints = append(checkpoints, im.remembered[name].Of(url)...)
		}
	}
	var patterns skill.Exclusions
	for _, c := range checkpoints {
		patterns = patterns.Then(c.Exclude...)
	}
	return patterns.Then(im.Exclude...)
}

// markExcluded marks the skills that are left out, and warns of a pattern that is for none.
func (im *Importer) markExcluded() {
	patterns := map[[2]string]skill.Exclusions{}
	for i := range im.skills {
		s := &im.skills[i]
		key := [2]string{cmp.Or(s.collection, im.Collection), cmp.Or(s.from, &skill.Sourced{}).URL}
		if _, known := patterns[key]; !known {
			patterns[key] = im.exclusions(key[0], key[1])
		}
		if len(patterns[key]) == 0 && len(im.Exclude) == 0 {
			continue
		}
		names, paths := s.labels()
		if s.excluded = patterns[key].Excludes(names, paths); s.excluded {
			im.Excluded = append(im.Excluded,
				skill.Location{Collection: skill.CollectionID(s.collection)}.Qualify(names[0]))
		}
		for _, pattern := range im.Exclude {
			im.matched[pattern] = im.matched[pattern] || skill.Matches(pattern, names, paths)
		}
	}
}

// labels returns what a pattern may match: the skill's name and its plugin's, and its paths.
func (s *found) labels() (names, paths []string) {
	from := cmp.Or(s.from, &skill.Sourced{})
	name := path.Base(cmp.Or(from.Path, s.folder.InTree()))
	if document, err := s.folder.Read(); err == nil { // one that cannot be read is a good one to leave out
		name = document.Name
	}
	names = []string{name, cmp.Or(from.Plugin, s.collection)}
	return names, []string{s.folder.InTree(), from.Path, path.Join(names[1], name)}
}

// WarnOfUnmatched names each of some patterns that was for no skill, since it is likely a typo.
func (r *Report) WarnOfUnmatched(patterns []string) {
	for _, pattern := range patterns {
		if !r.matched[pattern] {
			r.warn("--exclude", "no skill, plugin or folder matches %s", skill.Quote(pattern))
		}
	}
}
