package marketplace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// The keys that list a plugin's skills and commands. Each is also the name of their usual folder.
const keySkills, keyCommands = "skills", "commands"

// Plugin is one that lies in the tree.
type Plugin struct {
	// Name is the one that its marketplace gives it, or else OwnName, which is its manifest's.
	Name, OwnName string
	// Path is its folder as it was named, and Dir the same once every link is followed.
	Path, Dir string
	// Err says why nobody can tell what it has. It is a Finding.
	Err error
	// Skipped says what of it was passed over. It is whole after Contents.
	Skipped []skillmd.Finding

	market *Market
	// format is nil until it is known.
	format *format
	// entry is what its marketplace says; nil if none lists it.
	// list is that file, and listDir the folder that it is for.
	entry         skill.Manifest
	list, listDir string
	// manifest is nil if it has none.
	manifest     skill.Manifest
	manifestPath string
	skills       []Content
	// skillDirs has the real folders of those.
	skillDirs map[string]bool
}

// Content is a skill, a command or the parts of a plugin.
type Content struct {
	*skillmd.Folder
	// Listed is its path as the plugin has it, which may lead through links.
	Listed string
	// place is the path that gives it its name in Claude Code; empty if its frontmatter does.
	place string
}

// IsListed reports whether a marketplace lists the plugin.
func (p *Plugin) IsListed() bool { return p.entry != nil }

// load reads the manifest, and finds the skills.
func (p *Plugin) load() {
	p.skillDirs = map[string]bool{}
	p.Err = p.readManifest()
	if p.Err == nil {
		p.Err = p.checkDeclarations()
	}
	if p.Err == nil && (p.IsListed() || p.manifest != nil) {
		p.findSkills()
	}
}

// readManifest reads the first that the plugin's agent would. Claude Code reads only its own, and the others that too.
func (p *Plugin) readManifest() error {
	candidates := formats
	if p.format != nil {
		candidates = slices.Compact([]*format{p.format, claudeCode})
	}
	tree := p.market.tree
	for _, f := range candidates {
		for _, name := range f.manifests {
			file, err := tree.Find(path.Join(p.Dir, name))
			if isAbsent(err) || name == bareManifest && !p.IsListed() && !p.hasUsualFolder() {
				continue
			}
			p.format, p.manifestPath = f, file.Path
			if err == nil {
				p.manifest, err = tree.ReadObject(file)
			}
			p.OwnName, _ = p.manifest["name"].(string)
			if err == nil && skill.Slug(p.OwnName) == "" {
				err = tree.Refusal(file.Path, `it gives the plugin no name; add one, as in {"name": "tools"}`)
			}
			return err
		}
	}
	return nil
}

func (p *Plugin) hasUsualFolder() bool {
	return slices.ContainsFunc([]string{keySkills, skill.Subagents.Place}, func(name string) bool {
		_, err := p.market.findFolder(path.Join(p.Dir, name))
		return err == nil
	})
}

// checkDeclarations refuses lists that have no meaning, or two meanings.
func (p *Plugin) checkDeclarations() error {
	for _, in := range []struct {
		file  string
		lists skill.Manifest
	}{{p.manifestPath, p.manifest}, {p.list, p.entry}} {
		for _, key := range []string{keySkills, keyCommands, skill.Subagents.Key} {
			_, isObject := in.lists[key].(map[string]any)
			if _, ok := pathsIn(in.lists[key]); !ok && (key != keyCommands || !isObject) {
				return p.market.tree.Refusal(in.file, "%q of the plugin %s must be a path, or a list of paths", key,
					skill.Quote(cmp.Or(p.Name, p.OwnName)))
			}
		}
	}
	if p.entry["strict"] == false && declaresAny(p.manifest) && declaresAny(p.entry) {
		return p.market.tree.Refusal(p.manifestPath, `both this and %s say what the plugin %s has, which Claude Code `+
			`refuses with "strict": false; remove that, or keep the lists in one place`, p.list, skill.Quote(p.Name))
	}
	return nil
}

func declaresAny(m skill.Manifest) bool {
	return m[keySkills] != nil || m[keyCommands] != nil ||
		slices.ContainsFunc(skill.PartKinds, func(kind *skill.PartKind) bool {
			return kind.Place != "" && m.Declared(kind) != nil
		})
}

// pathsIn reads a value that is absent, a path or a list of paths. It is not ok for any other.
func pathsIn(value any) (paths []string, ok bool) {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	for _, item := range list {
		text, isText := item.(string)
		if !isText {
			return nil, false
		}
		paths = append(paths, cleanPath(text))
	}
	return paths, true
}

func (p *Plugin) skip(name, format string, args ...any) {
	p.note(skillmd.Finding{File: p.market.tree.Show(name), Message: "skipped: " + fmt.Sprintf(format, args...)})
}

func (p *Plugin) note(finding skillmd.Finding) {
	if finding.Code != "" && p.Err == nil {
		p.Err = finding
	} else if !slices.Contains(p.Skipped, finding) {
		p.Skipped = append(p.Skipped, finding)
	}
}

