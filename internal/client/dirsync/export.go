package dirsync

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Export writes the skills of one layer as they are stored, each in a folder of Dir.
// Layers are not mixed, since importing the mixture would publish private skills.
type Export struct {
	Client *client.Client
	Dir    string
	Layer  skill.Layer
	// Chosen names the skills. Without any, all are written.
	Chosen []string
	// Force replaces a folder that exists and differs.
	Force bool

	plugin *exportedPlugin
}

// Run writes the folders.
func (e Export) Run(ctx context.Context) ([]skilldir.Result, error) {
	dir, err := safefile.Lock(e.Dir, safefile.Shared)
	if err != nil {
		return nil, err
	}
	defer dir.Unlock()
	if err := skilldir.Recover(e.Dir); err != nil {
		return nil, err
	}
	if e.plugin, err = e.fetchPlugin(ctx); err != nil {
		return nil, err
	}
	if len(e.Chosen) == 0 { // an export is of what was chosen, and a required collection would hide some of that
		e.Client = e.Client.Adjusted(func(s *skill.Scope) { s.RequiredCollections = new(false) })
	}
	results, err := e.writeAll(ctx)
	if err != nil || e.Layer == skill.Private || len(e.Chosen) > 0 {
		return results, err
	}
	ofPlugin, err := e.writePlugin(ctx, dir)
	if err != nil {
		return nil, err
	}
	return e.withPrivateSkipped(ctx, append(results, ofPlugin...))
}

func (e Export) writeAll(ctx context.Context) ([]skilldir.Result, error) {
	results := []skilldir.Result{}
	queue := writeQueue{client: e.Client}
	for s, err := range e.fetch(ctx) {
		if err != nil {
			return nil, err
		}
		d := s.Delivery(skill.CLI)
		if d.Layer() != e.Layer {
			if e.Layer == skill.Commons {
				results = append(results, e.skippedPrivate(d.Name))
			} else if len(e.Chosen) > 0 {
				return nil, skill.Errorf(skill.NotFound, "%q is shared; export it without --private", d.Name)
			}
			continue
		}
		if d.IsParts() {
			return nil, skill.Errorf(skill.Invalid,
				"a plugin's parts are exported with its whole collection; name no skill, and give --collection")
		}
		e.plugin.hasPluginSkill = e.plugin.hasPluginSkill || d.Source != nil && d.Source.Plugin != ""
		if s.Aliased() {
			results = append(results, skilldir.NewResult(e.folderOf(d.Name), skilldir.Skipped,
				"another skill has the folder of %s; --collection exports it", s.Name))
			continue
		}
		if err := skilldir.Admit(d); err != nil {
			return nil, fmt.Errorf("export %q: %w", d.Name, err)
		}
		target := e.folderOf(d.Name)
		files := d.SourceFiles()
		err := queue.add(ctx, target, files, func() error {
			result, err := e.write(target, files)
			if err != nil {
				return fmt.Errorf("export %q: %w", d.Name, err)
			}
			result.Message = cmp.Or(result.Message, d.LeftOut())
			results = append(results, result)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	err := queue.flush(ctx)
	return results, err
}

func (e Export) folderOf(name string) string { return filepath.Join(e.Dir, e.plugin.folderOf(name)) }

// withPrivateSkipped names the private skills that an export of the commons passed over.
func (e Export) withPrivateSkipped(ctx context.Context, results []skilldir.Result) ([]skilldir.Result, error) {
	list, err := e.Client.ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	for _, s := range list.Nodes {
		if s.Provenance.Layer != string(skill.Private) {
			continue
		}
		skipped := e.skippedPrivate(s.Name)
		if slices.ContainsFunc(results, func(r skilldir.Result) bool { return r.Path == skipped.Path }) {
			skipped.Message = "the folder has the commons skill, and not your private one; " +
				"--private exports your private skills"
		}
		results = append(results, skipped)
	}
	return results, nil
}

func (e Export) skippedPrivate(name string) skilldir.Result {
	return skilldir.NewResult(e.folderOf(name), skilldir.Skipped,
		"it is private; --private exports your private skills")
}

// fetch yields the chosen skills, or all. For the commons, a private skill hides none.
func (e Export) fetch(ctx context.Context) iter.Seq2[*client.Skill, error] {
	inLayer := e.Client
	if e.Layer == skill.Commons {
		inLayer = e.Client.Shared()
	}
	if len(e.Chosen) == 0 {
		return inLayer.FetchAll(ctx, skill.CLI)
	}
	return func(yield func(*client.Skill, error) bool) {
		for _, ref := range e.Chosen {
			response, err := client.GetSkill(ctx, inLayer, inLayer.Scope(), ref, false, string(skill.CLI))
			if client.HasCode(err, skill.NotFound) && inLayer != e.Client { // it may be private
				response, err = client.GetSkill(ctx, e.Client, e.Client.Scope(), ref, false, string(skill.CLI))
			}
			if !yield(response.FindSkill, err) {
				return
			}
		}
	}
}

func (e Export) write(target string, files []delivery.File) (skilldir.Result, error) {
	judge := func(path string) (skilldir.Inspection, string, error) { return e.judge(path, files) }
	result := skilldir.Result{Path: target, Outcome: skilldir.Created}
	if skilldir.Exists(target) {
		found, obstacle, err := judge(target)
		if obstacle != "" || err != nil {
			return skilldir.Result{Path: target, Outcome: skilldir.Kept, Message: obstacle}, err
		}
		if len(found.Foreign) > 0 {
			result.Message = found.Foreign[0] + " is no part of the skill, and stays"
		}
		if !e.differs(found) {
			result.Outcome = skilldir.Unchanged
			return result, nil
		}
		result.Outcome = skilldir.Updated
	}
	obstacle, err := skilldir.Write(target, files, skilldir.Options{Judge: judge})
	if obstacle != "" {
		return skilldir.Result{Path: target, Outcome: skilldir.Kept, Message: obstacle}, err
	}
	return result, err
}

func (e Export) judge(path string, files []delivery.File) (found skilldir.Inspection, obstacle string, err error) {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return found, "it exists and is not a folder; move it away", err
	}
	found, err = skilldir.Inspect(path, delivery.Listing(files))
	if at := slices.Index(found.Foreign, skill.ExamplesName); at >= 0 { // the skill has lost its last example
		found.Foreign = slices.Delete(found.Foreign, at, at+1)
		found.Edited = append(found.Edited, skill.ExamplesName)
	}
	if e.differs(found) && !e.Force {
		obstacle = "it exists and differs; --force replaces it"
	}
	return found, obstacle, err
}

// differs counts a run bit too many only with Force, since some file systems give one to every file.
func (e Export) differs(found skilldir.Inspection) bool {
	return len(found.Edited) > 0 || found.Missing > 0 || len(found.LostRunBit) > 0 ||
		e.Force && len(found.GainedRunBit) > 0
}
