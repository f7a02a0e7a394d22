package delivery

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/cases"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// This file decides which of a plugin's parts are delivered. Any writer can store any files and any manifest,
// so where executables are not allowed it takes what it knows to be harmless, and leaves all the rest.

var (
	// harmlessKeys are those of a manifest that load nothing.
	harmlessKeys = append([]string{"userConfig", "defaultEnabled"}, skill.DescriptiveKeys...)
	// loadedUnasked has the files and folders at the top of a plugin that an agent may act on by itself.
	// So may any file there whose name starts with a dot.
	loadedUnasked = []string{
		"hooks", "bin", "monitors", "workflows", "node_modules", "skills", "commands", ".plugin",
		"settings.json", "package.json", "plugin.json", "hooks.json", "mcp.json", "lsp.json",
	}
)

// deliveredParts is what a plugin gets of its parts.
type deliveredParts struct {
	manifest skill.Manifest
	files    []File
	// leftOut names what is withheld because it is executable.
	leftOut []string
}

// withExecutables returns all of the parts, but for what would pass for a skill or for the manifest.
func (d *Delivery) withExecutables() deliveredParts {
	manifest := skill.Manifest{}
	maps.Copy(manifest, d.Parts().Manifest)
	delete(manifest, "skills")
	delete(manifest, "commands")
	// Every plugin here has a digest for its version, and lies in one marketplace.
	var needed []any
	for _, value := range manifest.Declared(skill.Dependencies) {
		if object, ok := value.(map[string]any); ok {
			value = object["name"]
		}
		if text, ok := value.(string); ok {
			name, _, _ := strings.Cut(text, "@")
			needed = append(needed, skill.Slug(name))
		}
	}
	manifest.Declare(skill.Dependencies, needed)
	return deliveredParts{manifest: manifest, files: slices.DeleteFunc(d.bundled(), isNoPart)}
}

func isNoPart(f File) bool {
	name := cases.Fold().String(f.Path)
	top, _, _ := strings.Cut(name, "/")
	return top == path.Dir(skill.PluginManifest) || top == "commands" && path.Ext(name) == ".md" ||
		top == "skills" && strings.EqualFold(path.Base(name), skill.DocumentName)
}

func isLoadedUnasked(f File) bool {
	top, _, isFolder := strings.Cut(cases.Fold().String(f.Path), "/")
	return isNoPart(f) || slices.Contains(loadedUnasked, top) || !isFolder && strings.HasPrefix(top, ".")
}

// withoutExecutables returns the subagents, output styles and themes, and the files that those name.
func (d *Delivery) withoutExecutables(load Loader) (deliveredParts, error) {
	parts := d.Parts()
	out := deliveredParts{manifest: harmless(parts.Manifest)}
	for _, part := range parts.List(nil) {
		if part.Executable {
			out.leftOut = append(out.leftOut, part.String())
		}
	}

	rest := slices.DeleteFunc(d.bundled(), isLoadedUnasked)
	for _, kind := range skill.PartKinds {
		if kind.Executable {
			continue
		}
		ofKind := parts.FilesOf(kind)
		files := takeFrom(&rest, func(f File) bool { return slices.Contains(ofKind, f.File) })
		if err := load(files); err != nil {
			return out, err
		}
		out.add(kind, files, parts.Manifest.Declared(kind) != nil)
	}
	out.files = append(out.files, takeFrom(&rest, usedBy(out.files))...)
	return out, nil
}

func harmless(whole skill.Manifest) skill.Manifest {
	manifest := skill.Manifest{}
	for _, key := range harmlessKeys {
		if value := whole[key]; value != nil {
			manifest[key] = value
		}
	}
	return manifest
}

// disarmCopies takes what is executable out of the copies of a manifest that a skill keeps for its scripts to read.
func disarmCopies(files []File, load Loader) error {
	for i, f := range files {
		if !strings.HasSuffix(f.Path, "/"+skill.PluginManifest) {
			continue
		}
		if err := load(files[i : i+1]); err != nil {
			return err
		}
		copied := skill.Parts{Manifest: skill.JSON(files[i].Data).Object()}
		if slices.ContainsFunc(copied.List(nil), func(part skill.Part) bool { return part.Executable }) {
			text, _ := skill.NewJSON(harmless(copied.Manifest)) // of decoded values
			files[i] = NewFile(f.Path, []byte(text))
		}
	}
	return nil
}

// takeFrom removes some files from a list, and returns them.
func takeFrom(files *[]File, wanted func(File) bool) (taken []File) {
	*files = slices.DeleteFunc(*files, func(f File) bool {
		if wanted(f) {
			taken = append(taken, f)
			return true
		}
		return false
	})
	return taken
}

// add takes the files of one kind. If those are declared, the manifest then lists just them.
func (p *deliveredParts) add(kind *skill.PartKind, files []File, declared bool) {
	listed := []any{}
	for _, f := range files {
		if kind == skill.Subagents {
			agent, err := skillmd.ParseSubagent(f.Data)
			if err != nil {
				p.leftOut = append(p.leftOut, f.Path+", whose frontmatter cannot be checked")
				continue
			}
			if keys := agent.ExecutableKeys(); len(keys) > 0 {
				p.leftOut = append(p.leftOut, strings.Join(keys, " and ")+" in "+f.Path)
				f = NewFile(f.Path, agent.WithoutExecutables())
			}
		}
		p.files = append(p.files, f)
		listed = append(listed, "./"+f.Path)
	}
	if declared {
		p.manifest.Declare(kind, listed)
	}
}

// usedBy returns a test for the files that some others may need: the licence, and whatever lies at the top of the
// plugin under a name that one of their paths starts with. A script may need any of its neighbours.
func usedBy(users []File) func(File) bool {
	tops := map[string]bool{}
	for _, f := range users {
		for _, place := range skillmd.PathsInPlugin(f.Path, string(f.Data)) {
			top, _, _ := strings.Cut(place, "/")
			tops[top] = true
		}
	}
	return func(f File) bool {
		top, _, _ := strings.Cut(f.Path, "/")
		return tops[top] || tops["."] || skillmd.IsLicence(f.Path)
	}
}

// makesPlugin reports whether a skill's files would make Claude Code load its folder as a plugin with parts,
// as it does in a folder of skills. at is the index of the manifest among them.
func makesPlugin(files []File, at int, load Loader) (bool, error) {
	if err := load(files[at : at+1]); err != nil {
		return false, err
	}
	manifest := skill.JSON(files[at].Data).Object()
	return manifest == nil || skill.Parts{Manifest: manifest, Files: Listing(files)}.List(nil) != nil, nil
}

// isManifest reports whether a path in a folder is that of a plugin's manifest on any system.
func isManifest(name string) bool { return cases.Fold().String(name) == skill.PluginManifest }

// ExportedParts returns the manifest and the parts of a collection's export, as they are stored. parts may be nil.
func ExportedParts(collection string, parts *Delivery) []File {
	var stored skill.Parts
	var files []File
	if parts != nil {
		stored, files = parts.Parts(), slices.DeleteFunc(parts.bundled(), isNoPart)
	}
	manifest, _ := skill.NewJSON(stored.Exported(collection)) // of decoded values
	return append(files, NewFile(skill.PluginManifest, []byte(manifest.Indented()+"\n")))
}
