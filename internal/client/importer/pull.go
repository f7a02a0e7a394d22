package importer

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Pull imports the sources of some collections again.
// It fetches each repository once, and tells note of each before it does.
func Pull(
	ctx context.Context, c *client.Client, collections []client.Collection, options Options, report *Report,
	note func(string),
) error {
	fetched := map[source.Remote]*source.Fetched{}
	defer func() {
		for _, f := range fetched {
			_ = f.Close() // a temporary folder
		}
	}()
	options.keepCommands = true
	for _, collection := range collections {
		sources := outermost(collection.Sources)
		for _, s := range sources {
			remote := source.Remote{URL: s.URL, Ref: s.Ref}
			if !source.IsURL(s.URL) {
				report.Warnings = append(report.Warnings, skillmd.Finding{
					File: s.URL, Message: "skipped: it is a name and no URL; import its folder again",
				})
				continue
			}
			options.Collection = collection.Name
			options.Plugin = s.Plugin
			options.ByPlugin = s.Plugin != ""
			im := &Importer{Finder: &Finder{Options: options}, Report: report, Client: c, Progress: func() {}}
			if err := im.Check(ctx); err != nil {
				return err
			}
			if slices.ContainsFunc(sources, func(other *skill.Sourced) bool { return isRival(s, other) }) {
				const message = "%s was not pulled, since some skills here came from another ref of it; import the one to follow, with --prune"
				im.reject("", skillmd.Finding{
					File: collection.Name, Message: fmt.Sprintf(message, remote.String()), Code: skill.Conflict,
				})
				continue
			}
			if fetched[remote] == nil {
				note(remote.String())
				f, err := source.Fetch(ctx, remote)
				if err != nil { // the other sources still can be
					im.reject("", skillmd.Finding{File: collection.Name, Message: err.Error(), Code: skill.Unavailable})
					continue
				}
				fetched[remote] = f
			}
			im.AddFetched(remote, fetched[remote], s.Path)
			err := im.Run(ctx)
			im.Close()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// isRival reports whether two sources are different refs of the same skills, so that each would undo the other.
func isRival(a, b *skill.Sourced) bool {
	_, holds := skill.Within(a.Path, b.Path)
	_, isHeld := skill.Within(b.Path, a.Path)
	return (holds || isHeld) && a.Ref != b.Ref && a.Plugin == b.Plugin && skill.SameRepository(a.URL, b.URL)
}

// outermost leaves out each source that lies within another.
func outermost(all []client.Source) (kept []*skill.Sourced) {
	slices.SortStableFunc(all, func(a, b client.Source) int { return len(a.Path) - len(b.Path) })
	for _, one := range all {
		s := one.Sourced()
		within := slices.ContainsFunc(kept, func(outer *skill.Sourced) bool {
			_, inside := skill.Within(outer.Path, s.Path)
			return inside && outer.Ref == s.Ref && outer.Plugin == s.Plugin && skill.SameRepository(outer.URL, s.URL)
		})
		if !within {
			kept = append(kept, s)
		}
	}
	return kept
}
