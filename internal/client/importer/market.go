package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/marketplace"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// treeFor returns the folder to open, in order to read dir. With ByPlugin that is the whole source,
// since a plugin's marketplace and the ends of its links may lie anywhere there.
func (f *Finder) treeFor(dir string) string {
	if !f.ByPlugin {
		return dir
	}
	f.within = dir
	return "."
}

// A marketReading is the search of one tree for plugins.
type marketReading struct {
	*Finder
	tree   *skillmd.Tree
	market *marketplace.Market
	// dir is the only folder whose contents are wanted, as it was named and once every link is followed.
	dir     skillmd.Entry
	fetched bool
	locate  locator
	// taken has every path that is a plugin's content, or leads to one.
	taken map[string]bool
	// notes are those that may say why nothing was found.
	notes []skillmd.Finding
}

// addPlugins finds the skills, commands and other parts of the plugins in a tree.
func (f *Finder) addPlugins(tree *skillmd.Tree, fetched bool, locate locator) {
	r := marketReading{Finder: f, tree: tree, fetched: fetched, locate: locate, taken: map[string]bool{}}
	if !r.findFolder() {
		return
	}
	before := f.met + len(f.Refused)
	r.market = marketplace.Read(tree, r.dir.Real)
	plugins := r.wantedPlugins()
	for _, broken := range r.market.Broken {
		if r.touches(cmp.Or(broken.Dir, ".")) && (f.Plugin == "" || len(plugins) == 0) {
			f.refuseForPlugin(broken.Finding)
		}
	}
	for _, p := range plugins {
		r.addPlugin(p)
	}
	r.noteRest(plugins)
	f.Skipped = append(f.Skipped, r.notes...)
	if f.met+len(f.Refused) == before {
		r.refuseEmpty(plugins)
	}
}

// findFolder finds the folder that is wanted. An archive from a host has the whole repository in one folder.
func (r *marketReading) findFolder() bool {
	var err error
	r.dir, err = r.tree.Find(r.within)
	if tops := r.tree.Subfolders("."); errors.Is(err, fs.ErrNotExist) && len(tops) == 1 && r.tree.IsArchive() {
		r.dir, err = r.tree.Find(path.Join(tops[0], r.within))
	}
	finding, isFinding := errors.AsType[skillmd.Finding](err)
	switch {
	case isFinding:
		r.refuse(finding.File, "%s", finding.Message)
	case err != nil && r.Prune:
		r.refuse(r.tree.Show(r.within), "the source has no such folder%s", archiveByHand)
	case err != nil:
		r.refuse(r.tree.Show(r.within), "the source has no such folder")
	case !r.dir.IsDir || r.tree.IsFile():
		r.refuse(r.tree.Show(r.within),
			"a file was named, and --by-plugin reads the folder of a marketplace or a plugin")
	default:
		return true
	}
	return false
}

func (r *marketReading) wants(name string) bool {
	_, inside := skill.Within(r.dir.Real, name)
	return inside
}

// touches reports whether a folder lies in the one that is wanted, or around it.
func (r *marketReading) touches(dir string) bool {
	_, around := skill.Within(dir, r.dir.Real)
	return around || r.wants(dir)
}

// wantedPlugins returns those to read. One that was imported from its own folder is known by its manifest's name.
func (r *marketReading) wantedPlugins() []*marketplace.Plugin {
	plugins := slices.DeleteFunc(slices.Clone(r.market.Plugins), func(p *marketplace.Plugin) bool {
		return !r.touches(p.Dir) && !r.wants(p.Path)
	})
	if r.Plugin == "" {
		return plugins
	}
	at := slices.IndexFunc(plugins, func(p *marketplace.Plugin) bool { return p.Name == r.Plugin })
	if at < 0 && r.within != "." {
		at = slices.IndexFunc(plugins, func(p *marketplace.Plugin) bool { return p.OwnName == r.Plugin })
	}
	if at < 0 {
		return nil
	}
	return plugins[at : at+1]
}

func (r *marketReading) addPlugin(p *marketplace.Plugin) {
	contents := p.Contents()
	if finding, isBroken := errors.AsType[skillmd.Finding](p.Err); isBroken {
		r.refuseForPlugin(finding)
		return
	}
	r.notes = append(r.notes, p.Skipped...)
	if len(contents) == 0 && p.IsListed() && r.wants(p.Dir) {
		r.note(p.Dir, "the plugin "+skill.Quote(p.Name)+" has no skills, commands or other parts")
	}
	for _, c := range contents {
		for _, name := range []string{c.Listed, c.InTree()} {
			for ; name != "."; name = path.Dir(name) {
				r.taken[name] = true
			}
		}
		if r.wants(c.Listed) || r.wants(p.Path) {
			r.addContent(c.Folder, cmp.Or(r.Plugin, p.Name))
		}
	}
}

