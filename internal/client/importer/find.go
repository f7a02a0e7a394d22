// Package importer finds skills in folders, zips and git repositories, and publishes them.
package importer

import (
	"cmp"
	"fmt"
	"io"
	"slices"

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
	// Exclude has patterns for what to leave out, beside those that the collection remembers.
	Exclude []string
	// Prefer is the side, as the API names it, that settles each conflict of a merge; empty for neither.
	Prefer string

	Collection                                   string
	Private, Force, DryRun, Prune, SlashCommands bool
	// Propose makes proposals even where review is off. Note goes with each.
	Propose bool
	Note    string
	// Folders are those that the person has added on this machine. A pull reads no other folder that a source names.
	Folders []string
	// CommandsForNew is SlashCommands for the skills that a pull brings for the first time.
	CommandsForNew bool
	// keepCommands leaves a skill the slash command that an earlier SlashCommands gave it.
	keepCommands bool
	// formerPlugin is the name that Plugin had at the last import, if that was another.
	formerPlugin string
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
	// excluded says that it is passed over. Whatever the registry has of it stays as it is.
	excluded bool
}

// makesCollections reports whether the plugins of a source each go to a collection of their own.
func (o *Options) makesCollections() bool { return o.ByPlugin && o.Plugin == "" }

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
	// within is the only folder of a tree in which plugins are looked for.
	within string
	// hasBrokenPlugin says that nobody can tell what some plugin has, so that its skills may not have left.
	hasBrokenPlugin bool
	// withheld has the folders of the skills that a sparse checkout leaves out.
	withheld []string
	// locations are the absolute paths that were added.
	locations []string
	closers   []io.Closer
	// remotes has where each temporary folder was fetched from.
	remotes map[string]*source.Remote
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

func (f *Finder) addSkill(s found) {
	key := [2]string{cmp.Or(s.folder.Location(), realPath(s.folder.Path())), s.collection}
	if s.folder.IsParts() { // whose folder may be a skill's too
		key[0] += "/" + skill.PartsName
	}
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

func (f *Finder) coverage() coverage {
	return coverage{sources: f.sources(), plugins: skill.Distinct([]string{f.Plugin, f.formerPlugin})}
}

func (f *Finder) noteRemote(root string, remote source.Remote) {
	if f.remotes == nil {
		f.remotes = map[string]*source.Remote{}
	}
	f.remotes[root] = &remote
}
