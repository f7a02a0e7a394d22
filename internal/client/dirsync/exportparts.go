package dirsync

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// An exportedPlugin is what makes the export of one whole collection a plugin, which `import --by-plugin` reads back.
type exportedPlugin struct {
	// collection is empty for any other export.
	collection string
	// parts is nil if it has none.
	parts *delivery.Delivery
	// hasPluginSkill says that one of the skills came from a plugin.
	hasPluginSkill bool
}

func (e Export) fetchPlugin(ctx context.Context) (*exportedPlugin, error) {
	p, scope := &exportedPlugin{}, e.Client.Scope()
	switch {
	case len(e.Chosen) > 0 || e.Layer == skill.Private:
		return p, nil
	case scope.IsDefault():
		p.collection = skill.CommonsName
	case len(scope.Collections) == 1 && len(scope.Skills)+len(scope.Pins) == 0 && !skill.Allows(scope.Commons):
		p.collection = skill.Slug(scope.Collections[0])
	default:
		return p, nil
	}
	parts, err := e.Client.PartsOf(ctx, p.collection)
	if parts == nil || err != nil {
		return p, err
	}
	p.parts = parts.Delivery(skill.CLI)
	return p, skilldir.Admit(p.parts)
}

// folderOf returns the path of a skill's folder in the export. One whose name the parts need goes under "skills".
func (p *exportedPlugin) folderOf(name string) string {
	folder := skill.FolderName(name)
	isInTheWay := func(f skill.File) bool { return delivery.Overlap(f.Path, folder) }
	if p.parts != nil && (folder == "skills" || slices.ContainsFunc(p.parts.Files, isInTheWay)) {
		return filepath.Join("skills", folder)
	}
	return folder
}

// writePlugin writes the manifest and the parts, each file or folder at the top as a skill's folder is written.
func (e Export) writePlugin(ctx context.Context, dir *safefile.Dir) (results []skilldir.Result, _ error) {
	p := e.plugin
	if p.collection == "" || p.parts == nil && !p.hasPluginSkill {
		return nil, nil
	}
	files := delivery.ExportedParts(p.collection, p.parts)
	if err := e.Client.Load(ctx, files); err != nil {
		return nil, err
	}
	groups := map[string][]delivery.File{}
	for _, f := range files {
		top, rest, _ := strings.Cut(f.Path, "/")
		if next, inside, isFolder := strings.Cut(rest, "/"); top == "skills" && isFolder { // beside skills' own folders
			top, rest = top+"/"+next, inside
		}
		f.Path = rest
		groups[top] = append(groups[top], f)
	}
	for _, top := range slices.Sorted(maps.Keys(groups)) {
		result, err := e.writeTop(dir, top, groups[top])
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// writeTop writes a folder of files, or one file, whose path is then empty.
func (e Export) writeTop(dir *safefile.Dir, name string, files []delivery.File) (skilldir.Result, error) {
	target, f := filepath.Join(e.Dir, name), files[0]
	if f.Path != "" {
		return e.write(target, files)
	}
	result := skilldir.Result{Path: target, Outcome: skilldir.Created}
	if info, err := os.Lstat(target); err == nil {
		if !info.Mode().IsRegular() {
			return skilldir.NewResult(target, skilldir.Kept, "it exists and is not a file; move it away"), nil
		}
		old, err := os.ReadFile(target)
		lostRunBit := f.Executable && info.Mode()&0o111 == 0 && runtime.GOOS != "windows"
		switch {
		case err != nil:
			return result, err
		case bytes.Equal(old, f.Data) && !lostRunBit:
			return skilldir.Result{Path: target, Outcome: skilldir.Unchanged}, nil
		case !e.Force:
			return skilldir.NewResult(target, skilldir.Kept, "it exists and differs; --force replaces it"), nil
		}
		result.Outcome = skilldir.Updated
	}
	if err := dir.Write(name, f.Data); err != nil || !f.Executable {
		return result, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return result, err
	}
	return result, os.Chmod(target, info.Mode()|info.Mode()&0o444>>2) // whoever may read it may run it
}
