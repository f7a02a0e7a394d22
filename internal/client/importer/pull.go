package importer

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A puller is one pull in progress.
type puller struct {
	client  *client.Client
	options Options
	report  *Report
	note    func(string)
	fetched map[source.Remote]*source.Fetched
	markets map[marketKey]*market
}

// Pull imports the sources of some collections again.
// It fetches each repository once, and tells note of each before it does.
func Pull(
	ctx context.Context, c *client.Client, collections []client.Collection, options Options, report *Report,
	note func(string),
) error {
	options.keepCommands = true
	p := &puller{c, options, report, note, map[source.Remote]*source.Fetched{}, map[marketKey]*market{}}
	defer func() {
		for _, f := range p.fetched {
			_ = f.Close() // a temporary folder
		}
	}()
	for _, collection := range collections {
		sources := outermost(collection.Sources)
		for _, s := range sources {
			if err := p.pull(ctx, collection.Name, s, sources); err != nil {
				return err
			}
		}
	}
	p.nameNewPlugins()
	if !options.DryRun {
		report.dropRepeatedWarnings()
	}
	return nil
}

// dropRepeatedWarnings forgets those about the skills that did not change, since their last import gave the same.
// Severe ones, such as that of a credential, are repeated until they are mended.
func (r *Report) dropRepeatedWarnings() {
	unchanged := map[string]bool{}
	for _, result := range r.Results {
		unchanged[result.File] = result.Outcome == Unchanged
	}
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w skillmd.Finding) bool { return unchanged[w.File] && !w.Severe })
}

// pull imports one of a collection's sources. It fails only if the other sources cannot be pulled either.
func (p *puller) pull(ctx context.Context, collection string, s *skill.Sourced, all []*skill.Sourced) error {
	folder, isFolder := strings.CutPrefix(s.URL, folderPrefix)
	if isFolder && !slices.Contains(p.options.Folders, folder) || !isFolder && !source.IsURL(s.URL) {
		p.report.warn(s.URL, "skipped: it is a name and no URL; import its folder again")
		return nil
	}
	options := p.options
	options.Collection, options.Plugin, options.ByPlugin = collection, s.Plugin, s.Plugin != ""
	im := &Importer{Finder: &Finder{Options: options}, Report: p.report, Client: p.client, Progress: func() {}}
	defer im.Close()
	if err := im.Check(ctx); err != nil {
		return err
	}
	if isFolder {
		p.note(folder)
		im.SourceName = s.URL
		if err := im.Add(ctx, folder); err != nil {
			im.reject("", skillmd.Finding{File: collection, Message: err.Error(), Code: skill.Invalid})
			return nil
		}
		return im.Run(ctx)
	}
	remote := source.Remote{URL: s.URL, Ref: s.Ref}
	if slices.ContainsFunc(all, func(other *skill.Sourced) bool { return isRival(s, other) }) {
		message := remote.String() + " was not pulled, since some skills here came from another ref of it; " +
			"import the one to follow, with --prune"
		im.reject("", skillmd.Finding{File: collection, Message: message, Code: skill.Conflict})
		return nil
	}
	if p.fetched[remote] == nil {
		p.note(remote.String())
		f, err := source.Fetch(ctx, remote)
		if err != nil {
			im.reject("", skillmd.Finding{File: collection, Message: err.Error(), Code: skill.Unavailable})
			return nil
		}
		p.fetched[remote] = f
	}
	if im.ByPlugin {
		if err := p.followPlugin(ctx, im, marketKey{remote, s.Path}); err != nil {
			return err
		}
	}
	im.AddFetched(remote, p.fetched[remote], s.Path)
	return im.Run(ctx)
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
