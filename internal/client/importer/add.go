package importer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file is what `add` decides before it imports: the source, the collection, and which skills to take.

// folderPrefix starts the name of a source that is a folder on someone's disk. Its path follows.
const folderPrefix = "folder "

// FindToAdd finds the skills at a location, each with a source that a pull can read again.
// Where git gives none, that is the folder itself, whose path it returns.
func (im *Importer) FindToAdd(ctx context.Context, location string) (folder string, _ error) {
	options := im.Options
	if err := im.Add(ctx, location); err != nil {
		return "", err
	}
	if !slices.ContainsFunc(im.skills, func(s found) bool { return s.from == nil || s.from.Unpublished() }) {
		return "", nil
	}
	im.Close()
	folder = realPath(filepath.Join(location, options.Path))
	options.SourceName, options.Path = folderPrefix+folder, ""
	im.Finder = &Finder{Options: options}
	return folder, im.Add(ctx, folder)
}

// RemoteOfCheckout returns the URL that a pull will read, if the skills were found in a clone of it; otherwise "".
func (im *Importer) RemoteOfCheckout() string {
	if url := im.sources()[0].URL; len(im.locations) > 0 && !strings.HasPrefix(url, folderPrefix) {
		return url
	}
	return ""
}

// CollectionFor returns the collection that has what was found, or else a free name for a new one.
func (im *Importer) CollectionFor(collections []client.Collection) string {
	read := im.sources()[0]
	taken := map[string]bool{skill.PrivateName: true}
	for _, c := range collections {
		taken[c.Name] = true
		if c.MayImport && c.Name != skill.CommonsName && slices.ContainsFunc(c.Sources, func(s client.Source) bool {
			return s.Plugin == nil && skill.SameRepository(s.Url, read.URL)
		}) {
			return c.Name
		}
	}
	name := nameOfSource(read.URL)
	if at := slices.IndexFunc(collections, func(c client.Collection) bool { return c.Name == name }); at >= 0 {
		if c := collections[at]; c.MayImport && c.Skills.TotalCount == 0 && name != skill.CommonsName {
			return name
		}
	}
	for n, wanted := 2, name; taken[name]; n++ {
		name = fmt.Sprint(wanted, "-", n)
	}
	return name
}

// nameOfSource is the repository's or the folder's own name. Where that says nothing, the one above goes before it.
func nameOfSource(url string) string {
	const maxLength = 50
	url = filepath.ToSlash(strings.TrimPrefix(url, folderPrefix))
	url = strings.TrimRight(strings.ReplaceAll(strings.TrimSuffix(url, "/"+skill.DocumentName), ":", "/"), "/")
	name := path.Base(url)
	for _, ending := range []string{".git", ".zip", ".skill", ".md"} {
		name = strings.TrimSuffix(name, ending)
	}
	name = skill.Slug(name)
	if slices.Contains([]string{"", "skills", "skill", "agents", "agent-skills", "claude-skills", "plugins"}, name) {
		name = skill.Slug(path.Base(path.Dir(url)) + " " + name)
	}
	return cmp.Or(skill.Slug(skill.Shorten(name, maxLength)), "added")
}

// Choose has the import take only the skills with some names, and those that they require, or without names all.
// What an earlier import took stays. into is nil if the collection is yet to be made.
func (im *Importer) Choose(ctx context.Context, names []string, into *client.Collection) error {
	if into != nil {
		if err := im.remember(ctx); err != nil {
			return err
		}
	}
	read := im.sources()[0]
	everything := "*"
	if path.Clean(read.Dir) != "." {
		everything = read.Dir
	}
	if len(names) == 0 {
		if len(im.exclusions(im.Collection, read.URL)) > 0 {
			im.Exclude = []string{"!" + everything}
		}
		return nil
	}
	if !im.wasImported(read, into) {
		im.Exclude = []string{everything}
	}
	chosen, err := im.withRequired(names)
	for _, name := range chosen {
		im.Exclude = append(im.Exclude, "!"+name)
	}
	return err
}

// wasImported reports whether a collection, which may be nil, has had any of a source's folder.
func (im *Importer) wasImported(read skill.Source, into *client.Collection) bool {
	if into == nil {
		return false
	}
	if checkpoints := im.remembered[into.Name].Of(read.URL); len(checkpoints) > 0 {
		return len(checkpoints.Overlapping(read)) > 0
	}
	return slices.ContainsFunc(into.Sources, func(s client.Source) bool {
		return skill.SameRepository(s.Url, read.URL)
	})
}

// withRequired returns the slugs of the named skills, and of those in the source that they require.
func (im *Importer) withRequired(names []string) (chosen []string, _ error) {
	byName := map[string]*found{}
	var all []string
	for i := range im.skills {
		s := &im.skills[i]
		own, _ := s.labels()
		all = append(all, skill.Slug(own[0]))
		byName[skill.Slug(path.Base(s.from.Path))] = cmp.Or(byName[skill.Slug(path.Base(s.from.Path))], s)
		byName[skill.Slug(own[0])] = s
	}
	for _, name := range names {
		if byName[skill.Slug(name)] == nil {
			slices.Sort(all)
			return nil, skill.Errorf(skill.NotFound, "the source has no skill named %s, so nothing was added; it has %s",
				skill.Quote(name), skill.Brief(strings.Join(slices.Compact(all), ", "), 2000))
		}
	}
	for ; len(names) > 0; names = names[1:] {
		s := byName[skill.Slug(names[0])]
		if s == nil {
			continue
		}
		if own, _ := s.labels(); !slices.Contains(chosen, skill.Slug(own[0])) {
			chosen = append(chosen, skill.Slug(own[0]))
			names = slices.Concat(names, s.requirements())
		}
	}
	return chosen, nil
}

// requirements names the skills that one needs. One that cannot be read has none, and the import says why.
func (s *found) requirements() (names []string) {
	document, err := s.folder.Read()
	if err != nil {
		return nil
	}
	bundle, _, err := s.folder.Bundle(document.Content)
	if err != nil {
		return nil
	}
	for _, r := range bundle.Declared() {
		if r.Kind == skill.KindSkill && r.Required {
			names = append(names, r.Keys()...)
		}
	}
	return names
}
