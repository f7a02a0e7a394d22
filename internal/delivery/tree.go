package delivery

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Tree lays a skill out among all that its paths lead to, as they lay where it was written. required are the skills
// that it requires, and top is where the tree will lie, with forward slashes.
// It returns the tree's files, and the skill's folder as seen from the top.
func Tree(d *Delivery, required []*Delivery, top string) ([]File, skill.Folder) {
	var members []*member
	for _, one := range append([]*Delivery{d}, required...) {
		layout, _ := one.Layout()
		members = append(members, &member{Delivery: one, layout: layout})
	}
	dirs := arrange(members)

	// Where two files want one path, a skill's own wins over one from outside it, and then the earlier folder's.
	var own, outside []File
	for _, s := range dirs {
		placed := *s.Delivery
		placed.Folder = new(s.folder().Under(top))
		procedure := placed.withSections(placed.filledInstructions()) // the frontmatter has its compatibility
		text := append(reading{Delivery: &placed, form: cached}.notices(), procedure)
		document, _ := skillmd.Native(s.Content, paragraphs(text...))
		own = append(own, NewFile(path.Join(s.dir, skill.DocumentName), document))
		for _, f := range s.bundled() {
			isOutside := f.IsOutside()
			f.Path = path.Join(s.dir, s.layout.Place(f.Path))
			if isOutside {
				outside = append(outside, f)
			} else {
				own = append(own, f)
			}
		}
	}
	taken := takenPaths{}
	files := slices.DeleteFunc(append(own, outside...), func(f File) bool {
		return !skill.IsSafePath(f.Path) || !taken.take(f.Path)
	})
	return files, dirs[0].folder()
}

// A member is one of the skills of a tree.
type member struct {
	*Delivery
	layout skill.Layout
}

// A skillDir is a folder that a member has. It has several if paths call it by several names.
type skillDir struct {
	*member
	dir string
}

func (s skillDir) folder() skill.Folder {
	moved := slices.ContainsFunc(s.Files, func(f skill.File) bool { return s.layout.Place(f.Path) != f.Path })
	return skill.Folder{Dir: s.dir, PluginRoot: path.Join(s.dir, s.layout.PluginRoot), HasOutside: moved}
}

// parentPadding stands for the folders above a skill that its import did not record.
var parentPadding = strings.Repeat("_/", 3*skill.MaxLevels)

// arrange gives each member its folders. The first member is the skill that was asked for, and has the first folder.
func arrange(members []*member) []skillDir {
	const maxDirs = 2 * skill.MaxRequirements
	dirs := []skillDir{{members[0], parentPadding + members[0].layout.Home}}
	add := func(m *member, dir string) {
		hasRoomAbove := strings.Count(dir, "/") > skill.MaxLevels && strings.HasPrefix(dir, "_/")
		taken := slices.ContainsFunc(dirs, func(s skillDir) bool { return strings.EqualFold(s.dir, dir) })
		if hasRoomAbove && !taken && len(dirs) < maxDirs {
			dirs = append(dirs, skillDir{m, dir})
		}
	}
	followed := 0
	followPaths := func() {
		for ; followed < len(dirs); followed++ {
			for place, m := range dirs[followed].neighbours(members) {
				add(m, path.Join(dirs[followed].dir, place))
			}
		}
	}
	followPaths()
	for _, m := range members[1:] {
		if !slices.ContainsFunc(dirs, func(s skillDir) bool { return s.member == m }) { // required, but by no path
			add(m, path.Join(dirs[0].dir, "..", skill.FolderName(m.Name)))
			followPaths()
		}
	}
	return withoutUnusedPadding(dirs)
}

// neighbours yields the members that m's paths lead into, with the folder that each has as seen from m's.
func (m *member) neighbours(members []*member) iter.Seq2[string, *member] {
	named := map[string]*member{}
	for _, other := range members {
		named[other.Slug()] = other
		named[skill.FolderName(other.Name)] = other
	}
	return func(yield func(string, *member) bool) {
		for _, place := range slices.Sorted(maps.Keys(m.layout.Skills)) {
			if other := named[skill.Slug(m.layout.Skills[place])]; other != nil && !yield(place, other) {
				return
			}
		}
		for mention := range skill.Paths(m.Instructions) {
			target := m.layout.Resolve(mention)
			levels, rest := skill.SplitUp(target)
			folder, _, _ := strings.Cut(rest, "/")
			if strings.EqualFold(path.Base(rest), skill.DocumentName) {
				folder = path.Dir(rest)
			}
			recorded, _ := m.layout.SkillAt(target)
			other := named[skill.Slug(path.Base(folder))]
			if levels == 0 || recorded != "" || other == nil || !skill.IsSafePath(folder) {
				continue
			}
			if !yield(strings.Repeat("../", levels)+folder, other) {
				return
			}
		}
	}
}

func withoutUnusedPadding(dirs []skillDir) []skillDir {
	unused := len(parentPadding)
	for _, s := range dirs {
		top := path.Join(s.dir, skill.Relative(s.layout.Home, "."))
		for _, dir := range []string{top + "/", s.folder().PluginRoot + "/"} {
			for !strings.HasPrefix(dir, parentPadding[:unused]) {
				unused -= len("_/")
			}
		}
	}
	for i := range dirs {
		dirs[i].dir = dirs[i].dir[unused:]
	}
	return dirs
}

// takenPaths holds true for files and false for folders, in lower case.
type takenPaths map[string]bool

// take reports whether a file can be written beside those taken so far.
func (taken takenPaths) take(name string) bool {
	name = strings.ToLower(name)
	if _, known := taken[name]; known {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if taken[dir] {
			return false
		}
		taken[dir] = false
	}
	taken[name] = true
	return true
}
