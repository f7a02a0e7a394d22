package skill

import (
	"io/fs"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// An Anchor is what a path in a skill's text starts from.
type Anchor int

// The anchors of a path.
const (
	// Upward is a path that starts with "../".
	Upward Anchor = iota
	// SkillDir is ${CLAUDE_SKILL_DIR} or {baseDir}.
	SkillDir
	// PluginRoot is ${CLAUDE_PLUGIN_ROOT}.
	PluginRoot
)

// PathMention is a path in a text that starts with a placeholder or climbs.
type PathMention struct {
	// The text holds its anchor from Start to Middle, and the rest to End.
	Start, Middle, End int
	Anchor             Anchor
	// Path is as written, after any placeholder and its slash.
	Path string
}

var pathPattern = lazy.Regexp(
	`(\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)(?::?-[^{}\n]*)?\}|\$CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\b|\$?\{baseDir\}|\.*\.\./)("?/)?([\pL\pN_./@%+~-]*)`,
)

// Paths yields the paths in a text that may lead out of the folder of the file that holds it.
func Paths(text string) iter.Seq[PathMention] {
	return func(yield func(PathMention) bool) {
		offset := 0
		for line := range strings.Lines(text) {
			if strings.Contains(line, "../") || strings.Contains(line, "$CLAUDE_") ||
				strings.Contains(line, "{CLAUDE_") || strings.Contains(line, "{baseDir}") {
				for _, at := range pathPattern().FindAllStringSubmatchIndex(line, -1) {
					if m, ok := mentionAt(line, at); ok &&
						!yield(PathMention{offset + m.Start, offset + m.Middle, offset + m.End, m.Anchor, m.Path}) {
						return
					}
				}
			}
			offset += len(line)
		}
	}
}

func mentionAt(line string, at []int) (m PathMention, ok bool) {
	m = PathMention{Start: at[0], Middle: at[3], End: at[1], Anchor: SkillDir}
	from := at[6]
	switch lead := line[m.Start:m.Middle]; {
	case lead == "../":
		m.Anchor, m.Middle, from = Upward, m.Start, m.Start
	case lead[0] == '.', lead == "${baseDir}": // an ellipsis, and a script's own variable
		return m, false
	case strings.HasPrefix(strings.TrimLeft(lead, "${"), "CLAUDE_PLUGIN_ROOT"):
		m.Anchor = PluginRoot
	}
	if m.Anchor != Upward && at[4] < 0 { // no slash follows
		m.End = m.Middle
		return m, true
	}
	m.Path = line[from:m.End]
	if path.Base(m.Path) != ".." {
		m.Path = strings.TrimRight(m.Path, ".") // that of the sentence
		m.End = from + len(m.Path)
	}
	return m, true
}

// Resolve returns where a path of the skill's SKILL.md leads, seen from the skill's folder.
func (l Layout) Resolve(m PathMention) string {
	if m.Anchor == PluginRoot {
		return l.Shortest(path.Join(l.PluginRoot, m.Path))
	}
	return l.Shortest(m.Path)
}

// Folder is where a skill lies on the reader's disk.
type Folder struct {
	Dir, PluginRoot string
	// HasOutside says that its files from outside lie where they belong, and not in OutsideFolder.
	HasOutside bool
}

// Under returns the folder, whose paths start at top, with paths that start where top's does.
func (f Folder) Under(top string) Folder {
	return Folder{Dir: path.Join(top, f.Dir), PluginRoot: path.Join(top, f.PluginRoot), HasOutside: f.HasOutside}
}

// Fill puts the folder in place of a text's placeholders.
func (f Folder) Fill(text string) string {
	return replacePaths(text, func(m PathMention) (string, int) {
		return [...]string{Upward: "", SkillDir: f.Dir, PluginRoot: f.PluginRoot}[m.Anchor], m.Middle
	})
}

// HasPlaceholders reports whether Fill would change a text.
func HasPlaceholders(text string) bool {
	for m := range Paths(text) {
		if m.Anchor != Upward {
			return true
		}
	}
	return false
}

// replacePaths replaces the start of each path, up to the place that replace gives.
func replacePaths(text string, replace func(PathMention) (with string, upTo int)) string {
	var out strings.Builder
	done := 0
	for m := range Paths(text) {
		with, upTo := replace(m)
		out.WriteString(text[done:m.Start])
		out.WriteString(with)
		done = upTo
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Flatten rewrites the paths in a skill's instructions for a folder of skills, which has nothing above it.
// What lay outside is in OutsideFolder, and other skills lie under their own names. dir stands for the skill's folder.
func (c *Content) Flatten(instructions, dir string) string {
	layout, recorded := c.Layout()
	return replacePaths(instructions, func(m PathMention) (string, int) {
		target := layout.Resolve(m)
		moved, isMoved := c.movedTo(layout, target)
		isMoved = isMoved && recorded
		switch {
		case m.Anchor == Upward && !isMoved:
			return "", m.Start
		case m.Anchor == SkillDir && !isMoved:
			return dir, m.Middle
		case !isMoved:
			moved = target
		}
		if strings.HasSuffix(m.Path, "/") {
			moved += "/"
		}
		if m.Anchor == Upward {
			return moved, m.End
		}
		// As in "${CLAUDE_PLUGIN_ROOT}"/run.sh.
		quote := strings.Repeat(`"`, strings.Count(instructions[m.Middle:m.End], `"`))
		return strings.TrimSuffix(dir+quote+"/"+moved, "/."), m.End
	})
}

// movedTo returns where a folder of skills has something that lay outside the skill.
func (c *Content) movedTo(layout Layout, target string) (string, bool) {
	if other, rest := layout.SkillAt(target); other != "" {
		return path.Join("..", FolderName(other), rest), true
	}
	stored := layout.Stored(target)
	unescaped, _ := url.PathUnescape(stored)
	return stored, !fs.ValidPath(target) && slices.ContainsFunc(c.Files, func(f File) bool {
		rest, starts := strings.CutPrefix(f.Path, stored)
		// A name may go on past a space.
		return starts && (rest == "" || strings.ContainsAny(rest[:1], "/ ([&',")) || f.Path == unescaped
	})
}
