package graph

import (
	"context"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (mutation) ImportSkills(ctx context.Context, skills []skillInput, layer skill.Layer, force, dryRun bool) (*registry.Imported, error) {
	bundles := make([]*skill.Bundle, len(skills))
	for i, in := range skills {
		bundles[i] = &skill.Bundle{Content: newContent(in)}
		files, _ := in["files"].([]model.FileInput)
		for _, f := range files {
			bundles[i].Attach(f.Path, f.Data, f.Executable)
		}
	}
	return session(ctx).Import(ctx, bundles, registry.ImportOptions{Layer: layer, Force: force, DryRun: dryRun})
}

type importResultFields struct{}

func (importResultFields) Code(_ context.Context, r *registry.ImportResult) (*string, error) {
	return nullable(string(r.Code)), nil
}

func (importResultFields) Message(_ context.Context, r *registry.ImportResult) (*string, error) {
	return nullable(r.Message), nil
}