func (r *marketReading) addContent(folder *skillmd.Folder, plugin string) {
	s := found{folder: folder, fetched: r.fetched}
	s.from, s.root = r.locate(folder)
	if s.from != nil {
		s.from.Plugin = plugin
		if r.dir.Path != "." {
			s.from.Dir = path.Join(s.from.Dir, r.dir.Path)
		}
	}
	if r.Plugin == "" {
		s.collection = skill.Slug(plugin)
	}
	r.addSkill(s)
}

// refuseForPlugin refuses a file without which nobody can tell what some plugin has. None of its skills has left then.
func (f *Finder) refuseForPlugin(finding skillmd.Finding) {
	finding.Code, finding.Severe = cmp.Or(finding.Code, skill.Invalid), true
	finding.Message = strings.TrimPrefix(finding.Message, "skipped: ")
	f.Refused = append(f.Refused, finding)
	f.hasBrokenPlugin = true
}

func (r *marketReading) note(name, reason string) {
	r.notes = append(r.notes, skillmd.Finding{File: r.tree.Show(name), Message: "skipped: " + reason})
}

// noteRest says what was passed over outside the plugins' contents. For one plugin, that is only what lies in it.
func (r *marketReading) noteRest(plugins []*marketplace.Plugin) {
	dir := r.dir.Real
	if r.Plugin == "" {
		r.noteOtherPlugins()
		r.noteStraySkills()
	} else if len(plugins) == 1 && r.wants(plugins[0].Dir) {
		dir = plugins[0].Dir
	}
	known := map[string]bool{}
	for name := range r.taken {
		known[r.tree.Show(name)] = true
	}
	for _, note := range r.notes {
		known[note.File] = true
	}
	for _, finding := range r.tree.Skipped {
		if r.tree.IsAbout(finding, dir) && !known[finding.File] {
			r.Skipped = append(r.Skipped, finding)
		}
	}
	for _, finding := range r.tree.Refused {
		if r.tree.IsAbout(finding, dir) {
			r.Refused = append(r.Refused, finding)
		}
	}
}

func (r *marketReading) noteOtherPlugins() {
	for _, finding := range r.market.Skipped {
		if r.tree.IsAbout(finding, r.dir.Real) {
			r.notes = append(r.notes, finding)
		}
	}
	if names := r.market.Remote; names != nil && r.within == "." {
		r.note(".", "these plugins lie in other repositories: "+skill.ListNames(names, len(names)))
	}
	if names := r.market.Missing; names != nil && r.within == "." {
		r.note(".", "the folders of these plugins are missing: "+skill.ListNames(names, len(names)))
	}
}

func (r *marketReading) noteStraySkills() {
	isContent := map[string]bool{}
	for _, s := range r.skills {
		isContent[s.folder.Path()] = true
	}
	for _, folder := range r.tree.Folders {
		dir := folder.InTree()
		if isContent[folder.Path()] || !r.wants(dir) || r.market.IsUnknown(dir) {
			continue
		}
		around := r.market.Around(dir)
		if around != nil && around.Err != nil {
			continue
		}
		reason := "skipped: it is in no plugin"
		if around != nil {
			reason += "; to add it to " + skill.Quote(around.Name) + `, list its folder under "skills"`
		}
		r.notes = append(r.notes, skillmd.Finding{File: folder.Path(), Message: reason})
	}
}

// refuseEmpty says why nothing was found.
func (r *marketReading) refuseEmpty(plugins []*marketplace.Plugin) {
	var message string
	switch m := r.market; {
	case len(plugins) == 0 && slices.Contains(m.Remote, r.Plugin):
		message = "the plugin " + skill.Quote(r.Plugin) + " now lies in another repository; import that one"
	case len(plugins) == 0 && r.Plugin != "":
		message = "it no longer has the plugin " + skill.Quote(r.Plugin)
	case len(m.Plugins)+len(m.Remote)+len(m.Missing)+len(m.Skipped) == 0:
		message = "it has no plugin: no marketplace.json lists one, and no folder has " + skill.PluginManifest +
			"; to import plain skills, leave out --by-plugin"
	case len(r.notes) > 0:
		message = "no plugin has anything to import (" + r.notes[0].File + ": " +
			strings.TrimPrefix(r.notes[0].Message, "skipped: ") + ")"
	default:
		message = "no plugin has any skills, commands or other parts in it"
	}
	if r.Prune {
		message += ", so nothing was pruned" + archiveByHand
	}
	r.refuse(r.tree.Show(r.dir.Path), "%s", message)
}

// noteOfParts says so if a plain import reads a plugin that has more than skills.
func (f *Finder) noteOfParts(tree *skillmd.Tree) {
	has := func(name string) bool { _, err := tree.Find(name); return name != "" && err == nil }
	hasKind := func(kind *skill.PartKind) bool { return has(kind.Place) }
	isPlugin := !tree.IsFile() && has(skill.PluginManifest)
	if isPlugin && (has("commands") || slices.ContainsFunc(skill.PartKinds, hasKind)) {
		f.skip(tree.Show("."), "it is a plugin, and only its skills are read; `import --by-plugin` takes its other parts too")
	}
}
