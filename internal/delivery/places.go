package delivery

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Claude Code names a plugin's skill after its folder, and a command after its file, whatever they call themselves.
// So that each keeps the name that people know, it goes back to where it lay.

// moves has, by a skill's usual folder, its place in the plugin: another folder, or a command's file.
type moves map[string]string

// movable returns the recorded places that are safe and free.
func (p *Plugin) movable() moves {
	m := moves{}
	for _, folder := range slices.Sorted(maps.Keys(p.places)) {
		place := p.places[folder]
		_, isTaken := p.skills[strings.ToLower(path.Base(place))]
		isFolder := path.Dir(place) == "skills" && !isTaken && !strings.EqualFold(path.Base(place), skill.DocumentName)
		if skill.IsSafePath(place) && (isFolder || isCommand(place)) && !m.takes(place) {
			m[folder] = place
		}
	}
	return m
}

func isCommand(place string) bool {
	return strings.HasPrefix(place, "commands/") && path.Ext(place) == ".md"
}

func (m moves) takes(place string) bool {
	for _, taken := range m {
		if Overlap(taken, place) {
			return true
		}
	}
	return false
}

// apply returns a file of a skill's usual folder as it is after the moves. A command leaves its other files there.
func (m moves) apply(f File) File {
	if len(m) == 0 {
		return f
	}
	folder, inside, _ := strings.Cut(strings.TrimPrefix(f.Path, "skills/"), "/")
	place := m[folder]
	if place != "" && !isCommand(place) {
		f.Path = path.Join(place, inside)
	}
	if inside != skill.DocumentName {
		return f
	}
	document := f.Data
	for _, from := range slices.Sorted(maps.Keys(m)) {
		if !isCommand(m[from]) {
			document = bytes.ReplaceAll(document, []byte("../"+from+"/"), []byte("../"+path.Base(m[from])+"/"))
		}
	}
	if isCommand(place) {
		f.Path = place
		const root = "${CLAUDE_PLUGIN_ROOT}"
		document = []byte(strings.NewReplacer(
			skillDirVariable+"/../..", root, skillDirVariable+"/..", root+"/skills",
			skillDirVariable, root+"/skills/"+folder,
		).Replace(string(document)))
	}
	return NewFile(f.Path, document)
}
