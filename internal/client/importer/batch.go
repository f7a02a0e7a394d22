package importer

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// These keep a batch well under the server's limits, and short for other writers.
const (
	batchSkills = 500
	batchFiles  = 5000
	batchBytes  = 4 << 20
)

// A batch is the skills of one request.
type batch struct {
	*Importer
	collection string
	// absent says that the collection does not exist, so that nothing can be sent.
	absent       bool
	target       destination
	checkpoints  skill.Checkpoints
	inputs       []client.ImportSkillInput
	paths        []string
	files, bytes int
	// pending brings the reply to the request before; nil if none is under way.
	pending <-chan reply
}

// A reply is what became of a batch.
type reply struct {
	paths   []string
	results []client.ImportResult
	version string
	err     error
}

func (b *batch) add(ctx context.Context, c *candidate, bundle *skill.Bundle) error {
	// Frontmatter weighs more, because the server also bounds the number of JSON values.
	size := len(bundle.Body) + len(bundle.Description) +
		16*(len(bundle.Frontmatter)+len(strings.Join(bundle.ToolWhitelist, ",")))
	for _, f := range bundle.Files {
		size += f.Size
	}
	if len(b.inputs) == batchSkills ||
		len(b.inputs) > 0 && (b.bytes+size > batchBytes || b.files+len(bundle.Files) > batchFiles) {
		if err := b.start(ctx); err != nil {
			return err
		}
	}
	input := client.NewImportSkillInput(bundle)
	input.Source = c.from
	input.Commit = b.commitOf(ctx, c)
	input.Replaces = c.replaces
	b.inputs = append(b.inputs, input)
	b.paths = append(b.paths, c.file)
	b.bytes += size
	b.files += len(bundle.Files)
	return nil
}

// flush sends what is left, and waits for all results.
func (b *batch) flush(ctx context.Context) error {
	if err := b.start(ctx); err != nil {
		return err
	}
	return b.collect()
}

// start sends the batch in the background, so that the next one is read from disk meanwhile.
// It first waits for the one before.
func (b *batch) start(ctx context.Context) error {
	if err := b.collect(); err != nil {
		return err
	}
	key := b.key()
	inputs := b.inputs
	paths := b.paths
	pending := make(chan reply, 1)
	go func() {
		results, version, err := b.send(ctx, key, inputs)
		pending <- reply{paths, results, version, err}
	}()
	b.pending = pending
	b.inputs, b.paths, b.files, b.bytes = nil, nil, 0, 0
	return nil
}

// collect waits for the request that is under way, if there is one, and adds its results to the report.
func (b *batch) collect() error {
	if b.pending == nil {
		return nil
	}
	r := <-b.pending
	b.pending = nil
	for i, result := range r.results {
		if result.Message != nil {
			result.Message = new(r.paths[i] + ": " + client.WithAdvice(*result.Message, result.Remedy))
		}
		b.Results = append(b.Results, Result{result, r.paths[i], b.collection})
	}
	b.Version = cmp.Or(r.version, b.Version)
	return r.err
}

// send must leave the report alone, since it runs beside the reading.
func (b *batch) send(
	ctx context.Context, key string, inputs []client.ImportSkillInput,
) (results []client.ImportResult, version string, _ error) {
	if b.absent {
		for _, input := range inputs {
			results = append(results, client.ImportResult{Name: input.Name, Outcome: Created})
		}
		return results, "", nil
	}
	var prefer *string
	if b.Prefer != "" {
		prefer = &b.Prefer
	}
	response, err := client.ImportSkills(ctx, b.Client, append([]client.ImportSkillInput{}, inputs...),
		b.layer(), &b.collection, b.Force, b.DryRun, b.Propose, b.Note, key, prefer, b.checkpoints)
	if err != nil {
		return nil, "", b.withAdvice(err, b.collection)
	}
	return response.ImportSkills.Results, response.ImportSkills.Version, nil
}

// key makes one batch of a collection's proposals, and the same one when the import is repeated.
func (b *batch) key() string {
	parts := []string{collectionName(b.collection)}
	for _, source := range b.sources() {
		parts = append(parts, source.URL, source.Dir)
	}
	if len(parts) == 1 {
		parts = append(parts, b.locations...)
	}
	return skill.HashOf(parts...).String()
}
