package cli

import (
	"context"
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// importOrRestore is runImport, unless all that was named is an export of all collections.
func importOrRestore(ctx context.Context, a *app, c *client.Client, o importer.Options, locations []string) error {
	dir := filepath.Join(locations[0], o.Path)
	index, err := skillmd.ReadIndex(dir)
	if err != nil {
		return err
	}
	if index == nil || len(locations) > 1 || o.Collection != "" || o.Private {
		return runImport(ctx, a, c, o, locations)
	}
	o.Path, o.ByPlugin = "", false
	report := importer.NewReport()
	return reportImport(a, report, o, importer.Restore(ctx, c, dir, index, o, report))
}
