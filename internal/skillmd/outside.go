package skillmd

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// An outside gathers what a skill needs from the rest of its tree. Its paths are the tree's.
type outside struct {
	*bundler
	// pluginRoot is empty if it lies above the tree.
	pluginRoot string
	files      map[string]outsideFile
	// skills has the names of other skills, by their folders.
	skills map[string]string
	// top is the highest folder that a path passes through.
	top string
	// unusual says that the usual layout would not do.
	unusual, usesPlugin bool
	// unread has the kept files whose own paths are yet to be followed.
	unread []string
	// lost has the paths that cannot be kept, by the reason.
	lost map[string][]string
	// refused is about the first file that the skill needs, and that is spoiled.
	refused error
}

type outsideFile struct {
	data       []byte
	executable bool
}

// A need is a path that a file has.
type need struct {
	// written is how the file has it, and from is the folder that it starts in.
	written, from, path string
	// after is the rest of the line.
	after string
	// inBody is set if SKILL.md has it, and weak if a document outside the skill does, which may link to anything.
	inBody, weak bool
}

// addOutside keeps what the skill's paths lead to outside its folder, and names what it cannot.
// It refuses the skill only for a file that is spoiled.
func (b *bundler) addOutside() error {
	if _, recorded := b.bundle.Layout(); recorded { // an export, which has it all inside
		return nil
	}
	o := outside{
		bundler: b, top: b.dir(), files: map[string]outsideFile{}, skills: map[string]string{},
		lost: map[string][]string{},
	}
	o.pluginRoot = cmp.Or(b.ofPlugin, o.findPluginRoot())
	o.readPaths(b.document, b.bundle.Body)
	for _, f := range b.bundle.Files {
		o.read(path.Join(b.dir(), f.Path), b.bundle.Blobs[f.Digest])
	}
	for ; len(o.unread) > 0; o.unread = o.unread[1:] {
		o.read(o.unread[0], o.files[o.unread[0]].data)
	}
	o.record()
	for _, reason := range slices.Sorted(maps.Keys(o.lost)) {
		paths := skill.Distinct(o.lost[reason])
		o.note("not kept, because %s: %s", reason, skill.ListNames(paths, len(paths)))
	}
	return o.refused
}

func (o *outside) note(format string, args ...any) {
	o.skipped = append(o.skipped, Finding{File: o.Path(), Message: fmt.Sprintf(format, args...)})
}

// findPluginRoot returns the nearest folder with a plugin's manifest, or else the one that has the folder "skills".
func (o *outside) findPluginRoot() string {
	bySkills := ""
	for dir := o.dir(); ; dir = path.Dir(dir) {
		if _, err := fs.Stat(o.tree.files, path.Join(dir, skill.PluginManifest)); err == nil {
			return dir
		}
		if dir == "." {
			return bySkills
		}
		if path.Base(dir) == "skills" && bySkills == "" {
			bySkills = path.Dir(dir)
		}
	}
}

func (o *outside) isOwn(name string) bool {
	_, inside := skill.Within(o.dir(), name)
	return inside
}

func (o *outside) read(name string, data []byte) {
	text, isText := scannable(data)
	if !isText {
		return
	}
	if isScript(name, text) &&
		(strings.Contains(text, "join(") || strings.Contains(text, "Path(") || strings.Contains(text, "resolve(")) {
		text += "\n" + joinQuoted(text)
	}
	if !o.isOwn(name) {
		o.takePackageFile(name)
	}
	o.readPaths(name, text)
	o.readNeighbours(name, text)
}

func (o *outside) readPaths(name, text string) {
	for m := range skill.Paths(text) {
		if o.command != nil && name == o.document && m.Anchor != skill.PluginRoot {
			continue // a command has no folder of its own for a path to start in
		}
		n := need{
			written: text[m.Start:m.End], from: o.dir(), path: m.Path, inBody: name == o.document,
			weak: !o.isOwn(name) && !isScript(name, text),
		}
		n.after, _, _ = strings.Cut(text[m.End:min(len(text), m.End+200)], "\n")
		switch m.Anchor {
		case skill.PluginRoot:
			if wentThere := strings.HasSuffix(strings.TrimSuffix(text[:m.Start], `"`), "cd "); wentThere &&
				m.Path == "" && o.pluginRoot != "" {
				o.readFromPlugin(n.after)
			}
			o.followFromPlugin(n)
		case skill.Upward: // from the file, or as a command would, from the skill's folder
			if beside := path.Dir(name); o.exists(beside, n.path) || !o.isOwn(name) {
				n.from = beside
			}
			o.follow(n)
		case skill.SkillDir:
			o.follow(n)
		}
	}
}

