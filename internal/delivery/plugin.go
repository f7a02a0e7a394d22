package delivery

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Manifest describes the plugin of a collection.
type Manifest struct {
	Description string `json:"description"`
	Name        string `json:"name"`
	// Version is a digest of all that the plugin has. A new one makes Claude Code update the plugin.
	Version string `json:"version"`
}

// PluginSource is all that a collection's plugin is made of, but for the skills themselves.
type PluginSource struct {
	Collection, Description string
	// ContentDigest is that of the skills.
	ContentDigest    string
	AllowExecutables bool
	// Parts is nil if the collection has none.
	Parts *Delivery
}

// Manifest returns what a marketplace says of the plugin.
func (s PluginSource) Manifest() Manifest {
	m := Manifest{Name: s.Collection, Description: skill.OneLine(s.Description), Version: s.ContentDigest}
	var parts skill.ContentID
	if s.Parts != nil {
		parts = s.Parts.Identify()
		own, _ := s.Parts.Parts().Manifest["description"].(string)
		m.Description = cmp.Or(m.Description, skill.OneLine(own))
	}
	if s.Parts != nil || s.AllowExecutables {
		m.Version = skill.HashOf(s.ContentDigest, string(parts), strconv.FormatBool(s.AllowExecutables)).String()[:16]
	}
	fallback := "The skills of the collection " + s.Collection + "."
	if s.Collection == skill.CommonsName {
		fallback = "The skills of the commons."
	}
	m.Description = cmp.Or(m.Description, fallback)
	return m
}

// PluginScope selects the skills of a collection's plugin: its own, and those that they require.
func PluginScope(collection string) *skill.Scope {
	scope := skill.Alone(collection)
	scope.Required, scope.RequiredCollections = new(true), new(false) // each of those is a plugin of its own
	return scope
}

// Plugin gathers the file list of a plugin. It has user-only skills too, which Claude Code keeps from its model.
type Plugin struct {
	source PluginSource
	load   Loader
	parts  deliveredParts
	// files are those of the skills, in their usual folders.
	files  []File
	skills map[string]Installed
	// places has, by folder, where the collection's own skills lay in the plugin that they came from.
	places, placesBySlug map[string]string
}

// NewPlugin returns a plugin that has its parts, and no skills yet.
// load is called only for the files that have to be checked or rewritten.
func NewPlugin(source PluginSource, load Loader) (_ *Plugin, err error) {
	p := &Plugin{source: source, load: load, skills: map[string]Installed{}, places: map[string]string{}}
	switch {
	case source.Parts == nil:
		return p, nil
	case source.AllowExecutables:
		p.parts = source.Parts.withExecutables()
	default:
		p.parts, err = source.Parts.withoutExecutables(load)
	}
	p.placesBySlug = source.Parts.Parts().Places
	return p, err
}

// Add adds a skill, unless an earlier one has its folder.
func (p *Plugin) Add(d *Delivery) error {
	folder := skill.FolderName(d.Name)
	if _, taken := p.skills[folder]; taken {
		return nil
	}
	files, err := p.adapt(*d).FolderFiles(skillDirVariable, p.load)
	if err == nil && !p.source.AllowExecutables {
		err = disarmCopies(files, p.load)
	}
	if err != nil {
		return err
	}
	p.skills[folder] = Installed{Files: Listing(files), Layout: d.RecordedLayout()}
	if place := p.placesBySlug[d.Slug()]; p.owns(d) && place != "" {
		p.places[folder] = place
	}
	for _, f := range files {
		f.Path = path.Join("skills", folder, f.Path)
		p.files = append(p.files, f)
	}
	return nil
}

// owns reports whether a skill is of the plugin's collection, and not only required by one that is.
func (p *Plugin) owns(d *Delivery) bool { return d.Collection.Name() == p.source.Collection }

// adapt returns a skill as this plugin has it.
func (p *Plugin) adapt(d Delivery) *Delivery {
	if p.owns(&d) {
		d.Subagents = nil // they come with it
	}
	frontmatter := d.Frontmatter.Object()
	for _, key := range slices.Sorted(maps.Keys(frontmatter)) {
		if skill.IsExecutableKey(key) && (!p.owns(&d) || !p.source.AllowExecutables) {
			delete(frontmatter, key)
			p.parts.leftOut = append(p.parts.leftOut, key+" in the skill "+d.Ref())
		}
	}
	// A command is approved by its text, so its path has to be the one that the instructions are given.
	const allowed = "allowed-tools"
	if frontmatter[allowed] != nil {
		frontmatter[allowed] = d.flattenAll(frontmatter[allowed])
		d.ToolWhitelist = slices.Clone(d.ToolWhitelist)
		for i, tool := range d.ToolWhitelist {
			d.ToolWhitelist[i] = d.Flatten(tool, skillDirVariable)
		}
	}
	if frontmatter != nil {
		d.Frontmatter, _ = skill.NewJSON(frontmatter) // it was decoded from JSON
	}
	return &d
}

// flattenAll rewrites the paths in a text, or in a list of texts.
func (d *Delivery) flattenAll(value any) any {
	switch v := value.(type) {
	case string:
		return d.Flatten(v, skillDirVariable)
	case []any:
		for i := range v {
			v[i] = d.flattenAll(v[i])
		}
	}
	return value
}

// LeftOut names what the plugin lacks because executables are not allowed.
func (p *Plugin) LeftOut() []string { return p.parts.leftOut }

// Files returns the whole list, with the support folders, and the clashes among those.
func (p *Plugin) Files() (files []File, clashes []string) {
	supports := SupportsFor(p.skills)
	moved := p.movable()
	for _, f := range p.files {
		files = append(files, moved.apply(f))
	}
	files = append(files, p.supportFiles(supports, moved)...)
	ofSkills := files
	for _, f := range p.parts.files {
		mayOverlap := Overlap(f.Path, "skills") || Overlap(f.Path, "commands")
		if !mayOverlap || !slices.ContainsFunc(ofSkills, func(have File) bool { return Overlap(have.Path, f.Path) }) {
			files = append(files, f)
		}
	}
	return append([]File{p.manifestFile()}, files...), supports.Clashes(p.skills)
}

func (p *Plugin) supportFiles(supports Supports, moved moves) (files []File) {
	byPath := map[string]File{}
	for _, f := range p.files {
		byPath[f.Path] = f
	}
	for _, name := range slices.Sorted(maps.Keys(supports)) {
		if _, taken := p.skills[strings.ToLower(name)]; taken || moved.takes("skills/"+name) {
			continue
		}
		for _, c := range supports[name].Files {
			f := byPath[path.Join("skills", c.Of)]
			f.Path = path.Join("skills", name, c.Path)
			files = append(files, f)
		}
	}
	return files
}

func (p *Plugin) manifestFile() File {
	manifest, own := skill.Manifest{}, p.source.Manifest()
	maps.Copy(manifest, p.parts.manifest)
	manifest["name"], manifest["description"], manifest["version"] = own.Name, own.Description, own.Version
	data, _ := json.Marshal(manifest) // of plain values
	return NewFile(skill.PluginManifest, data)
}
