package mirror

import (
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A tree is a skill among all that its paths lead to, as they lay where it was written. Its paths start at its top.
type tree struct {
	// Dir is the skill's folder, and PluginRoot its plugin's.
	Dir        string       `json:"dir"`
	PluginRoot string       `json:"pluginRoot"`
	HasOutside bool         `json:"hasOutside"`
	Files      []skill.File `json:"files"`
}

// A member is one of the skills of a tree.
type member struct {
	*client.Skill
	content skill.Content
	layout  skill.Layout
}

func newMember(s *client.Skill) (*member, error) {
	content, err := contentOf(s)
	layout, _ := content.Layout()
	return &member{s, content, layout}, err
}

// A seat is a folder that a member has. It has several if paths call it by several names.
type seat struct {
	*member
	dir string
}

func (s seat) pluginRoot() string { return path.Join(s.dir, s.layout.PluginRoot) }

// tree is one that has no files yet, seen from this seat.
func (s seat) tree() tree {
	moved := slices.ContainsFunc(s.content.Files, func(f skill.File) bool { return s.layout.Place(f.Path) != f.Path })
	return tree{Dir: s.dir, PluginRoot: s.pluginRoot(), HasOutside: moved}
}

// headroom stands for the folders above a skill that its import did not record.
var headroom = strings.Repeat("_/", 3*skill.MaxLevels)

// arrange gives each member its folders. The first member is the skill that was asked for, and keeps the first seat.
func arrange(members []*member) []seat {
	const mostSeats = 2 * skill.MaxRequirements
	seats := []seat{{members[0], headroom + members[0].layout.Home}}
	add := func(m *member, dir string) {
		fits := strings.Count(dir, "/") > skill.MaxLevels && strings.HasPrefix(dir, "_/") // so that its own paths have room above
		if fits && len(seats) < mostSeats && !slices.ContainsFunc(seats, func(s seat) bool { return strings.EqualFold(s.dir, dir) }) {
			seats = append(seats, seat{m, dir})
		}
	}
	for next, waiting := 0, members[1:]; next < len(seats) || len(waiting) > 0; {
		if next < len(seats) {
			for place, m := range seats[next].neighbours(members) {
				add(m, path.Join(seats[next].dir, place))
			}
			next++
			continue
		}
		if m := waiting[0]; !slices.ContainsFunc(seats, func(s seat) bool { return s.member == m }) { // required, but by no path
			add(m, path.Join(seats[0].dir, "..", skill.FolderName(m.Name)))
		}
		waiting = waiting[1:]
	}
	return lowered(seats)
}

// neighbours yields the members that m's paths lead into, with the folder that each has as seen from m's.
func (m *member) neighbours(members []*member) iter.Seq2[string, *member] {
	named := map[string]*member{}
	for _, other := range members {
		named[other.Slug], named[skill.FolderName(other.Name)] = other, other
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
			if levels > 0 && recorded == "" && other != nil && skill.IsSafePath(folder) && !yield(strings.Repeat("../", levels)+folder, other) {
				return
			}
		}
	}
}

// lowered takes away the headroom that nothing uses.
func lowered(seats []seat) []seat {
	spare := len(headroom)
	for _, s := range seats {
		top := path.Join(s.dir, skill.Relative(s.layout.Home, "."))
		for _, dir := range []string{top + "/", s.pluginRoot() + "/"} {
			for !strings.HasPrefix(dir, headroom[:spare]) {
				spare -= len("_/")
			}
		}
	}
	for i := range seats {
		seats[i].dir = seats[i].dir[spare:]
	}
	return seats
}

// A placement is a file of a tree, and where its bytes come from.
type placement struct {
	skill.File
	from *member
	// stored is its path in that skill. It is empty for a file that is made here, which has data.
	stored string
	data   []byte
}

func made(path string, data []byte) placement {
	return placement{File: skill.File{Path: path, Digest: skill.Digest(data), Size: len(data)}, data: data}
}

// plan returns the files of the seats, for a tree at top. Where two want one path, a skill's own wins, and then the earlier seat's.
func plan(seats []seat, top string, audience skill.Audience) (all []placement) {
	taken := takenPaths{}
	add := func(p placement) {
		if skill.IsSafePath(p.Path) && taken.take(p.Path) {
			all = append(all, p)
		}
	}
	for _, outside := range []bool{false, true} {
		for _, s := range seats {
			if !outside {
				delivery := s.Delivery(audience)
				delivery.Folder = s.tree().folder(top)
				add(made(path.Join(s.dir, skill.DocumentName), skillmd.Native(s.content, delivery)))
			}
			for _, f := range s.content.Files {
				p := placement{File: f, from: s.member, stored: f.Path}
				if p.Path = path.Join(s.dir, s.layout.Place(f.Path)); f.IsOutside() == outside {
					add(p)
				}
			}
		}
	}
	return all
}

func (t tree) folder(top string) *skill.Folder {
	top = filepath.ToSlash(top)
	return &skill.Folder{Dir: path.Join(top, t.Dir), PluginRoot: path.Join(top, t.PluginRoot), HasOutside: t.HasOutside}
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