func (o *outside) followFromPlugin(n need) {
	if o.pluginRoot == "" && n.path != "" && o.exists(o.dir(), n.path) { // a skill that is its plugin's only part
		o.pluginRoot = o.dir()
	}
	if o.pluginRoot != "" {
		n.from = o.pluginRoot
		if o.exists(n.from, o.whole(n)) {
			o.usesPlugin = true
		}
		o.follow(n)
	} else if rest, ok := strings.CutPrefix(n.path, "skills/"); ok {
		n.path = "../" + rest
		o.follow(n)
	} else {
		o.lose(n, leavesTree)
	}
}

const leavesTree = "it lies outside what was imported (name a folder further up)"

// lose notes a path of SKILL.md. Paths in other files, and those that look like a program's imports,
// are mostly examples.
func (o *outside) lose(n need, reason string) {
	example := strings.HasPrefix(n.written, "..") &&
		slices.Contains([]string{"", ".js", ".jsx", ".ts", ".tsx", ".css", "."}, path.Ext(n.path))
	if n.inBody && n.path != "" && !example {
		o.lost[reason] = append(o.lost[reason], n.written)
	}
}

func (o *outside) exists(from, name string) bool { return o.find(from, name) != "" }

// find returns what a path leads to, as a link or an import would mean it; empty if nothing.
func (o *outside) find(from, name string) string {
	unescaped, _ := url.PathUnescape(name)
	for _, spelling := range []string{name, unescaped, name + ".js", name + ".mjs", name + ".cjs", name + ".ts"} {
		if target := path.Join(from, spelling); spelling != "" && fs.ValidPath(target) {
			if _, err := fs.Lstat(o.tree.files, target); err == nil {
				return target
			}
		}
	}
	return ""
}

// whole returns a path with the rest of its name, where that has a space or a bracket.
func (o *outside) whole(n need) string {
	dir, start := path.Split(n.path)
	if start == "" || n.after == "" || !strings.ContainsAny(n.after[:1], " ([&',") || o.exists(n.from, n.path) {
		return n.path
	}
	for _, name := range o.tree.namesIn(path.Join(n.from, dir)) {
		if rest, ok := strings.CutPrefix(name, start); ok && strings.HasPrefix(n.after, rest) {
			return n.path + rest + pathTail().FindString(n.after[len(rest):])
		}
	}
	return n.path
}

var pathTail = lazy.Regexp(`^/[\pL\pN_./-]*[\pL\pN_]`)

func (o *outside) follow(n need) {
	n.path = o.whole(n)
	levels, _ := skill.SplitUp(path.Clean(n.path))
	via := path.Join(n.from, strings.Repeat("../", levels))
	target := o.find(n.from, n.path)
	_, isAbove := skill.Within(target, o.dir())
	switch clean := path.Join(n.from, n.path); {
	case !fs.ValidPath(clean):
		o.lose(n, leavesTree)
	case target == "" && !o.isOwn(clean):
		o.lose(n, "there is no such file")
	case target == "" || isAbove && target != o.dir():
	case o.isOwn(target):
		o.passThrough(via)
	case strings.Count(skill.Relative(o.dir(), via)+"/", "../") > skill.MaxLevels:
		o.lose(n, fmt.Sprintf("it lies more than %d folders up", skill.MaxLevels))
	default:
		o.take(n, via, target)
	}
}

// passThrough notes that a path goes by way of a folder, whose name and place must then be kept.
func (o *outside) passThrough(via string) {
	for _, inside := skill.Within(o.top, via); !inside; _, inside = skill.Within(o.top, via) {
		o.top = path.Dir(o.top)
	}
}

func (o *outside) take(n need, via, target string) {
	if other := o.skillAround(target); other != nil {
		if !n.weak && len(o.skills) < skill.MaxRequirements {
			name := other.readHeader().name
			o.skills[other.dir()] = name
			o.unusual = o.unusual || !n.inBody || n.from != o.dir() ||
				skill.Relative(o.dir(), other.dir()) != "../"+skill.FolderName(name)
			o.passThrough(via)
		}
		return
	}
	if o.isOwn(n.from) && o.tree.isExportedPart(o.pluginRoot, target) {
		return // it did not lie there before the export
	}
	if reason := o.keep(target, !n.weak); reason == "" {
		o.passThrough(via)
	} else if !n.weak {
		o.lost[reason] = append(o.lost[reason], n.written)
	}
}
