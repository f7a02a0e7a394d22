package skillmd

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// keep takes a file, or a folder whole, or says why not.
func (o *outside) keep(target string, folderToo bool) (reason string) {
	for dir := path.Dir(target); dir != "."; dir = path.Dir(dir) {
		if _, reason := o.tree.stat(dir); reason != "" {
			return reason
		}
	}
	taken := map[string]outsideFile{}
	room := o.room - o.bundle.TextBytes() - 4<<10 // and the layout's
	if reason := o.gather(target, folderToo, taken, &room, 0); reason != "" {
		return reason
	}
	for _, name := range slices.Sorted(maps.Keys(taken)) {
		o.files[name] = taken[name]
		o.unread = append(o.unread, name)
		o.room -= len(taken[name].data)
	}
	return ""
}

func (o *outside) gather(
	name string, folderToo bool, taken map[string]outsideFile, room *int, depth int,
) (reason string) {
	const tooLarge, deepest = "the skill would pass its limit of 512 files or 16 MiB", 20
	info, reason := o.tree.stat(name)
	_, kept := o.files[name]
	switch {
	case reason != "" && depth == 0:
		return reason
	case reason != "" || kept || o.isOwn(name) || depth > 0 && o.skillAround(name) != nil:
		return ""
	case !skill.IsSafePath(path.Join(skill.OutsideFolder, name)):
		return "its name cannot be written safely"
	case !info.IsDir():
		data, err := o.tree.read(name, max(0, *room))
		if _, isSpoiled := errors.AsType[spoiled](err); isSpoiled && o.refused == nil {
			o.refused = err
		}
		if err != nil && skill.AsError(err).Code == skill.TooLarge {
			return tooLarge
		} else if err != nil {
			return "it cannot be read"
		}
		*room -= len(data)
		if *room < 0 || len(o.bundle.Files)+len(o.files)+len(taken) >= skill.MaxFiles {
			return tooLarge
		}
		o.noteState(info)
		taken[name] = outsideFile{data, info.Mode()&0o111 != 0}
		return ""
	case !folderToo:
		return "it is a folder"
	}
	entries, err := fs.ReadDir(o.tree.files, name)
	*room -= 4 << 10 // so that a loop of links ends
	if err != nil || depth == deepest || *room < 0 {
		return tooLarge
	}
	for _, entry := range entries {
		if reason := o.gather(path.Join(name, entry.Name()), true, taken, room, depth+1); reason != "" {
			return reason
		}
	}
	return ""
}

// record puts what was gathered in the bundle, with a layout if the usual one would not do.
func (o *outside) record() {
	layout := skill.Layout{PluginRoot: skill.UsualPluginRoot, Skills: map[string]string{}}
	if o.usesPlugin {
		layout.PluginRoot = skill.Relative(o.dir(), o.pluginRoot)
		o.passThrough(o.pluginRoot)
		if len(o.files) > 0 {
			o.keep(path.Join(o.pluginRoot, skill.PluginManifest), false) // scripts read their plugin's version there
		}
	}
	for name := range o.files {
		o.passThrough(name)
	}
	for dir, name := range o.skills {
		layout.Skills[skill.Relative(o.dir(), dir)] = name
	}
	usual, _ := o.bundle.Layout()
	layout.Home = skill.Relative(o.top, o.dir())
	if layout.Home == "." {
		layout.Home = skill.FolderName(o.bundle.Name)
	}
	if len(o.files) == 0 && !o.unusual && layout.PluginRoot == usual.PluginRoot &&
		strings.HasSuffix("/"+usual.Home, "/"+layout.Home) {
		return
	}
	o.attach(layout)
}

func (o *outside) attach(layout skill.Layout) {
	with := *o.bundle
	with.Files = slices.Clone(with.Files)
	var places []string
	for _, name := range slices.Sorted(maps.Keys(o.files)) {
		with.Attach(path.Join(skill.OutsideFolder, skill.Relative(o.top, name)), o.files[name].data,
			o.files[name].executable)
		places = append(places, skill.Relative(path.Dir(o.document), name))
	}
	if slices.ContainsFunc(o.bundle.Files, skill.File.IsOutside) {
		o.note("nothing outside its folder was kept, because it has a folder named %s; rename that",
			skill.OutsideFolder)
	} else if !with.SetLayout(layout) {
		o.note(
			"nothing outside its folder was kept, because its metadata is not a map, or a folder's name cannot be written safely",
		)
	} else if err := with.Validate(); err != nil {
		o.note("nothing outside its folder was kept, because %s", skill.AsError(err).Message)
	} else {
		*o.bundle = with
		if len(places) > 0 {
			o.note("these files from outside its folder are kept with it, so all who can read the skill can read them: %s",
				skill.ListNames(places, len(places)))
		}
	}
}
