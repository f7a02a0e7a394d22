// Package marketplace finds the plugins in a tree, and what belongs to each, as the agent that it was made for would.
package marketplace

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A format is where one agent looks for the list of plugins, and for the manifest of each.
type format struct {
	lists, manifests []string
	// searchesDeep says that skills are found at any depth of their folder.
	searchesDeep bool
}

var (
	claudeCode = &format{lists: []string{".claude-plugin/marketplace.json"}, manifests: []string{skill.PluginManifest}}
	// formats are in the order in which they count, where a repository has several.
	formats = []*format{
		claudeCode,
		{ // Codex
			lists: []string{".agents/plugins/marketplace.json"}, manifests: []string{".codex-plugin/plugin.json"},
			searchesDeep: true,
		},
		{ // Cursor
			lists: []string{".cursor-plugin/marketplace.json"}, manifests: []string{".cursor-plugin/plugin.json"},
		},
		{ // Copilot
			lists:     []string{".github/plugin/marketplace.json", ".plugin/marketplace.json"},
			manifests: []string{".github/plugin/plugin.json", ".plugin/plugin.json", bareManifest},
		},
	}
)

// bareManifest is a name that much else has too.
const bareManifest = "plugin.json"

// Market is the plugins of a tree.
type Market struct {
	tree    *skillmd.Tree
	Plugins []*Plugin
	// Remote names the plugins whose files are in other repositories, and Missing those whose folders are not here.
	Remote, Missing []string
	// Broken has the lists and manifests that cannot be read, as far as they are of no plugin in Plugins.
	Broken []Broken
	// Skipped says what else was passed over.
	Skipped []skillmd.Finding
}

// Broken is a file without which nobody can tell what the plugins in a folder have.
type Broken struct {
	skillmd.Finding
	Dir string
}

// Read finds the plugins that lie in a folder of a tree, or around it.
// Those are the ones that the nearest marketplace lists, and any other folder that has a manifest.
func Read(tree *skillmd.Tree, within string) *Market {
	m := &Market{tree: tree}
	listed := false
	for dir := within; !listed; dir = path.Dir(dir) {
		listed = m.readLists(dir)
		if dir == "." {
			break
		}
	}
	for dir := within; dir != "." && m.Around(within) == nil; {
		dir = path.Dir(dir)
		m.addUnlisted(dir)
	}
	m.search(within, listed)
	return m
}

// search looks for plugins in a folder and below it. listed says that a marketplace has been found above.
func (m *Market) search(dir string, listed bool) {
	listed = listed || m.readLists(dir)
	m.addUnlisted(dir)
	for _, inner := range m.tree.Subfolders(dir) {
		around := m.Around(inner)
		isSample := around != nil && around.Dir != inner &&
			slices.Contains([]string{"example", "template", "sample"}, strings.TrimSuffix(path.Base(inner), "s"))
		isSkill := slices.ContainsFunc(m.Plugins, func(p *Plugin) bool { return p.skillDirs[inner] })
		if !isSample && !isSkill && !strings.HasPrefix(path.Base(inner), ".") {
			m.search(inner, listed)
		}
	}
}

// Around returns the plugin whose folder is the nearest to hold a path; nil if none does.
func (m *Market) Around(name string) (nearest *Plugin) {
	for _, p := range m.Plugins {
		_, inside := skill.Within(p.Dir, name)
		if inside && (nearest == nil || nearest.Dir == "." && p.Dir != "." || len(p.Dir) > len(nearest.Dir)) {
			nearest = p
		}
	}
	return nearest
}

// readLists reads the marketplaces in a folder, and reports whether it has any.
func (m *Market) readLists(dir string) (found bool) {
	for _, f := range formats {
		for _, name := range f.lists {
			file, err := m.tree.Find(path.Join(dir, name))
			if isAbsent(err) {
				continue
			}
			if err == nil {
				err = m.readList(f, dir, file)
			}
			if err != nil {
				m.Broken = append(m.Broken, Broken{asRefusal(err), dir})
			}
			if err != nil && !found { // the others may say something else than the one that counts
				return true
			}
			found = true
		}
	}
	return found
}

func (m *Market) readList(f *format, dir string, file skillmd.Entry) error {
	list, err := m.tree.ReadObject(file)
	if err != nil {
		return err
	}
	entries, isList := list["plugins"].([]any)
	if !isList {
		return m.tree.Refusal(file.Path, `it has no list named "plugins"`)
	}
	metadata, _ := list["metadata"].(map[string]any)
	pluginRoot, _ := metadata["pluginRoot"].(string)
	earlier := slices.Clone(m.Plugins)
	for i, value := range entries {
		entry, _ := value.(map[string]any)
		name, _ := entry["name"].(string)
		if skill.Slug(name) == "" || entry["source"] == nil {
			refusal := m.tree.Refusal(file.Path, "plugin number %d needs both a name and a source", i+1)
			m.Broken = append(m.Broken, Broken{Finding: refusal})
			continue
		}
		p := &Plugin{Name: name, market: m, format: f, entry: entry, list: file.Path, listDir: dir}
		m.addListed(p, cleanPath(pluginRoot), earlier)
	}
	return nil
}

