package dirsync

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// ExportAll exports every collection that the caller sees, and their private skills, each to a folder of dir.
func ExportAll(ctx context.Context, c *client.Client, dir string, force bool) ([]skilldir.Result, error) {
	response, err := client.ListCollections(ctx, c)
	if err != nil {
		return nil, err
	}
	var all []skillmd.Exported
	for _, collection := range response.Collections {
		all = append(all, skillmd.Exported{
			Name: collection.Name, Description: collection.Description,
			Visibility: skill.Visibility(collection.Visibility),
		})
	}
	all = append(all, skillmd.Exported{Name: skill.PrivateName})
	// The index comes first, so that even an export that was cut short is never imported as one collection.
	if err := writeIndex(dir, all); err != nil {
		return nil, err
	}
	results := []skilldir.Result{}
	for _, one := range all {
		e := Export{
			Client: c.In(skill.Alone(one.Name)), Dir: filepath.Join(dir, one.Name), Layer: skill.Commons, Force: force,
		}
		if one.Name == skill.PrivateName {
			e.Client, e.Layer = c.In(&skill.Scope{Commons: new(false)}), skill.Private
		}
		written, err := e.Run(ctx)
		if err != nil {
			return nil, fmt.Errorf("export %s: %w", one.Name, err)
		}
		if len(written) == 0 && !one.HasContent(dir) {
			_ = os.Remove(e.Dir) // an empty folder does no harm
		}
		results = append(results, written...)
	}
	return results, nil
}

// writeIndex also keeps the collections of an earlier export whose folders are still there.
func writeIndex(dir string, all []skillmd.Exported) error {
	index := skillmd.Index{Collections: slices.Clone(all)}
	earlier, err := skillmd.ReadIndex(dir)
	if err != nil {
		return err
	}
	if earlier != nil {
		for _, old := range earlier.Collections {
			isGone := !slices.ContainsFunc(all, func(c skillmd.Exported) bool { return c.Name == old.Name })
			if isGone && old.HasContent(dir) {
				index.Collections = append(index.Collections, old)
			}
		}
	}
	data, err := json.MarshalIndent(index, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(filepath.Join(dir, skillmd.IndexName), safefile.Shared, append(data, '\n'))
}
