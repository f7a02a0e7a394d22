package skill

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// PartsName is the name under which a collection keeps all of its plugin that is no skill.
	// That content is stored, reviewed and recalled as a skill is, but it is never listed or offered.
	PartsName = ".plugin-parts"
	// PluginManifest is the file that makes a folder a Claude Code plugin.
	PluginManifest = ".claude-plugin/plugin.json"

	partsDescription = "The subagents, hooks, servers and other parts of this collection's plugin."
)

// IsParts reports whether the content is a plugin's parts, and no skill.
func (c *Content) IsParts() bool { return c.Name == PartsName }

// ErrParts is the answer to someone who asks for a plugin's parts as they would for a skill.
func ErrParts(collection string) error {
	return Errorf(Invalid, "%[1]s:%[2]s is no skill, but the other parts of a plugin, which only Claude Code can use; "+
		"`skillgraph plugin %[1]s` writes the whole plugin", collection, PartsName)
}

// Parts is what a content named PartsName holds. Its JSON is that content's frontmatter.
// Any writer can store anything there, so a reader relies on no shape.
type Parts struct {
	// Manifest is the plugin's, without its lists of skills and commands.
	Manifest Manifest `json:"manifest,omitempty"`
	// Aliases has the names that subagents give themselves, by the paths of their files, where those differ.
	Aliases map[string]string `json:"subagent_names,omitempty"`
	// Places has, by slug, the path of each skill or command that Claude Code would call otherwise in its usual folder.
	Places map[string]string `json:"places,omitempty"`
	// Files have their paths in the plugin.
	Files []File `json:"-"`
}

// Parts reads a content for which IsParts holds.
func (c *Content) Parts() Parts {
	p := Parts{Files: c.Files}
	decoder := json.NewDecoder(strings.NewReader(string(c.Frontmatter)))
	decoder.UseNumber()
	_ = decoder.Decode(&p) // what has another shape counts as absent
	return p
}

// Content is the inverse of Content.Parts.
func (p Parts) Content() Content {
	c := Content{Name: PartsName, Description: partsDescription, Files: p.Files}
	data, _ := json.Marshal(p)            // of decoded values
	_ = c.Frontmatter.UnmarshalJSON(data) // and so valid
	c.Normalize()
	return c
}

// A Manifest is a decoded plugin.json.
type Manifest map[string]any

// experimental is the key under which Claude Code takes its newer kinds of part.
const experimental = "experimental"

// Declared returns what the manifest says of one kind of part; nil if nothing.
func (m Manifest) Declared(kind *PartKind) (values []any) {
	newer, _ := m[experimental].(map[string]any)
	for _, value := range []any{m[kind.Key], newer[kind.Key]} {
		if list, ok := value.([]any); ok {
			values = append(append([]any{}, values...), list...)
		} else if value != nil {
			values = append(values, value)
		}
	}
	return values
}

// Declare replaces what the manifest says of one kind of part. With nil it then says nothing.
func (m Manifest) Declare(kind *PartKind, values []any) {
	newer, _ := m[experimental].(map[string]any)
	at := m
	if newer[kind.Key] != nil || kind == Themes || kind == Monitors {
		at = Manifest{}
		maps.Copy(at, newer)
		m[experimental] = map[string]any(at)
	}
	delete(m, kind.Key)
	delete(at, kind.Key)
	if values != nil {
		at[kind.Key] = values
	}
	if len(values) == 1 && kind.Extension == "" && kind.Place != "" {
		if _, isPath := values[0].(string); isPath || kind != Monitors { // the only form that each kind takes
			at[kind.Key] = values[0]
		}
	}
	if len(at) == 0 {
		delete(m, experimental)
	}
}

// Paths returns the files and folders from which a kind of part is loaded, as clean paths in the plugin.
func (m Manifest) Paths(kind *PartKind) (paths []string) {
	declared := m.Declared(kind)
	if kind.Place != "" && (declared == nil || kind.adds) {
		paths = append(paths, kind.Place)
	}
	for _, value := range declared {
		if text, ok := value.(string); ok && kind.Place != "" && !strings.Contains(text, "://") {
			paths = append(paths, path.Clean(text))
		}
	}
	return Distinct(paths)
}

// A PartKind is one kind of thing that Claude Code loads from a plugin.
type PartKind struct {
	// Name is what people call these. Key declares them in the manifest, and Place is where they lie if it does not.
	Name, Key, Place string
	// Extension, unless it is empty, is that of the only files in a folder that count.
	Extension string
	// Executable says that these run code without anyone being asked, or can.
	Executable bool
	// adds says that what the manifest declares is loaded beside Place, and not in its stead.
	adds bool
}

