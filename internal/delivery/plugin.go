package delivery

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// PluginManifest is the file that makes a folder a Claude Code plugin.
const PluginManifest = ".claude-plugin/plugin.json"

// Manifest describes the plugin of a collection.
type Manifest struct {
	Description string `json:"description"`
	Name        string `json:"name"`
	// Version is the content digest of the plugin's skills. A new one makes Claude Code update the plugin.
	Version string `json:"version"`
}

// NewManifest returns that of a collection.
func NewManifest(collection, description, contentDigest string) Manifest {
	fallback := "The skills of the collection " + collection + "."
	if collection == skill.CommonsName {
		fallback = "The skills of the commons."
	}
	return Manifest{Name: collection, Description: cmp.Or(skill.OneLine(description), fallback), Version: contentDigest}
}

// PluginScope selects the skills of a collection's plugin: its own, and those that they require.
func PluginScope(collection string) *skill.Scope {
	scope := skill.Alone(collection)
	scope.Required, scope.RequiredCollections = new(true), new(false) // each of those is a plugin of its own
	return scope
}

// Plugin gathers the file list of a plugin. It has user-only skills too, which Claude Code keeps from its model.
type Plugin struct {
	files  []File
	skills map[string]Installed
}

// NewPlugin returns a plugin that has no skills yet.
func NewPlugin(manifest Manifest) *Plugin {
	data, _ := json.Marshal(manifest) // of plain values
	return &Plugin{files: []File{NewFile(PluginManifest, data)}, skills: map[string]Installed{}}
}

// Add adds a skill, unless an earlier one has its folder. load is as for FolderFiles.
func (p *Plugin) Add(d *Delivery, load Loader) error {
	folder := skill.FolderName(d.Name)
	if _, taken := p.skills[folder]; taken {
		return nil
	}
	files, err := d.FolderFiles(skillDirVariable, load)
	if err != nil {
		return err
	}
	p.skills[folder] = Installed{Files: Listing(files), Layout: d.RecordedLayout()}
	for _, f := range files {
		f.Path = path.Join("skills", folder, f.Path)
		p.files = append(p.files, f)
	}
	return nil
}

// Files returns the whole list, with the support folders, and the clashes among those.
func (p *Plugin) Files() (files []File, clashes []string) {
	files = slices.Clone(p.files)
	byPath := map[string]File{}
	for _, f := range p.files {
		byPath[f.Path] = f
	}
	supports := SupportsFor(p.skills)
	for _, name := range slices.Sorted(maps.Keys(supports)) {
		if _, taken := p.skills[strings.ToLower(name)]; taken {
			continue
		}
		for _, c := range supports[name].Files {
			f := byPath[path.Join("skills", c.Of)]
			f.Path = path.Join("skills", name, c.Path)
			files = append(files, f)
		}
	}
	return files, supports.Clashes(p.skills)
}
