package importer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// These keep a batch well under the server's limits, and short for other writers.
const (
	batchSkills = 200
	batchFiles  = 5000
	batchBytes  = 4 << 20
)

// A batch is the skills of one request.
type batch struct {
	*Importer
	collection string
	// absent says that the collection does not exist, so that nothing can be sent.
	absent       bool
	inputs       []client.ImportSkillInput
	paths        []string
	files, bytes int
}

func (b *batch) add(ctx context.Context, c *candidate, bundle *skill.Bundle) error {
	// Frontmatter weighs more, because the server also bounds the number of JSON values.
	size := len(bundle.Body) + len(bundle.Description) + 16*(len(bundle.Frontmatter)+len(strings.Join(bundle.ToolWhitelist, ",")))
	for _, f := range bundle.Files {
		size += f.Size
	}
	if len(b.inputs) == batchSkills || len(b.inputs) > 0 && (b.bytes+size > batchBytes || b.files+len(bundle.Files) > batchFiles) {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	input := client.NewImportSkillInput(bundle)
	input.Source, input.Replaces = c.from, c.replaces
	b.inputs, b.paths = append(b.inputs, input), append(b.paths, c.folder.Path())
	b.bytes, b.files = b.bytes+size, b.files+len(bundle.Files)
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	results, err := b.send(ctx)
	if err != nil {
		return err
	}
	for i, result := range results {
		if result.Message != nil {
			result.Message = new(b.paths[i] + ": " + *result.Message)
		}
		b.Results = append(b.Results, Result{result, b.paths[i], b.collection})
	}
	b.inputs, b.paths, b.files, b.bytes = nil, nil, 0, 0
	return nil
}

func (b *batch) send(ctx context.Context) (results []client.ImportResult, _ error) {
	if b.absent {
		for _, input := range b.inputs {
			results = append(results, client.ImportResult{Name: input.Name, Outcome: Created})
		}
		return results, nil
	}
	layer, collection := skill.Commons, &b.collection
	if b.Private {
		layer = skill.Private
	}
	response, err := client.ImportSkills(ctx, b.Client, append([]client.ImportSkillInput{}, b.inputs...), string(layer), collection, b.Force, b.DryRun,
		b.Propose, b.Note, b.key())
	switch {
	case client.HasCode(err, skill.Forbidden) && !b.Private:
		return nil, fmt.Errorf("%w; --private imports into your own layer", err)
	case client.HasCode(err, skill.NotFound):
		return nil, fmt.Errorf("%w\n`skillgraph collection create %s` makes it", err, skill.Slug(b.collection))
	case err != nil:
		return nil, err
	}
	b.Version = response.ImportSkills.Version
	return response.ImportSkills.Results, nil
}

// key makes one batch of a collection's proposals, and the same one when the import is repeated.
func (b *batch) key() string {
	parts := []string{skill.Slug(cmp.Or(b.collection, skill.CommonsName))}
	for _, source := range b.sources() {
		parts = append(parts, source.URL, source.Dir)
	}
	if len(parts) == 1 {
		parts = append(parts, b.locations...)
	}
	return skill.HashOf(parts...).String()
}
