package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A tree's top has the list of its files, and the skill as the server gave it.
const (
	manifestName = skillmd.WorkingPrefix + "tree.json"
	fetchedName  = skillmd.WorkingPrefix + "skill.json"
)

// verify reads the tree at top, and names its files that are missing or differ. It is nil if there is no tree.
func verify(top string) (t *tree, damaged []string) {
	if readJSON(filepath.Join(top, manifestName), &t) != nil || t == nil || len(t.Files) == 0 {
		return nil, nil
	}
	for _, f := range t.Files {
		if !isSound(top, f) {
			damaged = append(damaged, f.Path)
		}
	}
	return t, damaged
}

func isSound(top string, f skill.File) bool {
	name := filepath.Join(top, f.Path)
	if _, intact := readIntact(name, f); !intact {
		return false
	}
	info, err := os.Lstat(name)
	return err == nil && !lostRunBit(info, f)
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// build writes what the tree at top lacks. Files that others have added to it, such as a script's packages, stay.
func (c Cache) build(ctx context.Context, s *client.Skill, root, top string, known map[string]*client.Skill) (*skill.Folder, error) {
	members, err := c.members(ctx, s, known)
	if err != nil {
		return nil, err
	}
	fetched, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	seats := arrange(members)
	t := seats[0].tree()
	var lacking []placement
	for _, p := range append(plan(seats, top, c.Audience), made(fetchedName, fetched)) {
		if t.Files = append(t.Files, p.File); !isSound(top, p.File) {
			lacking = append(lacking, p)
		}
	}
	if size := t.size(); size > c.Limit {
		return nil, fmt.Errorf("it takes %s, which is more than the cache's limit; $SKILLGRAPH_CACHE_SIZE sets that", humanize.IBytes(uint64(size))) //nolint:gosec // a size
	}
	if err := c.gather(ctx, members, lacking, top); err != nil {
		return nil, err
	}
	manifest, err := json.Marshal(t)
	if err != nil {
		return nil, err
	}
	// The manifest comes last, so a tree that has one was whole.
	return t.folder(top), writeLocked(root, top, append(lacking, made(manifestName, manifest)))
}

// size is about what a tree takes of a disk.
func (t tree) size() (size int64) {
	const block = 4 << 10
	for _, f := range t.Files {
		size += int64(f.Size) + block
	}
	return size
}

func (c Cache) members(ctx context.Context, s *client.Skill, known map[string]*client.Skill) ([]*member, error) {
	skills := []*client.Skill{s}
	for _, r := range s.Requirements[:min(len(s.Requirements), skill.MaxRequirements)] {
		required := known[r.Id]
		if required == nil || required.Provenance.Revision != r.Provenance.Revision {
			var err error
			if required, err = c.fetch(ctx, Wanted{Ref: r.Id, Revision: &r.Provenance.Revision}); err != nil {
				return nil, err
			}
		}
		skills = append(skills, required)
	}
	members := make([]*member, len(skills))
	for i, one := range skills {
		var err error
		if members[i], err = newMember(one); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// gather gives each placement its data: from the trees that hold its skill already, or else in one request for each skill.
func (c Cache) gather(ctx context.Context, members []*member, lacking []placement, top string) error {
	onDisk := map[string][]string{}
	tops := []string{top}
	for _, m := range members {
		if found, cached := c.lookUp(Wanted{Ref: m.Id}.name()); cached {
			tops = append(tops, found.top)
		}
	}
	for _, top := range tops {
		var t tree
		_ = readJSON(filepath.Join(top, manifestName), &t) // one that cannot be read has no files
		for _, f := range t.Files {
			onDisk[f.Digest] = append(onDisk[f.Digest], filepath.Join(top, f.Path))
		}
	}
	blobs := map[string][]byte{}
	for _, m := range members {
		downloaded, err := download(ctx, c.Client, m.Skill, findOnDisk(m, lacking, onDisk, blobs))
		if err != nil {
			return err
		}
		maps.Copy(blobs, downloaded)
	}
	for i, p := range lacking {
		if p.from != nil {
			lacking[i].data = blobs[p.Digest]
		}
	}
	return nil
}

// findOnDisk adds to blobs those of a member's lacking files that are on disk, and returns the others, each once.
func findOnDisk(m *member, lacking []placement, onDisk map[string][]string, blobs map[string][]byte) (absent []skill.File) {
	for _, p := range lacking {
		if _, seen := blobs[p.Digest]; seen || p.from != m {
			continue
		}
		found := slices.ContainsFunc(onDisk[p.Digest], func(path string) (intact bool) {
			blobs[p.Digest], intact = readIntact(path, p.File)
			return intact
		})
		if !found {
			blobs[p.Digest] = nil
			absent = append(absent, skill.File{Path: p.stored, Digest: p.Digest})
		}
	}
	return absent
}

// writeLocked writes files into a tree. Each appears whole, since readers take no lock.
func writeLocked(root, top string, files []placement) error {
	unlock, err := lockRoot(root)
	if err != nil {
		return err
	}
	defer unlock()
	if err := makeDir(root, top); err != nil {
		return err
	}
	draft := filepath.Join(top, newPrefix+"file")
	for _, f := range files {
		target := filepath.Join(top, f.Path)
		if err := errors.Join(makeDir(top, filepath.Dir(target)), os.RemoveAll(draft)); err != nil {
			return err
		}
		if err := os.WriteFile(draft, f.data, map[bool]fs.FileMode{false: 0o600, true: 0o700}[f.Executable]); err != nil {
			return err
		}
		if info, err := os.Lstat(target); err == nil && info.IsDir() {
			_ = os.RemoveAll(target) // the rename reports a failure
		}
		if err := os.Rename(draft, target); err != nil {
			return err
		}
	}
	return nil
}

// makeDir makes a folder below one that exists. A file or a link in its way is damage, and goes.
func makeDir(above, dir string) error {
	if dir == above {
		return nil
	}
	if err := makeDir(above, filepath.Dir(dir)); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		_ = os.Remove(dir) // the next step reports a failure
	}
	return os.MkdirAll(dir, 0o700)
}
