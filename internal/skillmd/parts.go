package skillmd

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// PluginParts says where a plugin has all that is no skill. Its paths start in the plugin's folder.
type PluginParts struct {
	// Parts has no files yet.
	skill.Parts
	// Root is the plugin's folder in the tree.
	Root string
	// Files are the parts themselves. What they use is found by reading them.
	Files []string
	// Others has the files and folders that are no parts, such as those of skills, by their real paths in the tree.
	Others map[string]bool
}

// PartsOfPlugin returns a plugin's parts as a Folder, so that they are imported as a skill is.
func (t *Tree) PartsOfPlugin(parts PluginParts) *Folder {
	return &Folder{tree: t, document: parts.Root, name: skill.PartsName, ofPlugin: parts.Root, parts: &parts}
}

// IsParts reports whether the folder stands for a plugin's parts.
func (f *Folder) IsParts() bool { return f.parts != nil }

// readParts returns their content, which is what the manifest and the subagents say.
func (f *Folder) readParts() *Document {
	parts := f.parts.Parts
	parts.Aliases = map[string]string{}
	for _, name := range f.parts.Files {
		parts.Files = append(parts.Files, skill.File{Path: name})
	}
	d := &Document{bodyLine: 1}
	for _, file := range parts.FilesOf(skill.Subagents) {
		found, _ := f.tree.Find(path.Join(f.parts.Root, file.Path)) // Bundle reports what cannot be read
		data, _ := f.tree.read(found.Real, MaxFileBytes)
		if agent, err := ParseSubagent(data); err != nil {
			finding := f.locate(err)
			d.Warnings = append(d.Warnings, Finding{
				File: f.tree.show(found.Path), Line: finding.Line, Message: finding.Message,
			})
		} else if name := agent.Name(); name != "" && name != stem(path.Base(file.Path)) {
			parts.Aliases[file.Path] = name
		}
	}
	parts.Files = nil
	d.Content = parts.Content()
	d.text = d.Frontmatter.Indented() // so that a credential in the manifest is found
	return d
}

// A partsBundler gathers a plugin's parts, and the files that they use. Its paths start in the plugin's folder.
type partsBundler struct {
	*bundler
	// seen has every path that was looked at, and top the names in the plugin's folder.
	seen map[string]bool
	top  []string
}

// addParts bundles the parts and what they use. It parses no language, and takes too much rather than too little.
func (b *bundler) addParts() error {
	p := partsBundler{bundler: b, seen: map[string]bool{}}
	p.top, _ = b.tree.Names(Entry{Real: b.parts.Root}) // the search has reported one that cannot be read
	wanted := slices.Concat(b.parts.Files, p.topWhere(IsLicence))
	for _, kind := range skill.PartKinds {
		inline, _ := skill.NewJSON(b.parts.Manifest.Declared(kind)) // of decoded values
		if kind.Executable {
			wanted = append(wanted, p.usedBy("plugin.json", string(inline))...)
		}
	}
	for read := 0; ; read++ {
		for _, name := range wanted {
			if err := p.take(name); err != nil {
				return err
			}
		}
		if read == len(b.bundle.Files) {
			return nil
		}
		file := b.bundle.Files[read]
		wanted = nil
		if text, isText := scannable(b.bundle.Blobs[file.Digest]); isText {
			wanted = p.usedBy(file.Path, text)
		}
	}
}

// take bundles a file, or a folder without its tests. It passes over a path that leads to nothing.
func (p *partsBundler) take(name string) error {
	if p.seen[name] || name == "." {
		return nil
	}
	p.seen[name] = true
	found, err := p.tree.Find(path.Join(p.parts.Root, name))
	if finding, ok := errors.AsType[Finding](err); ok && finding.Code == "" {
		p.skipped = append(p.skipped, finding)
		return nil
	} else if errors.Is(err, fs.ErrNotExist) || err == nil && p.isOthers(found) {
		return nil
	} else if err != nil {
		return err
	}
	if !found.IsDir {
		return p.takeFile(found, name)
	}
	p.folders++
	if p.folders > 4*skill.MaxFiles { // which also ends a loop of links
		return p.tooLarge(name)
	}
	names, err := p.tree.Names(found)
	for _, inner := range names {
		if err == nil && !isForTests(inner) {
			err = p.take(path.Join(name, inner))
		}
	}
	return err
}

func (p *partsBundler) takeFile(found Entry, name string) error {
	info, reason := p.tree.stat(found.Real)
	if reason != "" {
		p.skipped = append(p.skipped, p.tree.skipped(found.Path, reason))
		return nil
	}
	err := p.addFile(found.Real, name, info)
	if skill.Is(err, skill.TooLarge) {
		return p.tooLarge(name)
	}
	return err
}

func (p *partsBundler) tooLarge(name string) error {
	return p.locate(skill.Errorf(skill.TooLarge,
		"with %s, the plugin's subagents, hooks and other parts pass their limit of %d files or 16 MiB",
		name, skill.MaxFiles))
}