// addListed adds a marketplace's plugin, unless an earlier marketplace has it.
func (m *Market) addListed(p *Plugin, pluginRoot string, earlier []*Plugin) {
	isSame := func(other *Plugin) bool { return skill.SameName(other.Name, p.Name) }
	written, isLocal := localSource(p.entry["source"])
	if slices.ContainsFunc(earlier, isSame) || slices.Contains(m.Remote, p.Name) {
		return
	} else if !isLocal {
		m.Remote = append(m.Remote, p.Name)
		return
	}
	folder, err := m.findFolder(path.Join(p.listDir, pluginRoot, written))
	if err != nil {
		folder, err = m.findFolder(path.Join(p.listDir, written))
	}
	p.Dir, p.Path = folder.Real, folder.Path
	switch {
	case errors.Is(err, fs.ErrNotExist) || path.IsAbs(written):
		m.Missing = skill.Distinct(append(m.Missing, p.Name))
	case err != nil:
		m.Skipped = append(m.Skipped, asFinding(err))
	case slices.ContainsFunc(earlier, func(other *Plugin) bool { return other.Dir == p.Dir }):
	case slices.ContainsFunc(m.Plugins, isSame):
		m.Broken = append(m.Broken, Broken{
			m.tree.Refusal(p.list, "two plugins are named %s, and only the first is read", skill.Quote(p.Name)), p.Dir,
		})
	default:
		p.load()
		m.Plugins = append(m.Plugins, p)
	}
}

func (m *Market) findFolder(name string) (skillmd.Entry, error) {
	if !fs.ValidPath(name) {
		return skillmd.Entry{}, fs.ErrNotExist
	}
	folder, err := m.tree.Find(name)
	if err == nil && !folder.IsDir {
		err = fs.ErrNotExist
	}
	return folder, err
}

// localSource returns the folder that an entry's source names. It is not ok for one in another repository.
func localSource(source any) (dir string, ok bool) {
	if object, isObject := source.(map[string]any); isObject {
		if kind := object["source"]; kind != "local" && (kind != nil || len(object) > 1) {
			return "", false
		}
		source = object["path"]
	}
	dir, ok = source.(string)
	return cleanPath(dir), ok && !strings.Contains(dir, "://") && !strings.HasPrefix(dir, "git@")
}

// addUnlisted adds the plugin in a folder that has a manifest, and that no marketplace lists.
func (m *Market) addUnlisted(dir string) {
	isHere := func(p *Plugin) bool { return p.Dir == dir }
	if slices.ContainsFunc(m.Plugins, isHere) || m.IsUnknown(dir) {
		return
	}
	p := &Plugin{Dir: dir, Path: dir, market: m}
	if p.load(); p.manifestPath == "" {
		return
	}
	p.Name = p.OwnName
	at := slices.IndexFunc(m.Plugins, func(other *Plugin) bool { return skill.SameName(other.Name, p.Name) })
	switch {
	case p.Err != nil:
		m.Broken = append(m.Broken, Broken{asRefusal(p.Err), dir})
	case at >= 0:
		m.Skipped = append(m.Skipped, skillmd.Finding{
			File:    m.tree.Show(p.manifestPath),
			Message: "skipped: the plugin " + skill.Quote(p.Name) + " is the one in " + m.Plugins[at].Dir,
		})
	default:
		m.Plugins = append(m.Plugins, p)
	}
}

// IsUnknown reports whether a broken file leaves it open which plugin a path belongs to.
func (m *Market) IsUnknown(name string) bool {
	return slices.ContainsFunc(m.Broken, func(b Broken) bool {
		_, inside := skill.Within(b.Dir, name)
		return inside && b.Dir != ""
	})
}

// cleanPath reads a path of a manifest, which may have been written on Windows.
func cleanPath(written string) string { return path.Clean(strings.ReplaceAll(written, `\`, "/")) }

// isAbsent reports whether Find found nothing, or only what git ignores.
func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || skillmd.IsIgnored(err) }

func asFinding(err error) skillmd.Finding {
	finding, _ := errors.AsType[skillmd.Finding](err) // a tree gives no other error
	return finding
}

func asRefusal(err error) skillmd.Finding {
	finding := asFinding(err)
	finding.Message = strings.TrimPrefix(finding.Message, "skipped: ")
	finding.Severe = true
	if finding.Code == "" {
		finding.Code = skill.Invalid
	}
	return finding
}
