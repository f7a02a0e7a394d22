package harness

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Export writes the skills of one layer as they are stored, each in a folder of dir: the chosen ones, or all.
// Layers are not mixed, since importing the mixture would publish private skills.
// A folder that exists and differs is kept, unless force is set.
func Export(ctx context.Context, c *client.Client, dir string, layer skill.Layer, chosen []string, force bool) ([]Result, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	results := []Result{}
	for s, err := range fetch(ctx, c, chosen) {
		if err != nil {
			return nil, err
		}
		if s.Provenance.Layer != string(layer) {
			if layer == skill.Commons {
				results = append(results, Result{filepath.Join(dir, skill.FolderName(s.Name)), Skipped, "it is private; --private exports your own layer"})
			} else if len(chosen) > 0 {
				return nil, skill.Errorf(skill.NotFound, "%q is in the commons; export it without --private", s.Name)
			}
			continue
		}
		f, err := folderOf(ctx, c, s, func(c skill.Content) []byte { return skillmd.Export(&c) })
		var result Result
		if err == nil {
			result, err = f.export(dir, force)
		}
		if err != nil {
			return nil, fmt.Errorf("export %q: %w", s.Name, err)
		}
		results = append(results, result)
	}
	return results, nil
}

func fetch(ctx context.Context, c *client.Client, refs []string) iter.Seq2[*client.Skill, error] {
	if len(refs) == 0 {
		return c.FetchAll(ctx, string(skill.CLI))
	}
	return func(yield func(*client.Skill, error) bool) {
		for _, ref := range refs {
			if response, err := client.GetSkill(ctx, c, ref, false, string(skill.CLI)); !yield(response.FindSkill, err) {
				return
			}
		}
	}
}

func (f *folder) export(dir string, force bool) (Result, error) {
	target := filepath.Join(dir, f.name)
	if err := recoverSwap(dir, f.name); err != nil {
		return Result{}, err
	}
	if !exists(target) {
		return Result{Path: target, Outcome: Created}, f.place(dir, inspection{})
	}
	if info, err := os.Lstat(target); err != nil || !info.IsDir() {
		return Result{target, Kept, "it exists and is not a folder; move it away"}, err
	}
	found, err := inspect(target, f.Files)
	if err != nil {
		return Result{}, err
	}
	result := Result{Path: target, Outcome: Updated}
	if len(found.foreign) > 0 {
		result.Message = fmt.Sprintf("%s is no part of the skill, and stays", found.foreign[0])
	}
	switch {
	case len(found.edited) == 0 && found.missing == 0:
		result.Outcome = Unchanged
		return result, nil
	case !force:
		return Result{target, Kept, "it exists and differs; --force replaces it"}, nil
	}
	return result, f.place(dir, found)
}
