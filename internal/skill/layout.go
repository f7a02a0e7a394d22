package skill

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// OutsideFolder holds the files that a skill needs from outside its folder.
	// To a client that knows nothing of that, they are bundled files.
	OutsideFolder = "_outside"
	// LayoutKey is the key under metadata in which an import records a Layout.
	LayoutKey = "skillgraph_layout"
	// MaxLevels is how far above its folder a skill's paths may lead.
	MaxLevels = 8
	// MaxRequirements bounds the skills that come with one.
	MaxRequirements = 50
)

// Layout says where a skill lay among the things that its paths lead to.
type Layout struct {
	// Home is the skill's folder, seen from the highest folder that it needs.
	// OutsideFolder is a copy of parts of that one.
	Home string `json:"home"`
	// PluginRoot is ${CLAUDE_PLUGIN_ROOT}, seen from the skill's folder.
	PluginRoot string `json:"pluginRoot"`
	// Skills names other skills by their folders, seen from the skill's own. A plain ../NAME needs no entry.
	Skills map[string]string `json:"skills,omitempty"`
	// usual marks a layout that was not recorded. OutsideFolder is then a folder like any other.
	usual bool
}

// UsualPluginRoot is that of a skill in a plugin's folder "skills".
const UsualPluginRoot = "../.."

// Beside splits a place, seen from a skill's folder, into a folder beside that one and a path in it.
// It is not ok for any other place, nor for a SKILL.md, which an agent would load as a skill.
func Beside(place string) (folder, inside string, ok bool) {
	levels, rest := SplitUp(place)
	folder, inside, ok = strings.Cut(rest, "/")
	return folder, inside, ok && levels == 1 && IsSafePath(rest) && !strings.HasPrefix(folder, ".") &&
		!strings.EqualFold(path.Base(rest), DocumentName)
}

// Layout returns what an import recorded, or else the usual layout.
func (c *Content) Layout() (l Layout, recorded bool) {
	if strings.Contains(string(c.Frontmatter), LayoutKey) {
		metadata, _ := c.Frontmatter.Object()["metadata"].(map[string]any)
		text, _ := metadata[LayoutKey].(string)
		if json.Unmarshal([]byte(text), &l) == nil && l.isSafe() {
			return l, true
		}
	}
	return Layout{Home: "skills/" + FolderName(c.Name), PluginRoot: UsualPluginRoot, usual: true}, false
}

// isSafe reports whether every path of the layout can be written, and leads at most MaxLevels up.
func (l Layout) isSafe() bool {
	for _, folder := range append(slices.Collect(maps.Keys(l.Skills)), l.PluginRoot) {
		if levels, rest := SplitUp(folder); folder != path.Clean(folder) || levels > MaxLevels ||
			rest != "." && !IsSafePath(rest) {
			return false
		}
	}
	return IsSafePath(l.Home) && l.levels() <= MaxLevels && len(l.Skills) <= MaxRequirements
}

// SetLayout records a layout. It reports false if that cannot be done.
func (c *Content) SetLayout(l Layout) bool {
	frontmatter := map[string]any{}
	maps.Copy(frontmatter, c.Frontmatter.Object())
	metadata, isMap := frontmatter["metadata"].(map[string]any)
	if !l.isSafe() || !isMap && frontmatter["metadata"] != nil {
		return false
	}
	if metadata == nil {
		metadata = map[string]any{}
	}
	text, _ := json.Marshal(l) // of plain values
	metadata[LayoutKey] = string(text)
	frontmatter["metadata"] = metadata
	c.Frontmatter, _ = NewJSON(frontmatter)
	return true
}

// KeepFiles gives a content that was read from a SKILL.md alone the files of the one that it replaces,
// and their layout.
func (c *Content) KeepFiles(replaced *Content) {
	c.Files = replaced.Files
	if layout, recorded := replaced.Layout(); recorded {
		if _, own := c.Layout(); !own {
			c.SetLayout(layout)
		}
	}
}

func (l Layout) levels() int { return 1 + strings.Count(l.Home, "/") }

// SplitUp returns how many levels a clean path climbs, and where it goes from there.
func SplitUp(clean string) (levels int, rest string) {
	for rest = clean + "/"; strings.HasPrefix(rest, "../"); rest = rest[len("../"):] {
		levels++
	}
	return levels, path.Clean(rest)
}

// Relative returns the path that leads from one folder to another.
// Both are clean, and seen from one root that neither leaves.
func Relative(from, to string) string {
	for up := ""; ; from, up = path.Dir(from), up+"../" {
		if rest, inside := Within(from, to); inside {
			return path.Join(up+".", rest)
		}
	}
}

// Within returns a clean path as seen from a folder, if it lies in that folder or is it.
func Within(folder, name string) (rest string, inside bool) {
	switch folder {
	case name:
		return ".", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, folder+"/")
}

// Shortest returns a path from the skill's folder without detours: ../../skills/own/a.md is a.md.
func (l Layout) Shortest(name string) string {
	if fromBase := path.Join(l.Home, name); fs.ValidPath(fromBase) {
		return Relative(l.Home, fromBase)
	}
	return path.Clean(name)
}

// Place returns where a bundled file belongs, seen from the skill's folder.
func (l Layout) Place(stored string) string {
	if fromBase, outside := strings.CutPrefix(stored, OutsideFolder+"/"); outside && !l.usual {
		return Relative(l.Home, fromBase)
	}
	return stored
}

// Stored is the inverse of Place.
func (l Layout) Stored(name string) string {
	name = l.Shortest(name)
	if fromBase := path.Join(l.Home, name); !fs.ValidPath(name) && fs.ValidPath(fromBase) {
		return path.Join(OutsideFolder, fromBase)
	}
	return name
}

// SkillAt returns the skill of Skills that a path leads into, and the rest of the path.
func (l Layout) SkillAt(name string) (skill, rest string) {
	name = l.Shortest(name)
	for folder := name; folder != "." && path.Base(folder) != ".."; folder = path.Dir(folder) {
		if skill, ok := l.Skills[folder]; ok {
			rest, _ = Within(folder, name)
			return skill, rest
		}
	}
	return "", ""
}
