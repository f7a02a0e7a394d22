package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (mutation) ImportSkills(
	ctx context.Context, skills []skillInput, layer skill.Layer, collection *string, force, dryRun, propose bool,
	note, batch *string, prefer *registry.Side, checkpoints []skill.Checkpoint,
) (*registry.Imported, error) {
	incoming := make([]registry.Incoming, len(skills))
	for i, in := range skills {
		incoming[i] = incomingOf(in)
	}
	return session(ctx).Import(ctx, incoming, registry.ImportOptions{
		Target: targetOf(layer, collection), Force: force, DryRun: dryRun, Propose: propose, Note: orZero(note),
		Batch: orZero(batch), Prefer: orZero(prefer), Checkpoints: checkpoints,
	})
}

func (query) ImportRoute(
	ctx context.Context, layer skill.Layer, collection *string, propose bool,
) (model.Route, error) {
	options := registry.ImportOptions{Target: targetOf(layer, collection), Propose: propose}
	route, err := session(ctx).ImportRoute(ctx, options)
	if route == access.Propose {
		return model.RoutePropose, err
	}
	return model.RouteWrite, err
}

func (query) Checkpoints(ctx context.Context, collection *string) ([]registry.CollectionCheckpoint, error) {
	return session(ctx).Collections().Checkpoints(ctx, orZero(collection))
}

func incomingOf(in skillInput) registry.Incoming {
	bundle := &skill.Bundle{Content: newContent(in)}
	bundle.Examples, _ = in["examples"].([]string)
	bundle.Generated.Examples, _ = in["generatedExamples"].([]string)
	generatedFrom, _ := in["generatedFrom"].(*string)
	bundle.Generated.From = orZero(generatedFrom)
	files, _ := in["files"].([]model.FileInput)
	for _, f := range files {
		bundle.Attach(f.Path, f.Data, f.Executable)
	}
	from, _ := in["source"].(*skill.Sourced)
	replaces, _ := in["replaces"].(*string)
	commit, _ := in["commit"].(*skill.Commit)
	return registry.Incoming{Bundle: bundle, From: from, Commit: commit, Replaces: orZero(replaces)}
}

func targetOf(layer skill.Layer, collection *string) registry.Target {
	return registry.Target{Private: layer == skill.Private, Collection: orZero(collection)}
}

type importResultFields struct{}

func (importResultFields) Code(_ context.Context, r *registry.ImportResult) (*string, error) {
	return nullable(string(r.Code)), nil
}

func (importResultFields) Message(_ context.Context, r *registry.ImportResult) (*string, error) {
	return nullable(r.Message), nil
}

type remedyFields struct{}

func (remedyFields) Kind(_ context.Context, r *skill.Remedy) (string, error) {
	return string(r.Kind), nil
}
