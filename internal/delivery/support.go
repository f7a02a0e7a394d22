package delivery

import (
	"maps"
	"path"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Installed is one skill of a folder of skills.
type Installed struct {
	Files []skill.File
	// Layout is nil unless an import recorded one.
	Layout *skill.Layout
}

// A Support is a folder that holds no skill, but files that skills look for beside their own.
// The paths in a SKILL.md are rewritten for a folder of skills, and those in a script cannot be.
type Support struct {
	Files []Copy
	// Disputed names a file that two skills want with different bytes.
	Disputed string
}

// A Copy is a file of a Support. Of is the path of its original in the folder of skills.
type Copy struct {
	skill.File
	Of string
}

// Supports holds the support folders of a folder of skills, by name. A skill may have one of those names already.
type Supports map[string]*Support

// SupportsFor returns what some skills need. They are given by their folders' names.
func SupportsFor(skills map[string]Installed) Supports {
	needed := Supports{}
	for _, folder := range slices.Sorted(maps.Keys(skills)) {
		needed.addFor(folder, skills)
	}
	return needed
}

// addFor adds what one skill needs: what lay beside it, and other skills under the folders that they had.
func (all Supports) addFor(folder string, skills map[string]Installed) {
	layout := skills[folder].Layout
	if layout == nil {
		return
	}
	for _, f := range skills[folder].Files {
		all.add(layout.Place(f.Path), f, folder)
	}
	for _, place := range slices.Sorted(maps.Keys(layout.Skills)) {
		other := skill.FolderName(layout.Skills[place])
		if place == "../"+other {
			continue
		}
		for _, f := range skills[other].Files {
			all.add(path.Join(place, f.Path), f, other)
		}
	}
}

// add takes a file of a skill's folder, if its place is in a folder beside that one.
func (all Supports) add(place string, f skill.File, from string) {
	name, inside, ok := skill.Beside(place)
	if !ok || isManifest(inside) { // with which Claude Code would load the folder as a plugin
		return
	}
	if all[name] == nil {
		all[name] = &Support{}
	}
	s := all[name]
	at := slices.IndexFunc(s.Files, func(have Copy) bool { return Overlap(have.Path, inside) })
	if at < 0 {
		original := path.Join(from, f.Path)
		f.Path = inside
		s.Files = append(s.Files, Copy{File: f, Of: original})
	} else if s.Files[at].Digest != f.Digest {
		s.Disputed = inside
	}
}

// Clashes describes the folders in which a script may find the wrong file. Each line starts with a folder's name.
func (all Supports) Clashes(skills map[string]Installed) (found []string) {
	const advice = "; `skillgraph get` keeps them apart"
	for _, name := range slices.Sorted(maps.Keys(all)) {
		s := all[name]
		holder, taken := skills[name]
		lacking := slices.IndexFunc(s.Files, func(c Copy) bool { return !slices.Contains(holder.Files, c.File) })
		switch {
		case taken && lacking >= 0:
			found = append(found, name+": another skill's scripts look here for their own "+s.Files[lacking].Path+
				", and find this skill instead"+advice)
		case !taken && s.Disputed != "":
			found = append(found, name+": the skills bring different copies of "+s.Disputed+
				", so a script may find the wrong one"+advice)
		}
	}
	return found
}

// RecordedLayout returns the layout that an import recorded for the skill; nil if there is none.
func (d *Delivery) RecordedLayout() *skill.Layout {
	if layout, recorded := d.Layout(); recorded {
		return &layout
	}
	return nil
}
