package mirror

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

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
	for s, err := range fetch(ctx, c, chosen, layer) {
		if err != nil {
			return nil, err
		}
		if s.Provenance.Layer != string(layer) {
			if layer == skill.Commons {
				results = append(results, skippedPrivate(dir, s.Name))
			} else if len(chosen) > 0 {
				return nil, skill.Errorf(skill.NotFound, "%q is shared; export it without --private", s.Name)
			}
			continue
		}
		f, err := folderOf(ctx, c, s, func(c skill.Content) []byte { return skillmd.Export(&c) })
		var result Result
		if err == nil {
			if len(s.Examples) > 0 && !slices.ContainsFunc(f.Files, func(f skill.File) bool { return overlap(f.Path, skill.ExamplesName) }) {
				f.Attach(skill.ExamplesName, skillmd.FormatExamples(s.Examples), false)
			}
			result, err = f.export(dir, force)
		}
		if err != nil {
			return nil, fmt.Errorf("export %q: %w", s.Name, err)
		}
		result.Message = cmp.Or(result.Message, leftOut(s))
		results = append(results, result)
	}
	if layer == skill.Private || len(chosen) > 0 {
		return results, nil
	}
	return withPrivateSkipped(ctx, c, dir, results)
}

// withPrivateSkipped names the private skills that an export of the commons passed over.
func withPrivateSkipped(ctx context.Context, c *client.Client, dir string, results []Result) ([]Result, error) {
	list, err := c.ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	for _, s := range list.Nodes {
		if s.Provenance.Layer != string(skill.Private) {
			continue
		}
		skipped := skippedPrivate(dir, s.Name)
		if slices.ContainsFunc(results, func(r Result) bool { return r.Path == skipped.Path }) {
			skipped.Message = "the folder has the commons skill, and not your private one; --private exports your own layer"
		}
		results = append(results, skipped)
	}
	return results, nil
}

func skippedPrivate(dir, name string) Result {
	return Result{filepath.Join(dir, skill.FolderName(name)), Skipped, "it is private; --private exports your own layer"}
}

// fetch yields the chosen skills, or all. For the commons, a private skill hides none.
func fetch(ctx context.Context, c *client.Client, refs []string, layer skill.Layer) iter.Seq2[*client.Skill, error] {
	if len(refs) == 0 {
		return map[skill.Layer]*client.Client{skill.Commons: c.Shared(), skill.Private: c}[layer].FetchAll(ctx, skill.CLI)
	}
	return func(yield func(*client.Skill, error) bool) {
		for _, ref := range refs {
			if !yield(fetchOne(ctx, c, ref, layer)) {
				return
			}
		}
	}
}

func fetchOne(ctx context.Context, c *client.Client, ref string, layer skill.Layer) (*client.Skill, error) {
	if layer == skill.Commons {
		if response, err := client.GetSkill(ctx, c, c.Shared().Scope(), ref, false, string(skill.CLI)); !client.HasCode(err, skill.NotFound) {
			return response.FindSkill, err
		}
	}
	response, err := client.GetSkill(ctx, c, c.Scope(), ref, false, string(skill.CLI))
	return response.FindSkill, err
}

func (f *folder) export(dir string, force bool) (Result, error) {
	target := filepath.Join(dir, f.name)
	if err := recoverSwap(dir, f.name); err != nil {
		return Result{}, err
	}
	judge := func(path string) (found inspection, obstacle string, err error) {
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			return found, "it exists and is not a folder; move it away", err
		}
		found, err = inspect(path, f.Files)
		if at := slices.Index(found.foreign, skill.ExamplesName); at >= 0 { // the skill has lost its last example
			found.foreign, found.edited = slices.Delete(found.foreign, at, at+1), append(found.edited, skill.ExamplesName)
		}
		if found.differs() && !force {
			obstacle = "it exists and differs; --force replaces it"
		}
		return found, obstacle, err
	}
	result := Result{Path: target, Outcome: Created}
	if exists(target) {
		found, obstacle, err := judge(target)
		if obstacle != "" || err != nil {
			return Result{target, Kept, obstacle}, err
		}
		if result.Outcome = Updated; len(found.foreign) > 0 {
			result.Message = fmt.Sprintf("%s is no part of the skill, and stays", found.foreign[0])
		}
		if !found.differs() {
			result.Outcome = Unchanged
			return result, nil
		}
	}
	obstacle, err := f.place(dir, judge)
	if obstacle != "" {
		return Result{target, Kept, obstacle}, err
	}
	return result, err
}
