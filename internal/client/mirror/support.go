package mirror

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// bySupport marks a folder that holds no skill, but files that synced skills look for beside themselves.
// Sync rewrites the paths in a SKILL.md, and cannot rewrite those in a script.
const bySupport = "sync (for other skills)"

// A support folder is made of copies of files in the synced ones.
type support struct {
	files []skill.File
	// sources has the path of each file's original, by its path here.
	sources map[string]string
	// disputed names a file that two skills want with different bytes.
	disputed string
}

type supports map[string]*support

// syncSupport writes the folders that the synced skills need, and removes those that none does any longer.
func (p *pass) syncSupport() error {
	synced := records(p.Dir, bySync, anyFolder)
	needed := supportsFor(synced)
	p.Clashes = needed.clashes(p.Dir, synced)
	if err := p.remove(bySupport, func(folder string) bool { return needed[folder] == nil }); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if synced[name] != nil {
			continue
		}
		f := needed[name].folder(p.Dir, name)
		result, err := f.manage(p.Dir, record{By: bySupport, Name: name, Digest: f.Identify().Fingerprint()})
		if err != nil {
			return fmt.Errorf("sync %q: %w", name, err)
		}
		if result.Outcome != Unchanged {
			p.Results = append(p.Results, result)
		}
	}
	return nil
}

// checkSupport compares the support folders with what the synced skills need. It names only those that differ.
func (p *pass) checkSupport() error {
	synced := records(p.Dir, bySync, anyFolder)
	needed := supportsFor(synced)
	p.Clashes = needed.clashes(p.Dir, synced)
	for _, name := range slices.Sorted(maps.Keys(records(p.Dir, bySupport, func(folder string) bool { return needed[folder] == nil }))) {
		p.Results = append(p.Results, Result{filepath.Join(p.Dir, name), Extra, "no synced skill needs it"})
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if synced[name] != nil {
			continue
		}
		result, err := compare(filepath.Join(p.Dir, name), needed[name].files, true)
		if err != nil {
			return err
		} else if result.Outcome != Unchanged {
			p.Results = append(p.Results, result)
		}
	}
	return nil
}

func supportsFor(synced map[string]*record) supports {
	needed := supports{}
	for _, folder := range slices.Sorted(maps.Keys(synced)) {
		needed.addFor(folder, synced)
	}
	return needed
}

// clashes names the folders in which a script may find the wrong file.
func (all supports) clashes(dir string, synced map[string]*record) (found []string) {
	const advice = "; `skillgraph get` keeps them apart"
	for _, name := range slices.Sorted(maps.Keys(all)) {
		folder, s := filepath.Join(dir, name), all[name]
		if holder := synced[name]; holder != nil {
			if at := slices.IndexFunc(s.files, func(f skill.File) bool { return !slices.Contains(holder.Files, f) }); at >= 0 {
				found = append(found, folder+": another skill's scripts look here for their own "+s.files[at].Path+", and find this skill instead"+advice)
			}
		} else if s.disputed != "" {
			found = append(found, folder+": the skills bring different copies of "+s.disputed+", so a script may find the wrong one"+advice)
		}
	}
	return found
}

// addFor adds what one skill needs: what lay beside it, and other skills under the folders that they had.
func (all supports) addFor(folder string, synced map[string]*record) {
	layout := synced[folder].Layout
	if layout == nil {
		return
	}
	for _, f := range synced[folder].Files {
		all.add(layout.Place(f.Path), f, folder)
	}
	for _, place := range slices.Sorted(maps.Keys(layout.Skills)) {
		other := skill.FolderName(layout.Skills[place])
		if synced[other] == nil || place == "../"+other {
			continue
		}
		for _, f := range synced[other].Files {
			all.add(path.Join(place, f.Path), f, other)
		}
	}
}

// add takes a file of a synced folder, if its place is in a folder beside the skill's.
func (all supports) add(place string, f skill.File, from string) {
	name, inside, ok := skill.Beside(place)
	if !ok {
		return
	}
	if all[name] == nil {
		all[name] = &support{sources: map[string]string{}}
	}
	s := all[name]
	if at := slices.IndexFunc(s.files, func(have skill.File) bool { return overlap(have.Path, inside) }); at < 0 {
		s.sources[inside], f.Path = path.Join(from, f.Path), inside
		s.files = append(s.files, f)
	} else if s.files[at].Digest != f.Digest {
		s.disputed = inside
	}
}

// folder lacks any file whose original was edited.
func (s *support) folder(dir, name string) *folder {
	f := &folder{name: name}
	for _, file := range s.files {
		if data, found := original(filepath.Join(dir, s.sources[file.Path]), file.Digest); found {
			f.Attach(file.Path, data, file.Executable)
		}
	}
	return f
}