// The kinds of part that are treated apart from the others.
var (
	Subagents    = &PartKind{Name: "subagents", Key: "agents", Place: "agents", Extension: ".md"}
	OutputStyles = &PartKind{Name: "output styles", Key: "outputStyles", Place: "output-styles", Extension: ".md"}
	Themes       = &PartKind{Name: "themes", Key: "themes", Place: "themes", Extension: ".json"}
	Hooks        = &PartKind{Name: "hooks", Key: "hooks", Place: "hooks/hooks.json", Executable: true, adds: true}
	MCPServers   = &PartKind{Name: "MCP servers", Key: "mcpServers", Place: ".mcp.json", Executable: true, adds: true}
	LSPServers   = &PartKind{Name: "LSP servers", Key: "lspServers", Place: ".lsp.json", Executable: true, adds: true}
	Monitors     = &PartKind{Name: "monitors", Key: "monitors", Place: "monitors/monitors.json", Executable: true}
	Dependencies = &PartKind{Name: "plugins that it installs", Key: "dependencies", Executable: true}
)

// PartKinds has every kind.
var PartKinds = []*PartKind{
	Subagents, OutputStyles, Themes, Hooks, MCPServers, LSPServers, Monitors,
	{Name: "programs", Key: "binaries", Place: "bin", Executable: true, adds: true},
	{Name: "workflows", Key: "workflows", Place: "workflows", Extension: ".js", Executable: true},
	{Name: "settings", Key: "settings", Place: "settings.json", Executable: true, adds: true},
	{Name: "channels", Key: "channels", Executable: true},
	Dependencies,
}

// DescriptiveKeys are the keys of a manifest that only say what a plugin is.
var DescriptiveKeys = []string{
	"name", "displayName", "version", "description", "author", "homepage", "repository", "license", "keywords",
}

// IsExecutableKey reports whether a key in the frontmatter of a skill or a subagent starts something unasked.
// A merge key can stand for any other.
func IsExecutableKey(key string) bool {
	return key == "<<" ||
		slices.Contains([]string{"hooks", "mcpservers", "permissionmode"}, strings.ReplaceAll(Slug(key), "-", ""))
}

// FilesOf returns the files that Claude Code loads as parts of one kind.
func (p Parts) FilesOf(kind *PartKind) (files []File) {
	places := map[string]bool{}
	for _, place := range p.Manifest.Paths(kind) {
		places[foldPath(place)] = true
	}
	for _, f := range p.Files {
		name := foldPath(f.Path)
		if kind.Extension != "" && path.Ext(name) != kind.Extension {
			continue
		}
		for !places[name] && name != path.Dir(name) {
			name = path.Dir(name)
		}
		if places[name] {
			files = append(files, f)
		}
	}
	return files
}

// SubagentNames returns every name by which a skill may call on one of the subagents.
func (p Parts) SubagentNames() (names []string) {
	for _, f := range p.FilesOf(Subagents) {
		names = append(names, strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)), p.Aliases[f.Path])
	}
	return Distinct(names)
}

// A Part is all that a plugin has of one kind.
type Part struct {
	Kind       string   `json:"kind"`
	Names      []string `json:"names"`
	Executable bool     `json:"executable"`
}

func (p Part) String() string { return p.Kind + ": " + OneLine(strings.Join(p.Names, ", ")) }

// List names the parts. blobs may be nil. Where it has a file of hooks or servers, those are named, and not the file.
func (p Parts) List(blobs map[string][]byte) (parts []Part) {
	for _, kind := range PartKinds {
		var names []string
		for _, f := range p.FilesOf(kind) {
			names = append(names, p.namesInFile(kind, f, blobs[f.Digest])...)
		}
		for _, value := range p.Manifest.Declared(kind) {
			names = append(names, inlineNames(kind, value)...)
		}
		if names != nil {
			parts = append(parts, Part{Kind: kind.Name, Names: Distinct(names), Executable: kind.Executable})
		}
	}
	return parts
}

func (p Parts) namesInFile(kind *PartKind, f File, data []byte) []string {
	if alias := p.Aliases[f.Path]; alias != "" && kind == Subagents {
		return []string{alias}
	}
	if kind.Extension != "" {
		return []string{strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))}
	}
	if object := JSON(data).Object(); len(object) > 0 && path.Ext(f.Path) == ".json" {
		if names := inlineNames(kind, object); names != nil {
			return names
		}
	}
	return []string{f.Path}
}

// inlineNames names the parts in one value of the manifest. A path names none, since its files do.
func inlineNames(kind *PartKind, value any) []string {
	switch v := value.(type) {
	case string:
		if kind.Place == "" || strings.Contains(v, "://") {
			return []string{v}
		}
	case map[string]any:
		for _, key := range []string{"name", "server"} {
			if name, ok := v[key].(string); ok {
				return []string{name}
			}
		}
		if inner, ok := v[kind.Key].(map[string]any); ok {
			v = inner
		}
		return slices.Sorted(maps.Keys(v))
	}
	return nil
}
