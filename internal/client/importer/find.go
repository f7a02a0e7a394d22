// Package importer finds skills in folders, zips and git repositories, and publishes them.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Options say what to read, and how to publish it.
type Options struct {
	// Path is the folder to read within each location. SourceName is recorded as the source, in place of git's remote.
	Path, SourceName string
	KeepIgnored      bool
	// ByPlugin puts each plugin's skills in a collection of its name.
	// With Plugin, only that one's are read, into Collection.
	ByPlugin bool
	Plugin   string

	Collection                                   string
	Private, Force, DryRun, Prune, SlashCommands bool
	// Propose makes proposals even where review is off. Note goes with each.
	Propose bool
	Note    string
	// keepCommands leaves a skill the slash command that an earlier SlashCommands gave it.
	keepCommands bool
}

// A found skill has yet to be read.
type found struct {
	folder *skillmd.Folder
	// from is nil without a source. root is that source's folder on disk.
	from *skill.Sourced
	root string
	// collection is empty for the one in the options.
	collection string
	// fetched says that it was read from a URL, and not from the user's disk.
	fetched bool
}

// Finder gathers what lies at some locations.
type Finder struct {
	Options
	Skipped, Refused []skillmd.Finding
	skills           []found
	// seen has the real paths of the skills, each with its collection.
	seen map[[2]string]bool
	// met counts the skills found, even again.
	met         int
	sourcesRead []skill.Source
	// withheld has the folders of the skills that a sparse checkout leaves out.
	withheld []string
	// locations are the absolute paths that were added.
	locations []string
	closers   []io.Closer
}

// Close lets go of all that was opened and fetched.
func (f *Finder) Close() {
	for _, closer := range slices.Backward(f.closers) {
		_ = closer.Close() // only read
	}
}

// Len is the number of skills found.
func (f *Finder) Len() int { return len(f.skills) }

func (f *Finder) refuse(where, format string, args ...any) {
	f.Refused = append(f.Refused, skillmd.Finding{
		File: where, Message: fmt.Sprintf(format, args...), Code: skill.Invalid, Severe: true,
	})
}

func (f *Finder) skip(where, format string, args ...any) {
	f.Skipped = append(f.Skipped, skillmd.Finding{File: where, Message: fmt.Sprintf(format, args...)})
}

// Add finds the skills at a path, or at URL#REF.
func (f *Finder) Add(ctx context.Context, location string) error {
	f.Path = path.Clean(filepath.ToSlash(f.Path))
	if !fs.ValidPath(f.Path) {
		return skill.Errorf(skill.Invalid, "the folder %s does not lie inside the source", skill.Quote(f.Path))
	}
	remote, isRemote := source.ParseRemote(location)
	if !isRemote {
		before := f.met + len(f.Refused)
		location = filepath.Join(location, f.Path)
		absolute, _ := filepath.Abs(location) // it only names a batch
		f.locations = append(f.locations, absolute)
		if err := f.addLocal(ctx, location); err != nil {
			return err
		}
		f.requireSome(location, before)
		return nil
	}
	fetched, err := source.Fetch(ctx, remote)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, fetched)
	f.AddFetched(remote, fetched, path.Join(remote.Dir, f.Path))
	return nil
}

const archiveByHand = "; if its skills are gone for good, `skillgraph archive` each"

func (f *Finder) requireSome(where string, before int) {
	switch {
	case f.met+len(f.Refused) > before:
	case f.Prune:
		f.refuse(where,
			"there is no SKILL.md in it or below it, so nothing was pruned: an empty source is more often a mistake than meant"+archiveByHand)
	default:
		f.refuse(where, "there is no SKILL.md in it or below it")
	}
}

// AddFetched finds the skills in a folder of a repository that was fetched.
func (f *Finder) AddFetched(remote source.Remote, fetched *source.Fetched, dir string) {
	label := strings.TrimSuffix(skill.WithoutCredentials(remote.URL)+"/"+dir, "/.")
	root := filepath.Join(fetched.Root, dir)
	if resolved, err := filepath.EvalSymlinks(root); err != nil || resolved != root || !fs.ValidPath(dir) {
		advice := ""
		if f.Prune {
			advice = archiveByHand
		}
		f.refuse(label, "the repository has no such folder, or it is a link%s", advice)
		return
	}
	before := f.met + len(f.Refused)
	from := skill.Source{URL: cmp.Or(f.SourceName, skill.WithoutCredentials(remote.URL)), Ref: remote.Ref}
	if dir != "." {
		from.Dir = dir
	}
	f.addTree(root, skillmd.Options{Label: label, Fetched: true},
		func(folder *skillmd.Folder) (*skill.Sourced, string) {
			inRepository, _ := filepath.Rel(fetched.Root, cmp.Or(folder.Location(), root)) // it was found there
			return &skill.Sourced{
				Source: from, Path: filepath.ToSlash(inRepository), Commit: fetched.Commit,
			}, fetched.Root
		})
	for _, name := range fetched.Submodules {
		if rest, inside := skill.Within(dir, name); inside {
			f.skip(label+"/"+rest, "skipped: it is a submodule; import its own URL")
		}
	}
	f.requireSome(label, before)
}