// find follows a path in the plugin. It says why it leads nowhere, unless it is only a usual one that is not there.
func (p *Plugin) find(name string, declared bool) (skillmd.Entry, bool) {
	if !fs.ValidPath(name) {
		p.skip(p.Dir, "the plugin %s lists %s, which lies outside its folder; Claude Code follows only a link there",
			skill.Quote(cmp.Or(p.Name, p.OwnName)), name)
		return skillmd.Entry{}, false
	}
	found, err := p.market.tree.Find(path.Join(p.Dir, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.note(asFinding(err))
	} else if err != nil && declared {
		p.skip(found.Path, "the plugin %s lists it, but it does not exist", skill.Quote(cmp.Or(p.Name, p.OwnName)))
	}
	return found, err == nil
}

// inside returns what a folder of the plugin holds.
func (p *Plugin) inside(dir skillmd.Entry) (entries []skillmd.Entry) {
	names, err := p.market.tree.Names(dir)
	if err != nil {
		p.note(asFinding(err))
	}
	for _, name := range names {
		if found, ok := p.find(path.Join(p.relative(dir), name), false); ok && !holds(found.Real, dir.Real) {
			entries = append(entries, found)
		}
	}
	return entries
}

func (p *Plugin) relative(e skillmd.Entry) string { return skill.Relative(p.Dir, e.Path) }

func holds(dir, name string) bool {
	_, inside := skill.Within(dir, name)
	return inside
}

// maxDepth bounds a search of folders, which links can make endless.
const maxDepth = 6

// findSkills finds those in the usual folder and in the listed ones.
// Claude Code adds the lists to that folder, unless plugins share a marketplace's own folder and each lists its skills.
// For the other agents a list stands in its place.
func (p *Plugin) findSkills() {
	own, _ := pathsIn(p.manifest[keySkills])
	inEntry, _ := pathsIn(p.entry[keySkills])
	listed := slices.Concat(own, inEntry)
	replaces := p.Dir == p.listDir && inEntry != nil && !slices.Contains(inEntry, ".") ||
		p.format != claudeCode && listed != nil
	usual, hasUsual := p.find(keySkills, false)
	switch {
	case !hasUsual && listed == nil:
		p.addSkill(skillmd.Entry{Path: p.Dir, Real: p.Dir}, "")
	case hasUsual && usual.IsDir && !replaces:
		p.addSkillsIn(usual, 0)
	}
	for _, name := range listed {
		found, ok := p.find(name, true)
		if ok && !found.IsDir {
			p.skip(found.Path, "a list of skills names folders, and this is a file; list %s instead", path.Dir(name))
		} else if ok {
			p.addSkillsIn(found, 0)
		}
	}
}

// addSkillsIn adds a folder that is a skill, or else the skills that it holds.
func (p *Plugin) addSkillsIn(dir skillmd.Entry, depth int) {
	if depth == 0 && p.addSkill(dir, "") {
		return
	}
	for _, inner := range p.inside(dir) {
		if inner.IsDir && !p.addSkill(inner, path.Join(keySkills, path.Base(inner.Path))) &&
			p.format.searchesDeep && depth < maxDepth && !strings.HasPrefix(path.Base(inner.Path), ".") {
			p.addSkillsIn(inner, depth+1)
		}
	}
}

// addSkill reports whether a folder is a skill's.
func (p *Plugin) addSkill(dir skillmd.Entry, place string) bool {
	folder := p.market.tree.SkillOfPlugin(dir, p.Dir)
	if folder != nil && !p.skillDirs[dir.Real] {
		p.skillDirs[dir.Real] = true
		p.skills = append(p.skills, Content{Folder: folder, Listed: dir.Path, place: place})
	}
	return folder != nil
}

// Contents returns the plugin's skills, its commands, and its other parts if it has any. They count only if Err is nil.
func (p *Plugin) Contents() []Content {
	if p.Err != nil {
		return nil
	}
	commands := p.findCommands() // which may add skills
	contents := slices.Concat(p.skills, p.nameCommands(commands))
	if parts := p.findParts(contents); parts != nil {
		contents = append(contents, Content{Folder: parts, Listed: p.Dir})
	}
	return contents
}

// placesOf has, by slug, the places of those contents that would get another name in their usual folders.
func placesOf(contents []Content, exported map[string]string) map[string]string {
	places := map[string]string{}
	for _, c := range contents {
		slug, usual := skill.Slug(c.Name()), skill.FolderName(c.Name())
		isUsual := c.place == "" || c.place == keySkills+"/"+usual || c.place == keyCommands+"/"+usual+".md"
		if place := exported[slug]; isUsual && place != "" {
			places[slug] = place
		} else if !isUsual && slug != "" {
			places[slug] = c.place
		}
	}
	maps.DeleteFunc(places, func(_, place string) bool { return !skill.IsSafePath(place) })
	return places
}
