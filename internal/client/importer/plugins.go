package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// prepareCollections makes the collections of plugins that have none, or in a dry run says which it would.
// It adds an empty group for each plugin that has left the source,
// and refuses the skills of one whose collection is someone else's.
func (im *Importer) prepareCollections(
	ctx context.Context, groups map[string][]*candidate,
) (absent map[string]bool, _ error) {
	if !im.ByPlugin || im.Plugin != "" {
		return nil, nil
	}
	response, err := client.ListCollections(ctx, im.Client)
	if err != nil {
		return nil, err
	}
	existing := map[string]client.Collection{}
	for _, c := range response.Collections {
		existing[c.Name] = c
		if _, has := groups[c.Name]; !has && !im.hasBrokenPlugin && c.MayImport &&
			slices.ContainsFunc(c.Sources, im.hadPlugin) {
			groups[c.Name] = nil
		}
	}
	absent = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		c, exists := existing[name]
		switch {
		case exists && (!c.MayImport || name == skill.CommonsName):
			err = skill.Errorf(skill.Forbidden,
				"the collection %s exists, and is not yours to write; ask its maintainers", name)
		case exists:
			continue
		case im.DryRun:
			absent[name] = true
			err = nil
		default:
			_, err = client.CreateCollection(ctx, im.Client, name, client.CollectionInput{})
			if client.HasCode(err, skill.Conflict) {
				err = fmt.Errorf("%w: import this plugin's folder with --path and --collection", err)
			}
		}
		if client.IsOutage(err) || ctx.Err() != nil {
			if err == nil {
				err = ctx.Err()
			}
			return nil, err
		}
		if err == nil {
			im.Collections = append(im.Collections, name)
			continue
		}
		for _, c := range groups[name] {
			im.reject(c.Name, skillmd.Finding{File: c.file, Message: err.Error(), Code: skill.Conflict})
		}
		delete(groups, name)
	}
	return absent, nil
}

// hadPlugin reports whether a collection's source is a plugin of a repository that is being imported.
func (im *Importer) hadPlugin(s client.Source) bool {
	return s.Plugin != nil && im.coverage().covers(s.Sourced())
}

// asPluginHas returns a collection's skills as the import could have found them.
// One by plugin would find the parts too, and any other would not find commands, so those have not left.
func (b *batch) asPluginHas(ctx context.Context, stored []client.Summary) ([]client.Summary, error) {
	if !b.ByPlugin {
		return slices.DeleteFunc(stored, func(s client.Summary) bool {
			from := s.Provenance.Source.Sourced()
			return from != nil && from.Plugin != "" && strings.EqualFold(path.Ext(from.Path), ".md")
		}), nil
	}
	parts, err := b.Client.PartsOf(ctx, cmp.Or(b.collection, skill.CommonsName))
	if parts != nil {
		stored = append(stored, parts.Summary)
	}
	return stored, err
}

// noteParts keeps the names of a plugin's parts for the report.
func (b *batch) noteParts(bundle *skill.Bundle) {
	if !bundle.IsParts() {
		return
	}
	if b.Parts == nil {
		b.Parts = map[string][]skill.Part{}
	}
	b.Parts[b.collection] = bundle.Parts().List(bundle.Blobs)
}
