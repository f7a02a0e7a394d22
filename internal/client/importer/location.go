package importer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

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
	remote, isRemote, err := source.Resolve(ctx, location)
	if err != nil {
		return err
	}
	if s, isShorthand := source.ParseShorthand(location); isShorthand && !isRemote && path.Ext(location) == "" {
		f.refuse(location, "there is no such file or folder; to fetch it from GitHub, give the URL %s", s.URL)
		return nil
	}
	if !isRemote {
		before := f.tally()
		named := filepath.Join(location, f.Path)
		absolute, _ := filepath.Abs(named) // it only names a batch
		f.locations = append(f.locations, absolute)
		if err := f.addLocal(ctx, filepath.Join(location, f.treeFor(f.Path))); err != nil {
			return err
		}
		f.requireSome(named, before)
		return nil
	}
	fetched, err := source.Fetch(ctx, remote)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, fetched)
	f.AddFetched(remote, fetched, path.Join(fetched.Around(remote.Dir), f.Path))
	return nil
}

const archiveByHand = "; if its skills are gone for good, `skillgraph archive` each"

// A tally is how far a Finder had come.
type tally struct{ metOrRefused, skipped int }

func (f *Finder) tally() tally { return tally{f.met + len(f.Refused), len(f.Skipped)} }

// requireSome refuses a place in which nothing was found since before, and says why.
func (f *Finder) requireSome(where string, before tally) {
	if f.tally().metOrRefused > before.metOrRefused {
		return
	}
	message := skillmd.WhyNoSkill(f.Skipped[before.skipped:])
	if f.Prune {
		message += ", so nothing was pruned: an empty source is more often a mistake than meant" + archiveByHand
	}
	f.refuse(where, "%s", message)
}

// passOver names something that may hold skills, and is not read.
func (f *Finder) passOver(where, reason string) {
	f.Skipped = append(f.Skipped, skillmd.Finding{File: where, Message: "skipped: " + reason, HidesSkill: true})
}

// AddFetched finds the skills in a folder of a repository that was fetched.
func (f *Finder) AddFetched(remote source.Remote, fetched *source.Fetched, dir string) {
	f.noteRemote(fetched.Root, remote)
	before := f.tally()
	f.addFetched(remote, fetched, f.treeFor(dir))
	f.requireSome(labelIn(remote, dir), before)
}

// labelIn names a path of a remote repository in messages.
func labelIn(remote source.Remote, name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(skill.WithoutCredentials(remote.URL), "/")+"/"+name, "/.")
}

// addFetched follows the links that stay in the repository, as addLocal would in a checkout.
func (f *Finder) addFetched(remote source.Remote, fetched *source.Fetched, dir string) {
	inRepository := func(realPath string) string {
		name, _ := filepath.Rel(fetched.Root, realPath) // it was found there
		return filepath.ToSlash(name)
	}
	root, err := fetched.RealPath(filepath.Join(fetched.Root, dir))
	if err != nil {
		f.refuse(labelIn(remote, dir), "%s", f.whyMissing(fetched, dir, err))
		return
	}
	dir = inRepository(root)
	from := skill.Source{URL: cmp.Or(f.SourceName, skill.WithoutCredentials(remote.URL)), Ref: remote.Ref}
	if dir != "." {
		from.Dir = dir
	}
	options := skillmd.Options{
		Label: labelIn(remote, dir), Fetched: true, Files: fetched.Files, RealPath: fetched.RealPath,
	}
	links := f.addTree(root, options, func(folder *skillmd.Folder) (*skill.Sourced, string) {
		name := inRepository(cmp.Or(folder.Location(), root))
		return &skill.Sourced{Source: from, Path: name, Commit: fetched.Commit}, fetched.Root
	})
	for _, submodule := range fetched.Submodules() {
		if _, inside := skill.Within(dir, inRepository(submodule)); inside {
			f.passOver(labelIn(remote, inRepository(submodule)), "it is a submodule; import its own URL")
		}
	}
	for _, link := range links {
		f.addFetched(remote, fetched, inRepository(link))
	}
}

// whyMissing explains the failure to find a folder of a repository that was fetched.
func (f *Finder) whyMissing(fetched *source.Fetched, dir string, err error) string {
	for _, submodule := range fetched.Submodules() {
		if strings.HasPrefix(filepath.Join(fetched.Root, dir), submodule+string(filepath.Separator)) {
			return "it lies in the submodule " + filepath.Base(submodule) + "; import that one's own URL"
		}
	}
	if _, isMissing := errors.AsType[*fs.PathError](err); !isMissing {
		return "it is a link that leads to nothing in the repository"
	}
	if f.Prune {
		return "the repository has no such folder" + archiveByHand
	}
	return "the repository has no such folder"
}

// localAt returns what git knows of a location, and the real paths of the location and of the folder that has it.
// The first differs from realPath's for a link that git checked out as text.
func (f *Finder) localAt(ctx context.Context, location string) (local *source.Local, end, named string) {
	end = realPath(location)
	for seen := map[string]bool{}; !seen[end]; {
		seen[end] = true
		for named = end; isInFile(named); {
			named = filepath.Dir(named)
		}
		local = source.NewLocal(ctx, named)
		f.closers = append(f.closers, local)
		if further, err := local.RealPath(end); err == nil {
			end = further
		}
	}
	return local, end, named
}

// isInFile reports whether a path is that of a file, or leads through one, as it may through a link that is text.
func isInFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir() || errors.Is(err, syscall.ENOTDIR)
}

// addLocal fails if git cannot say which files are ignored, unless those are wanted too.
func (f *Finder) addLocal(ctx context.Context, location string) error {
	local, end, named := f.localAt(ctx, location)
	if end != realPath(location) {
		location = end
	}
	options := skillmd.Options{Files: local.Files, RealPath: local.RealPath}
	if !f.KeepIgnored {
		options.Ignored, options.IgnoredIn, options.IgnoreErr = local.Ignores, local.IgnoredIn, local.Err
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
		case end != named: // one file was named, and its neighbours were not
			place.Dir = place.Path
		}
		place.URL = cmp.Or(f.SourceName, place.URL)
		return &place.Sourced, place.Root
	})
	if withheld := local.Withheld(); withheld != nil {
		f.withheld = append(f.withheld, withheld...)
		f.passOver(location, "a sparse checkout leaves out "+skill.ListNames(withheld, len(withheld)))
	}
	for _, submodule := range local.Submodules() {
		if inTree, _ := filepath.Rel(end, submodule); filepath.IsLocal(inTree) {
			f.passOver(filepath.Join(location, inTree),
				"it is a submodule that is not checked out; run `git submodule update --init`")
		}
	}
	if edited := local.Overlooked(); len(edited) > 0 {
		f.skip(location, "git was told to overlook the changes to %s, so what is committed is read instead",
			skill.ListNames(edited, len(edited)))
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
