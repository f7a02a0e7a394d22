package skillmd

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var (
	scriptExtensions = []string{
		".py", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1", ".lua", ".r",
	}
	// loadingLine finds a line on which a script may load other code.
	loadingLine = lazy.Regexp(
		`^\s*(?:import|from|use|\.)\s|\b(?:require(?:_relative|_once)?|source|include|import)\s*[("' ]|\bfrom ["']|sys\.path|import_module|__import__`,
	)
	// climbing finds a script that may work out a folder above its own.
	climbing = lazy.Regexp(`sys\.path|from \.\.|/\.\.|\.parents?\b|dirname\(os|pardir`)
	// joint finds what stands between two parts of a path that code joins, as in join(dir, "data", "a.json").
	joint     = lazy.Regexp(`["']\s*[,/]\s*["']`)
	runModule = lazy.Regexp(`\s-m +([\w.]+)`)
	pathLike  = lazy.Regexp(`[\pL\pN_.-]+(?:/[\pL\pN_.-]+)*`)
)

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
	above := o.foldersAbove(name, script && climbing().MatchString(text))
	searchesAbove := strings.Contains(text, "sys.path") || strings.Contains(text, "from ..")
	if len(dirs)+len(above) == 0 {
		return
	}
	listings := map[string][]string{}
	for line := range strings.Lines(text) {
		loads := script && loadingLine().MatchString(line)
		for _, word := range pathLike().FindAllString(line, -1) {
			word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
			for _, dir := range dirs {
				o.takeFile(dir, word, !script, listings)
				if loads {
					o.takeModule(dir, word, listings)
				}
			}
			for _, dir := range above {
				if strings.Contains(word, "/") && !o.hasOwn(word) {
					o.takeFile(dir, word, false, listings)
				}
				if loads && searchesAbove {
					o.takeModule(dir, word, listings)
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
	listings := map[string][]string{}
	before := len(o.files)
	for _, word := range pathLike().FindAllString(command, -1) {
		o.takeFile(o.pluginRoot, strings.TrimPrefix(strings.TrimRight(word, "."), "./"), false, listings)
	}
	for _, module := range runModule().FindAllStringSubmatch(command, -1) {
		o.takeModule(o.pluginRoot, module[1], listings)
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
func (o *outside) foldersAbove(script string, climbs bool) (dirs []string) {
	const levels = 3
	for dir, n := path.Dir(script), 0; climbs && dir != "." && n < levels; n++ {
		dir = path.Dir(dir)
		if !o.isOwn(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (o *outside) namesIn(dir string, listings map[string][]string) []string {
	if _, listed := listings[dir]; !listed {
		entries, _ := fs.ReadDir(o.tree.files, dir) // one that cannot be read holds nothing
		listings[dir] = []string{}
		for _, entry := range entries {
			listings[dir] = append(listings[dir], entry.Name())
		}
	}
	return listings[dir]
}

// takeFile takes the file that a word names, also behind a variable, as in $DIR/common.sh.
func (o *outside) takeFile(dir, word string, weak bool, listings map[string][]string) {
	_, afterVariable, _ := strings.Cut(word, "/")
	for _, name := range []string{word, afterVariable} {
		first, _, _ := strings.Cut(name, "/")
		if !strings.ContainsAny(name, "./") || !slices.Contains(o.namesIn(dir, listings), first) ||
			!fs.ValidPath(name) {
			continue
		}
		if info, err := fs.Stat(o.tree.files, path.Join(dir, name)); err == nil && !info.IsDir() {
			o.follow(need{written: path.Join(dir, name), from: dir, path: name, weak: weak})
		}
	}
}

// takeModule takes the file or the folder that a word starts with, as lib in lib.finding.
func (o *outside) takeModule(dir, word string, listings map[string][]string) {
	module, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimLeft(word, "."), "/", "."), ".")
	for _, name := range o.namesIn(dir, listings) {
		if extension := path.Ext(name); name == module ||
			stem(name) == module && slices.Contains(scriptExtensions, extension) {
			o.follow(need{written: path.Join(dir, name), from: dir, path: name})
		}
	}
}
