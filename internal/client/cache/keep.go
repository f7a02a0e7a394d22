package cache

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type skillsByID map[string]*client.Skill

func (c Cache) treeOf(s *client.Skill) string {
	digest := s.Provenance.Digest
	if s.Archived {
		digest += " archived"
	}
	return treeName(c.Audience, s.Id, s.Provenance.Revision, digest, s.Requirements)
}

// treeName changes with anything that the tree of a skill holds.
func treeName(audience skill.Audience, id string, revision int, digest string, required []client.Requirement) string {
	const format = "1"
	return skill.HashOf(format, string(audience), id, fmt.Sprint(revision), digest, fmt.Sprint(required)).String()[:16]
}

func (c Cache) keepAndTrim(ctx context.Context, s *client.Skill, w Wanted) *Copy {
	kept, built := c.keep(ctx, s, w, nil)
	if built {
		c.trim(c.treeOf(s))
	}
	return kept
}

// keep puts a skill on disk unless it is there. It takes the skills that s requires from known, or else fetches them.
func (c Cache) keep(ctx context.Context, s *client.Skill, w Wanted, known skillsByID) (_ *Copy, built bool) {
	x := c.index()
	kept := c.newCopy(s, w)
	if kept.Problem != nil {
		return kept, false
	}
	for _, root := range c.roots() {
		top := filepath.Join(x.dir(root), c.treeOf(s))
		if m := readWhole(top); m != nil {
			kept.Folder = m.folder(top)
			x.remember(root, w, s, top)
			return kept, false
		}
	}
	root, err := c.writableRoot()
	if err != nil {
		kept.Problem = err
		return kept, false
	}
	top := filepath.Join(x.dir(root), c.treeOf(s))
	kept.Folder, kept.Problem = c.build(ctx, kept, top, known)
	if kept.Problem == nil {
		x.remember(root, w, s, top)
	}
	return kept, true
}

// build writes the tree at top, and returns the skill's folder there.
func (c Cache) build(ctx context.Context, kept *Copy, top string, known skillsByID) (*skill.Folder, error) {
	skills := []held{heldOf(kept.Fetched)}
	var required []*delivery.Delivery
	for _, r := range kept.Fetched.Requirements[:min(len(kept.Fetched.Requirements), skill.MaxRequirements)] {
		s, err := c.required(ctx, r, known)
		if err != nil {
			return nil, err
		}
		d := s.Delivery(c.Audience)
		if err := skilldir.Admit(d); err != nil {
			return nil, err
		}
		skills = append(skills, heldOf(s))
		required = append(required, d)
	}
	fetched, err := json.Marshal(kept.Fetched)
	if err != nil {
		return nil, err
	}
	files, folder := delivery.Tree(kept.Delivery, required, filepath.ToSlash(top))
	card := cardOf(kept.Fetched).encode()
	files = append(files, delivery.NewFile(fetchedName, fetched), delivery.NewFile(cardName, card))
	m := manifest{
		Dir: folder.Dir, PluginRoot: folder.PluginRoot, HasOutside: folder.HasOutside,
		Files: delivery.Listing(files), Skills: skills,
	}
	if size := diskSize(m.Files); size > c.Limit {
		const format = "it takes %s, which is more than the cache's limit; $SKILLGRAPH_CACHE_SIZE sets that"
		return nil, fmt.Errorf(format, humanize.IBytes(uint64(size))) //nolint:gosec // a size
	}

	skilldir.Reuse(files, top)
	c.index().reuse(files, skills)
	if err := c.Client.Load(ctx, files); err != nil {
		return nil, err
	}
	data, _ := json.Marshal(m) // of plain values
	if err := c.writeTree(top, append(files, delivery.NewFile(manifestName, data))); err != nil {
		return nil, err
	}
	return m.folder(top), nil
}

func (c Cache) required(ctx context.Context, r client.Requirement, known skillsByID) (*client.Skill, error) {
	if s := known[r.Id]; s != nil && s.Provenance.Revision == r.Provenance.Revision {
		return s, nil
	}
	return c.fetch(ctx, Wanted{Ref: r.Id, Revision: &r.Provenance.Revision})
}

// reuse gives their bytes to the files that the cached copies of some skills have, under any path.
func (x index) reuse(files []delivery.File, skills []held) {
	onDisk := map[string]string{}
	for _, s := range skills {
		top, _ := x.lookUp(Wanted{Ref: s.ID})
		if top == "" {
			continue
		}
		if m := readManifest(top); m != nil {
			for _, f := range m.Files {
				onDisk[f.Digest] = filepath.Join(top, f.Path)
			}
		}
	}
	for i, f := range files {
		if path, found := onDisk[f.Digest]; found && !f.Loaded() {
			files[i].Data, _ = skilldir.ReadIntact(path, f.File)
		}
	}
}

// writeTree writes or mends the tree at top. Files that others have added to it, such as a script's packages, stay.
func (d Disk) writeTree(top string, files []delivery.File) error {
	keepAdded := func(old string) (skilldir.Inspection, string, error) { //nolint:unparam // it is a Judge
		found, _ := skilldir.Inspect(old, delivery.Listing(files)) // what cannot be read is damage
		found.Foreign = slices.DeleteFunc(found.Foreign, func(name string) bool {
			_, isDamage := skilldir.InTheWay(name, files)
			return isDamage
		})
		return found, "", nil
	}
	return d.store(filepath.Dir(filepath.Dir(top)), func() error {
		if readWhole(top) != nil { // another process came first, and its reader may be at work there
			return nil
		}
		_, err := skilldir.Write(top, files, skilldir.Options{Private: true, Judge: keepAdded})
		return err
	})
}
