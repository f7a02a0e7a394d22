package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Marketplace says which plugin each folder of a repository belongs to.
type Marketplace struct {
	root    string
	plugins []plugin
	// Remote names the plugins whose files are in other repositories,
	// and Missing those whose folders are not in this one.
	Remote, Missing []string
}

type plugin struct {
	name, dir string
	// skills, if it is not empty, has the only folders that hold its skills.
	skills []string
}

const manifestFolder = ".claude-plugin"

// ReadMarketplace reads the list of plugins in a folder. Without one, plugins are known by their own manifests.
func ReadMarketplace(root string) (*Marketplace, error) {
	m := &Marketplace{root: root}
	var file struct {
		Metadata struct{ PluginRoot string }
		Plugins  []struct {
			Name           string
			Source, Skills any
		}
	}
	if err := m.readJSON(path.Join(manifestFolder, "marketplace.json"), &file); err != nil &&
		!errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s/marketplace.json cannot be read: %w", manifestFolder, err)
	}
	for _, entry := range file.Plugins {
		dir, local := entry.Source.(string)
		if !local {
			m.Remote = append(m.Remote, entry.Name)
			continue
		}
		p := plugin{name: entry.Name, dir: path.Clean(dir)}
		if below := path.Join(file.Metadata.PluginRoot, dir); exists(filepath.Join(root, below)) {
			p.dir = below
		}
		if !filepath.IsLocal(p.dir) || !exists(filepath.Join(root, p.dir)) {
			m.Missing = append(m.Missing, p.name)
		}
		listed, _ := entry.Skills.([]any)
		for _, item := range append(listed, entry.Skills) {
			if folder, ok := item.(string); ok {
				p.skills = append(p.skills, path.Join(p.dir, folder))
			}
		}
		m.plugins = append(m.plugins, p)
	}
	return m, nil
}

// readJSON follows no link out of the repository.
func (m *Marketplace) readJSON(name string, into any) error {
	file, err := os.OpenInRoot(m.root, name)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 2*skillmd.MaxFileBytes+4))
	if err != nil {
		return err
	}
	value, err := skillmd.ParseValue(data)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(value), into)
}

// PluginsOf names the plugins that have the skill in a folder: those that list it, or else the nearest around it.
func (m *Marketplace) PluginsOf(folder string) (names []string) {
	holds := func(dir string) bool { _, inside := skill.Within(dir, folder); return inside }
	for _, p := range m.plugins {
		if slices.ContainsFunc(p.skills, holds) {
			names = append(names, p.name)
		}
	}
	for dir := folder; names == nil; dir = path.Dir(dir) {
		// A plugin at the root that lists its skills shares that folder with others.
		if at := slices.IndexFunc(m.plugins,
			func(p plugin) bool { return p.dir == dir && (p.skills == nil || dir != ".") }); at >= 0 {
			return []string{m.plugins[at].name}
		}
		var manifest struct{ Name string }
		if m.readJSON(path.Join(dir, manifestFolder, "plugin.json"), &manifest) == nil && manifest.Name != "" {
			return []string{manifest.Name}
		} else if dir == "." {
			break
		}
	}
	return names
}
