package skillmd

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file makes the Folders of a plugin's skills and commands.

// SkillOfPlugin returns the skill in a folder, for the plugin whose folder is root; nil if there is none.
func (t *Tree) SkillOfPlugin(dir Entry, root string) *Folder {
	entries, _ := fs.ReadDir(t.files, dir.Real) // Names reports one that cannot be read
	document := documentIn(entries)
	if document == "" || t.ignores(path.Join(dir.Real, document)) {
		return nil
	}
	return &Folder{
		tree: t, document: path.Join(dir.Real, document), name: t.baseOf(dir.Path), bundles: true, ofPlugin: root,
	}
}

// Name is the one that the skill gives itself; empty if its file cannot be read.
func (f *Folder) Name() string { return f.readHeader().name }

// startsPlugin reports whether a path makes the skill's folder a plugin, or makes that run something.
// That happens where the whole plugin is one skill. Such a file is among the plugin's parts, and not the skill's.
func (f *Folder) startsPlugin(name string) bool {
	inPlugin, _ := skill.Within(f.dir(), name)
	return f.ofPlugin == f.dir() && slices.Contains([]string{
		path.Dir(skill.PluginManifest), skill.Hooks.Place, skill.MCPServers.Place, skill.LSPServers.Place,
		skill.Monitors.Place,
	}, inPlugin)
}

// A Command is a plugin's skill that is a single file, or a text in its manifest.
type Command struct {
	Name string
	// File is where it lies. If it has a Text, that is where it would.
	File, Text string
	// Description and Frontmatter are what the manifest says of it, which counts for more than the file.
	Description string
	Frontmatter map[string]any
}

// CommandOfPlugin returns a command as a skill of the plugin whose folder is root.
func (t *Tree) CommandOfPlugin(c Command, root string) *Folder {
	return &Folder{tree: t, document: c.File, name: c.Name, ofPlugin: root, command: &c}
}

// adapt makes a document the command's. Claude Code asks for no frontmatter in one, and ignores a name there.
func (c *Command) adapt(d *Document) {
	d.Name = c.Name
	d.Warnings = slices.DeleteFunc(d.Warnings,
		func(f Finding) bool { return strings.HasPrefix(f.Message, "there is no ") })
	delete(d.header, keyName)
	frontmatter := map[string]any{}
	maps.Copy(frontmatter, d.Frontmatter.Object())
	maps.Copy(frontmatter, c.Frontmatter)
	d.Frontmatter, _ = skill.NewJSON(frontmatter) // of decoded values
	d.ToolWhitelist = append(d.ToolWhitelist, asNames(c.Frontmatter[keyAllowedTools])...)
	d.UserFacing = frontmatter[keyUserInvocable] != false
	d.LacksCommand = false
	if c.Description != "" {
		d.Description = c.Description
	}
	d.Normalize()
}

// isExportedPart reports whether a path leads to a part that an export wrote beside the skills. root is the plugin's.
func (t *Tree) isExportedPart(root, name string) bool {
	file, err := t.Find(path.Join(root, skill.PluginManifest))
	if err != nil || root == "" {
		return false
	}
	manifest, _ := t.ReadObject(file) // one that cannot be read lists nothing
	return slices.ContainsFunc(skill.Manifest(manifest).TakeExportNote().Files, func(part string) bool {
		_, inside := skill.Within(name, path.Join(root, part))
		return inside
	})
}