// addLocal fails if git cannot say which files are ignored, unless those are wanted too.
func (f *Finder) addLocal(ctx context.Context, location string) error {
	named := realPath(location)
	if info, err := os.Stat(named); err == nil && !info.IsDir() {
		named = filepath.Dir(named)
	}
	local := source.NewLocal(ctx, named)
	options := skillmd.Options{Ignored: local.Ignores, IgnoredIn: local.IgnoredIn, IgnoreErr: local.Err}
	if f.KeepIgnored {
		options = skillmd.Options{}
	}
	links := f.addTree(location, options, func(folder *skillmd.Folder) (*skill.Sourced, string) {
		place, tracked := source.Place{}, false
		if folder.Location() != "" {
			place, tracked = local.Locate(folder.Location())
		}
		switch {
		case f.SourceName != "" && !tracked:
			return &skill.Sourced{Source: skill.Source{URL: f.SourceName}, Path: folder.InTree()}, named
		case !tracked || cmp.Or(f.SourceName, place.URL) == "":
			return nil, ""
		case realPath(location) != named: // one file was named, and its neighbours were not
			place.Dir = place.Path
		}
		place.URL = cmp.Or(f.SourceName, place.URL)
		return &place.Sourced, place.Root
	})
	if withheld := local.Withheld(); withheld != nil {
		f.withheld = append(f.withheld, withheld...)
		f.skip(location, "skipped: a sparse checkout leaves out %s", skill.ListNames(withheld, len(withheld)))
	}
	switch {
	case local.Err() != nil && !f.KeepIgnored:
		return local.Err()
	case local.Err() != nil:
		f.skip(location, "git cannot read its checkout, so no source is recorded")
	case local.Warning != "":
		f.skip(location, "%s", local.Warning)
	}
	for _, link := range links {
		first := f.Len()
		if err := f.addLocal(ctx, link); err != nil {
			return err
		}
		f.placeLinked(f.skills[first:], location, link)
	}
	return nil
}

// placeLinked puts linked skills where their link is, in a source that the importer named.
func (f *Finder) placeLinked(linked []found, location, link string) {
	inTree, _ := filepath.Rel(location, link) // it was found there
	for i, s := range linked {
		if f.SourceName != "" {
			linked[i].from = &skill.Sourced{
				Source: skill.Source{URL: f.SourceName}, Path: path.Join(filepath.ToSlash(inTree), s.folder.InTree()),
			}
		}
	}
}

func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	absolute, _ := filepath.Abs(name) // what cannot be found is refused when it is opened
	return absolute
}

// addTree returns the tree's links to other skills. locate gives a skill's source, and that source's folder.
func (f *Finder) addTree(
	location string, options skillmd.Options, locate func(*skillmd.Folder) (*skill.Sourced, string),
) (links []string) {
	tree, err := skillmd.Open(location, options)
	if finding, ok := errors.AsType[skillmd.Finding](err); ok {
		f.Refused = append(f.Refused, finding)
		return nil
	}
	f.closers = append(f.closers, tree)
	f.Skipped = append(f.Skipped, tree.Skipped...)
	f.Refused = append(f.Refused, tree.Refused...)
	var market *source.Marketplace
	if label := cmp.Or(options.Label, location); f.ByPlugin {
		if market, err = source.ReadMarketplace(location); err != nil {
			f.refuse(label, "%v", err)
			return nil
		} else if len(market.Remote) > 0 && f.Plugin == "" {
			f.skip(label, "skipped: these plugins lie in other repositories: %s",
				skill.ListNames(market.Remote, len(market.Remote)))
		}
		if len(market.Missing) > 0 && f.Plugin == "" {
			f.skip(label, "skipped: the folders of these plugins are missing: %s",
				skill.ListNames(market.Missing, len(market.Missing)))
		}
	}
	for _, folder := range tree.Folders {
		s := found{folder: folder, fetched: options.Fetched}
		s.from, s.root = locate(folder)
		if market == nil {
			f.addSkill(s)
		} else {
			f.addToPlugins(s, market.PluginsOf(folder.InTree()))
		}
	}
	return tree.Links
}

func (f *Finder) addToPlugins(s found, plugins []string) {
	if len(plugins) == 0 && f.Plugin == "" {
		f.skip(s.folder.Path(), "skipped: it is in no plugin")
	}
	for _, plugin := range plugins {
		one := s
		if s.from != nil {
			one.from = new(*s.from)
			one.from.Plugin = plugin
		}
		if f.Plugin == "" {
			one.collection = skill.Slug(plugin)
		}
		if f.Plugin == "" || f.Plugin == plugin {
			f.addSkill(one)
		}
	}
}

func (f *Finder) addSkill(s found) {
	key := [2]string{cmp.Or(s.folder.Location(), realPath(s.folder.Path())), s.collection}
	if f.seen == nil {
		f.seen = map[[2]string]bool{}
	}
	f.met++
	if !f.seen[key] {
		f.seen[key] = true
		f.skills = append(f.skills, s)
	}
}

// sources returns those that were read, each once.
func (f *Finder) sources() []skill.Source {
	if f.sourcesRead == nil {
		seen := map[skill.Source]bool{}
		for _, s := range f.skills {
			if s.from != nil && !seen[s.from.Source] {
				seen[s.from.Source] = true
				f.sourcesRead = append(f.sourcesRead, s.from.Source)
			}
		}
	}
	return f.sourcesRead
}

func (f *Finder) coverage() coverage { return coverage{sources: f.sources(), plugin: f.Plugin} }