// isOthers reports whether something belongs to a skill, a command or another plugin.
func (p *partsBundler) isOthers(found Entry) bool {
	for name := found.Real; name != "." && name != p.parts.Root; name = path.Dir(name) {
		if p.parts.Others[name] || p.tree.folderAt(name) != nil {
			return true
		}
	}
	return found.Real == path.Join(p.parts.Root, skill.DocumentName)
}

func isForTests(name string) bool {
	return fixtureName().MatchString(name) || testsName().MatchString(name)
}

func (p *partsBundler) topWhere(wanted func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(p.top), func(name string) bool { return !wanted(name) })
}

// projectFiles has, by a script's extension, the files that tell its tools how to run it.
var projectFiles = func() map[string][]string {
	node := []string{"package.json", "package-lock.json", "bun.lock", "tsconfig.json", "deno.json"}
	return map[string][]string{
		".js": node, ".mjs": node, ".cjs": node, ".ts": node,
		".py": {"pyproject.toml", "requirements.txt", "uv.lock", "__init__.py"}, ".rb": {"Gemfile", "Gemfile.lock"},
	}
}()

// usedBy returns what a file may need. A script may need anything in its folder at the top of the plugin.
func (p *partsBundler) usedBy(name, text string) (wanted []string) {
	isSettings := slices.Contains([]string{".json", ".toml"}, path.Ext(name)) && !strings.Contains(name, "lock")
	if isSettings {
		text = strings.NewReplacer(`\"`, `"`, `\\`, "/").Replace(text)
	}
	for _, place := range PathsInPlugin(name, text) {
		wanted = append(wanted, p.completions(place)...)
	}
	script := isScript(name, text)
	if script {
		top, _, _ := strings.Cut(name, "/")
		if top == "skills" || top == "commands" || strings.HasPrefix(top, ".") {
			top = path.Dir(name)
		}
		wanted = append(append(wanted, top), projectFiles[path.Ext(name)]...)
	}
	if script || isSettings {
		wanted = append(wanted, p.namedIn(text)...)
	}
	return wanted
}

// completions returns what a path may mean. It may have been cut short by a space or a variable.
func (p *partsBundler) completions(place string) (meant []string) {
	if place == "." {
		return p.topWhere(func(name string) bool {
			return !strings.HasPrefix(name, ".") && !isForTests(name) && name != "docs" && path.Ext(name) != ".md" &&
				name != "skills" && name != "commands"
		})
	}
	if _, err := p.tree.Find(path.Join(p.parts.Root, place)); !errors.Is(err, fs.ErrNotExist) {
		return []string{place}
	}
	dir, err := p.tree.Find(path.Join(p.parts.Root, path.Dir(place)))
	if err != nil || !dir.IsDir {
		return nil
	}
	names, _ := p.tree.Names(dir) // one that cannot be read holds nothing
	for _, name := range names {
		if strings.HasPrefix(name, path.Base(place)) {
			meant = append(meant, path.Join(path.Dir(place), name))
		}
	}
	return meant
}

var (
	commentLine = lazy.Regexp(`^\s*(?:#|//|/?\*\s)`)
	webAddress  = lazy.Regexp(`\w+://\S+`)
)

// namedIn returns what a script or a file of settings names at the top of the plugin, however it gets there.
// A word that could be prose counts only in quotes, or on a line that loads code.
func (p *partsBundler) namedIn(text string) (wanted []string) {
	for line := range strings.Lines(text) {
		if commentLine().MatchString(line) {
			continue
		}
		line = webAddress().ReplaceAllString(line, "")
		loads := mayLoad(line) || strings.Contains(line, " -m ")
		for _, at := range pathLike().FindAllStringIndex(line, -1) {
			word := strings.TrimRight(line[at[0]:at[1]], ".")
			isQuoted := at[0] > 0 && at[1] < len(line) && strings.ContainsAny(line[at[0]-1:at[0]], `"'/`) &&
				strings.ContainsAny(line[at[1]:at[1]+1], `"'/`)
			if loads {
				wanted = append(wanted, p.modulesIn(word)...)
			}
			if isQuoted || strings.ContainsAny(word, "./") {
				wanted = append(wanted, p.pathIn(word)...)
			}
		}
	}
	return wanted
}

// modulesIn returns the scripts and folders at the top that a word such as core.rules or ./util.js may load.
func (p *partsBundler) modulesIn(word string) []string {
	pieces := strings.FieldsFunc(word, func(r rune) bool { return r == '.' || r == '/' })
	return p.topWhere(func(name string) bool {
		isModule := path.Ext(name) == "" || slices.Contains(scriptExtensions, path.Ext(name))
		return isModule && !isForTests(name) && slices.Contains(pieces, stem(name))
	})
}

// pathIn returns what the rest of a word means, from the first of its pieces that is a name at the top.
func (p *partsBundler) pathIn(word string) []string {
	pieces := strings.Split(word, "/")
	at := slices.IndexFunc(pieces, func(piece string) bool { return slices.Contains(p.top, piece) })
	// Such a folder is far more often the user's than the plugin's.
	if at < 0 || isForTests(pieces[at]) || strings.HasPrefix(pieces[at], ".") {
		return nil
	}
	if place := path.Join(pieces[at:]...); fs.ValidPath(place) && place != "." {
		return p.completions(place)
	}
	return nil
}
