package skillmd

import (
	"io/fs"
	"path"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var licence = lazy.Regexp(`(?i)^(?:licen[cs]e|copying|notice)(?:[.-][\w.-]+)?$`)

// IsLicence reports whether a path in a plugin is that of its terms, which go with every copy.
func IsLicence(name string) bool { return licence().MatchString(name) }

// PathsInPlugin returns where the paths in a part's text lead, seen from the plugin's folder. name is the part's path.
// It has "." if the part works in that folder, so that it may need any file.
func PathsInPlugin(name, text string) (places []string) {
	for m := range skill.Paths(text) {
		place := path.Clean(m.Path)
		if m.Anchor == skill.SkillDir {
			continue
		} else if m.Anchor == skill.Upward {
			place = path.Join(path.Dir(name), m.Path)
		}
		before := strings.TrimRight(text[:m.Start], `"\`)
		worksThere := m.Anchor == skill.PluginRoot && (path.Ext(name) == ".json" || strings.HasSuffix(before, "cd "))
		if fs.ValidPath(place) && (place != "." || worksThere) {
			places = append(places, place)
		}
	}
	return places
}
