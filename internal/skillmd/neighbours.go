package skillmd

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var scriptExtensions = []string{
	".py", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1", ".lua", ".r",
}

var runModule = lazy.Regexp(`\s-m +([\w.]+)`)

func isScript(name, text string) bool {
	return strings.HasPrefix(text, "#!") || slices.Contains(scriptExtensions, strings.ToLower(path.Ext(name)))
}

// readNeighbours keeps what a file names beside itself without climbing. It parses no language:
// a file counts if its name stands anywhere, and a module or a folder if its name stands on a line that loads code.
func (o *outside) readNeighbours(name, text string) {
	script := isScript(name, text)
	var dirs []string
	if !o.isOwn(name) {
		dirs = append(dirs, path.Dir(name))
	}
	above := o.foldersAbove(name, script && climbs(text))
	searchesAbove := strings.Contains(text, "sys.path") || strings.Contains(text, "from ..")
	if len(dirs)+len(above) == 0 {
		return
	}
	for line := range strings.Lines(text) {
		loads := script && (len(dirs) > 0 || searchesAbove) && mayLoad(line)
		if !loads && !containsAny(line, ".", "/") { // which every file's name needs
			continue
		}
		for word := range pathWords(line) {
			word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
			for _, dir := range dirs {
				o.takeFile(dir, word, !script)
				if loads {
					o.takeModule(dir, word)
				}
			}
			for _, dir := range above {
				if strings.Contains(word, "/") && o.tree.filesNamed(dir, word) != nil && !o.hasOwn(word) {
					o.takeFile(dir, word, false)
				}
				if loads && searchesAbove {
					o.takeModule(dir, word)
				}
			}
		}
	}
}

// hasOwn reports whether a word, or what follows its variable, names something in the skill's folder.
func (o *outside) hasOwn(word string) bool {
	_, afterVariable, _ := strings.Cut(word, "/")
	return o.exists(o.dir(), word) || o.exists(o.dir(), afterVariable)
}

// readFromPlugin keeps what a command names after it has gone to the plugin's folder.
func (o *outside) readFromPlugin(command string) {
	before := len(o.files)
	for word := range pathWords(command) {
		o.takeFile(o.pluginRoot, strings.TrimPrefix(strings.TrimRight(word, "."), "./"), false)
	}
	for _, module := range runModule().FindAllStringSubmatch(command, -1) {
		o.takeModule(o.pluginRoot, module[1])
	}
	o.usesPlugin = o.usesPlugin || len(o.files) > before
}

// takePackageFile takes the package.json that tells Node how to read a script.
func (o *outside) takePackageFile(script string) {
	for dir := path.Dir(script); path.Ext(script) == ".js"; dir = path.Dir(dir) {
		if o.exists(dir, "package.json") {
			o.keep(path.Join(dir, "package.json"), false)
			return
		} else if dir == "." {
			return
		}
	}
}

// foldersAbove returns the few folders outside the skill from which a script that climbs may load code.
func (o *outside) foldersAbove(script string, climbing bool) (dirs []string) {
	const levels = 3
	for dir, n := path.Dir(script), 0; climbing && dir != "." && n < levels; n++ {
		dir = path.Dir(dir)
		if !o.isOwn(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// namesIn returns the names in a folder, in order. Many skills ask for those of the same few folders.
func (t *Tree) namesIn(dir string) []string {
	names, listed := t.listings[dir]
	if !listed {
		entries, _ := fs.ReadDir(t.files, dir) // one that cannot be read holds nothing
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if t.listings == nil {
			t.listings = map[string][]string{}
		}
		t.listings[dir] = names
	}
	return names
}

// filesNamed returns the files in a folder that a word names, also behind a variable, as in $DIR/common.sh.
func (t *Tree) filesNamed(dir, word string) (names []string) {
	_, afterVariable, _ := strings.Cut(word, "/")
	for _, name := range []string{word, afterVariable} {
		if !strings.ContainsAny(name, "./") || !fs.ValidPath(name) {
			continue
		}
		first, _, _ := strings.Cut(name, "/")
		if _, listed := slices.BinarySearch(t.namesIn(dir), first); !listed {
			continue
		}
		if info, err := fs.Stat(t.files, path.Join(dir, name)); err == nil && !info.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// takeFile takes the file that a word names.
func (o *outside) takeFile(dir, word string, weak bool) {
	for _, name := range o.tree.filesNamed(dir, word) {
		o.follow(need{written: path.Join(dir, name), from: dir, path: name, weak: weak})
	}
}

// takeModule takes the file or the folder that a word starts with, as lib in lib.finding.
func (o *outside) takeModule(dir, word string) {
	module, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimLeft(word, "."), "/", "."), ".")
	for _, name := range o.tree.namesIn(dir) {
		if extension := path.Ext(name); name == module ||
			stem(name) == module && slices.Contains(scriptExtensions, extension) {
			o.follow(need{written: path.Join(dir, name), from: dir, path: name})
		}
	}
}
