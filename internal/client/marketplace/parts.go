package marketplace

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// entryKeys are those of a marketplace's entry that say nothing of the plugin itself.
var entryKeys = []string{"source", "strict", "category", "tags", "policy", "relevance", "headers", "headersHelper"}

// findParts returns all of the plugin that is none of its other contents; nil if that is nothing worth keeping.
func (p *Plugin) findParts(contents []Content) *skillmd.Folder {
	parts := skillmd.PluginParts{Root: p.Dir, Others: p.othersOf(contents)}
	parts.Manifest = p.baseManifest()
	exported := parts.Manifest.TakeExportNote()
	parts.Places = placesOf(contents, exported.Places)
	for _, kind := range skill.PartKinds {
		parts.Files = append(parts.Files, p.declare(kind, parts)...)
	}
	parts.Files = skill.Distinct(append(parts.Files, slices.DeleteFunc(exported.Files, func(name string) bool {
		return !skill.IsSafePath(name)
	})...))
	if len(parts.Files)+len(parts.Places) == 0 && !p.isWorthKeeping(parts.Manifest, len(contents) > 0) {
		return nil
	}
	return p.market.tree.PartsOfPlugin(parts)
}

// isWorthKeeping reports whether a manifest declares something, or is the plugin's own description of some skills.
// Its version is never delivered.
func (p *Plugin) isWorthKeeping(manifest skill.Manifest, hasSkills bool) bool {
	for key := range manifest {
		describesSkills := hasSkills && key != "version" && p.manifest[key] != nil
		if describesSkills || !slices.Contains(skill.DescriptiveKeys, key) {
			return true
		}
	}
	return false
}

// othersOf has the real paths of what no part may take: the plugin's other contents, manifests, and other plugins.
func (p *Plugin) othersOf(contents []Content) map[string]bool {
	others := map[string]bool{}
	for _, c := range contents {
		others[c.InTree()] = true
	}
	for _, other := range p.market.Plugins {
		others[other.Dir] = !holds(other.Dir, p.Dir)
	}
	for _, f := range formats {
		for _, name := range slices.Concat(f.lists, f.manifests) {
			others[path.Join(p.Dir, name)] = true
		}
	}
	others[path.Join(p.Dir, path.Dir(skill.PluginManifest))] = true
	return others
}

// baseManifest returns the plugin's manifest as Claude Code takes it, or what its entry says if it has none.
// A name is left to the collection.
func (p *Plugin) baseManifest() skill.Manifest {
	manifest := skill.Manifest{}
	if p.manifest != nil {
		maps.Copy(manifest, p.manifest)
	} else {
		maps.Copy(manifest, p.entry)
	}
	if p.format != claudeCode {
		p.keepCommonKeys(manifest)
	}
	if name, isText := manifest["author"].(string); isText {
		manifest["author"] = map[string]any{"name": name}
	}
	for _, key := range append([]string{"name", "$schema", keySkills, keyCommands}, entryKeys...) {
		delete(manifest, key)
	}
	maps.DeleteFunc(manifest, func(_ string, value any) bool { return value == nil })
	return manifest
}

// keepCommonKeys takes out of another agent's manifest what would mean nothing to Claude Code, or something else.
func (p *Plugin) keepCommonKeys(manifest skill.Manifest) {
	for _, key := range []string{"rules", "apps"} {
		if _, has := p.find(key, false); has || manifest[key] != nil {
			p.skip(p.Dir, "the %s of the plugin %s are not kept, because Claude Code has no such part", key,
				skill.Quote(p.Name))
		}
	}
	maps.DeleteFunc(manifest, func(key string, _ any) bool {
		return !slices.Contains(skill.DescriptiveKeys, key) &&
			!slices.ContainsFunc(skill.PartKinds, func(kind *skill.PartKind) bool { return kind.Key == key })
	})
	const cursorServers = "mcp.json"
	if _, has := p.find(cursorServers, false); has && manifest[skill.MCPServers.Key] == nil {
		manifest[skill.MCPServers.Key] = cursorServers
	}
}

// declare makes the manifest say all that it and the entry do of one kind of part, and returns those parts' files.
func (p *Plugin) declare(kind *skill.PartKind, parts skillmd.PluginParts) (files []string) {
	own := parts.Manifest.Declared(kind)
	if kind.Place == "" || kind.Key == "settings" || kind.Key == "binaries" { // whose values are no paths
		return p.filesAt(kind, kind.Place, false)
	}
	declared := p.withEntry(kind, own, parts)
	values := []any{}
	for _, value := range declared {
		text, isText := value.(string)
		if !isText || strings.Contains(text, "://") {
			values = append(values, value)
			continue
		}
		for _, name := range p.filesAt(kind, cleanPath(text), text != kind.Place) {
			if !slices.Contains(files, name) {
				files = append(files, name)
				values = append(values, "./"+name) // Claude Code takes no other form, nor a folder of subagents
			}
		}
	}
	if declared != nil {
		parts.Manifest.Declare(kind, values)
	}
	isShadowed := parts.Others[path.Join(p.Dir, kind.Place)]
	if slices.Contains(parts.Manifest.Paths(kind), kind.Place) && !isShadowed {
		files = append(files, p.filesAt(kind, kind.Place, false)...)
	}
	if slices.Contains(files, skill.Hooks.Place) {
		files = append(files, path.Dir(skill.Hooks.Place)) // a hook's scripts call one another there
	}
	return files
}

// withEntry returns what is declared of one kind, once the marketplace's entry has had its say as in Claude Code.
func (p *Plugin) withEntry(kind *skill.PartKind, own []any, parts skillmd.PluginParts) []any {
	inEntry := p.entry.Declared(kind)
	if p.manifest == nil {
		own = nil // it is the entry's
	}
	switch {
	case inEntry == nil:
		return own
	case kind.Extension != "" && own == nil:
		return append([]any{kind.Place}, inEntry...)
	case kind.Extension != "":
		return slices.Concat(own, inEntry)
	case p.manifest == nil:
		if _, isInline := p.entry[kind.Key].(map[string]any); isInline && kind == skill.Hooks {
			parts.Others[path.Join(p.Dir, kind.Place)] = true // the entry's hooks stand in its place
		}
		return inEntry
	case kind == skill.Hooks:
		return slices.Concat(own, inEntry)
	}
	p.skip(p.list, "Claude Code ignores the %s that it gives %s, since that plugin has a manifest of its own",
		kind.Name, skill.Quote(p.Name))
	return own
}

// filesAt returns the files of one kind that lie at a path, or below it.
func (p *Plugin) filesAt(kind *skill.PartKind, name string, declared bool) []string {
	if name == "" {
		return nil
	}
	found, ok := p.find(name, declared)
	if !ok {
		return nil
	}
	return p.filesIn(kind, found, 0)
}

func (p *Plugin) filesIn(kind *skill.PartKind, found skillmd.Entry, depth int) (files []string) {
	if !found.IsDir {
		if kind.Extension != "" && !strings.EqualFold(path.Ext(found.Path), kind.Extension) {
			return nil
		}
		return []string{p.relative(found)}
	}
	if depth > maxDepth || p.skillDirs[found.Real] {
		return nil
	}
	for _, inner := range p.inside(found) {
		files = append(files, p.filesIn(kind, inner, depth+1)...)
	}
	return files
}
