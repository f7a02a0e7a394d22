package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const bySync = "sync"

// Mirror keeps a folder of native skills in step with a registry.
type Mirror struct {
	Client *client.Client
	Dir    string
	// Chosen names the skills to write; empty for all.
	Chosen []string
}

// Synced is what one pass did.
type Synced struct {
	Version string   `json:"version"`
	Results []Result `json:"results"`
	// Unknown holds the chosen names that the registry lacks.
	Unknown []string `json:"unknown,omitempty"`
}

// Sync writes the skills that changed, and removes those that left the registry.
func (m Mirror) Sync(ctx context.Context) (*Synced, error) {
	unlock, err := lock(m.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	list, err := m.Client.ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	synced := &Synced{Version: list.Version}
	if synced.Results, err = m.removeDeparted(list.Nodes); err != nil {
		return nil, err
	}
	wanted, unknown := choose(list.Nodes, m.Chosen)
	for _, s := range wanted {
		result, err := m.syncOne(ctx, s)
		if client.HasCode(err, skill.NotFound) {
			continue // it left since the list was read
		} else if err != nil {
			return nil, fmt.Errorf("sync %q: %w", s.Name, err)
		}
		synced.Results = append(synced.Results, result)
	}
	synced.Unknown = unknown
	return synced, nil
}

// lock prepares dir, and keeps other runs out of it.
func lock(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if unlock, err = lockedfile.MutexAt(filepath.Join(dir, ownPrefix+"lock")).Lock(); err != nil {
		return nil, err
	}
	if err := recoverSwaps(dir); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func choose(all []client.Summary, refs []string) (chosen []client.Summary, unknown []string) {
	if len(refs) == 0 {
		return all, nil
	}
	for _, ref := range skill.Distinct(refs) {
		if at := slices.IndexFunc(all, func(s client.Summary) bool { return s.Id == ref || s.Slug == skill.Slug(ref) }); at >= 0 {
			chosen = append(chosen, all[at])
		} else {
			unknown = append(unknown, ref)
		}
	}
	return chosen, unknown
}

func (m Mirror) removeDeparted(live []client.Summary) ([]Result, error) {
	folders := map[string]bool{}
	for _, s := range live {
		folders[skill.FolderName(s.Name)] = true
	}
	entries, err := os.ReadDir(m.Dir)
	if err != nil {
		return nil, err
	}
	results := []Result{}
	for _, entry := range entries {
		target := filepath.Join(m.Dir, entry.Name())
		if folders[entry.Name()] {
			continue
		}
		// A copy under another name is the user's, though it has the record too.
		if last := readRecord(target, bySync); last != nil && skill.FolderName(last.Name) == entry.Name() {
			result, err := unmanage(target, last)
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}

func (m Mirror) syncOne(ctx context.Context, listed client.Summary) (Result, error) {
	target := filepath.Join(m.Dir, skill.FolderName(listed.Name))
	if last := readRecord(target, bySync); last != nil && last.Digest == listed.Provenance.Digest &&
		!slices.ContainsFunc(last.Files, func(f skill.File) bool { return !exists(filepath.Join(target, f.Path)) }) {
		return Result{Path: target, Outcome: Unchanged}, nil
	}
	response, err := client.GetSkill(ctx, m.Client, listed.Id, false, string(skill.CLI))
	if err != nil {
		return Result{}, err
	}
	s := response.FindSkill
	f, err := folderOf(ctx, m.Client, s, func(c skill.Content) []byte { return skillmd.Native(c, s.Delivery(skill.CLI)) })
	if err != nil {
		return Result{}, err
	}
	return f.manage(m.Dir, record{By: bySync, Name: s.Name, Digest: s.Provenance.Digest})
}
