package importer

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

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
