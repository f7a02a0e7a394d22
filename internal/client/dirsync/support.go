package dirsync

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// supports returns the support folders that the synced skills need and do not hold themselves, and notes any clashes.
func (p *pass) supports() delivery.Supports {
	synced := map[string]delivery.Installed{}
	for folder, r := range records(p.Dir, bySync, anyFolder) {
		synced[folder] = delivery.Installed{Files: r.Files, Layout: r.Layout}
	}
	needed := delivery.SupportsFor(synced)
	for _, clash := range needed.Clashes(synced) {
		p.Clashes = append(p.Clashes, filepath.Clean(p.Dir)+string(filepath.Separator)+clash)
	}
	for folder := range synced {
		delete(needed, folder)
	}
	return needed
}

// syncSupport writes the folders that the synced skills need, and removes those that none does any longer.
func (p *pass) syncSupport() error {
	needed := p.supports()
	if err := p.remove(bySupport, func(folder string) bool { return needed[folder] == nil }); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		var files []delivery.File
		for _, c := range needed[name].Files {
			// A file whose original was edited is left out.
			if data, found := skilldir.ReadOriginal(filepath.Join(p.Dir, c.Of), c.Digest); found {
				files = append(files, delivery.File{File: c.File, Data: data})
			}
		}
		content := skill.Content{Files: delivery.Listing(files)}
		record := skilldir.Record{By: bySupport, Name: name, Digest: content.Identify().Fingerprint()}
		result, err := skilldir.Manage(filepath.Join(p.Dir, name), files, record)
		if err != nil {
			return fmt.Errorf("sync %q: %w", name, err)
		}
		if result.Outcome != skilldir.Unchanged {
			p.Results = append(p.Results, result)
		}
	}
	return nil
}

// checkSupport compares the support folders with what the synced skills need. It names only those that differ.
func (p *pass) checkSupport() error {
	needed := p.supports()
	p.noteExtra(bySupport, func(folder string) bool { return needed[folder] == nil }, "no synced skill needs it")
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		var files []skill.File
		for _, c := range needed[name].Files {
			files = append(files, c.File)
		}
		result, err := compare(filepath.Join(p.Dir, name), files, true)
		if err != nil {
			return err
		}
		if result.Outcome != skilldir.Unchanged {
			p.Results = append(p.Results, result)
		}
	}
	return nil
}
