package importer

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Restore imports each folder of an export of all collections into the collection that it came from,
// and makes those that are missing. One that is refused does not stop the others.
func Restore(
	ctx context.Context, c *client.Client, dir string, index *skillmd.Index, options Options, report *Report,
) error {
	response, err := client.ListCollections(ctx, c)
	if err != nil {
		return err
	}
	for _, exported := range index.Collections {
		options.Collection, options.Private = exported.Name, exported.Name == skill.PrivateName
		if options.Private {
			options.Collection = ""
		}
		im := &Importer{Finder: &Finder{Options: options}, Report: report, Client: c, Progress: func() {}}
		err := im.restore(ctx, dir, exported, response.Collections)
		im.Close()
		if client.IsOutage(err) || err != nil && ctx.Err() != nil {
			return err
		} else if err != nil {
			im.reject("", skillmd.Finding{
				File: filepath.Join(dir, exported.Name), Message: err.Error(), Code: skill.AsError(err).Code,
			})
		}
	}
	return nil
}

func (im *Importer) restore(
	ctx context.Context, dir string, exported skillmd.Exported, existing []client.Collection,
) error {
	at := slices.IndexFunc(existing, func(c client.Collection) bool { return c.Name == exported.Name })
	isMissing := at < 0 && !im.Private
	if at >= 0 && exported.Visibility == skill.Members && existing[at].Visibility != string(skill.Members) {
		return skill.Errorf(skill.Conflict,
			"only members could read these skills, and everyone reads the collection %s; "+
				"to publish them there, name this folder, with --collection", exported.Name)
	}
	if isMissing && !im.DryRun {
		settings := client.CollectionInput{Description: &exported.Description}
		if exported.Visibility != "" {
			settings.Visibility = new(string(exported.Visibility))
		}
		if _, err := client.CreateCollection(ctx, im.Client, exported.Name, settings); err != nil {
			return err
		}
	}
	if isMissing {
		im.Collections = append(im.Collections, exported.Name)
	}
	if !exported.HasContent(dir) {
		return nil
	}
	if _, err := os.Stat(filepath.Join(dir, exported.Name, skill.PluginManifest)); err == nil && !im.Private {
		im.ByPlugin, im.Plugin = true, exported.Name
	}
	if err := im.Add(ctx, filepath.Join(dir, exported.Name)); err != nil {
		return err
	}
	if isMissing && im.DryRun {
		return im.publish(ctx, "", im.read(), true)
	}
	return im.Run(ctx)
}
