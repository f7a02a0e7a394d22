package mirror

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const (
	bySync = "sync"
	// syncForm is how SKILL.md is written: with placeholders filled, and metadata as its author had it.
	syncForm = 1
)

// Mirror keeps a folder of native skills in step with a registry.
type Mirror struct {
	Client *client.Client
	Dir    string
	// Chosen names skills to write, and to remember. Without any, the folder's earlier choice holds, or else all are written.
	Chosen []string
	// Replace forgets the earlier choice, and removes the skills that are then not chosen.
	Replace bool
}

// Synced is what one pass did.
type Synced struct {
	Version string   `json:"version"`
	Results []Result `json:"results"`
	// Unknown holds the chosen names that the registry lacks.
	Unknown []string `json:"unknown,omitempty"`
	// Clashes say where one skill's scripts would find another's files.
	Clashes []string `json:"clashes,omitempty"`
	// Partial says that the folder holds a choice of skills.
	Partial bool `json:"partial,omitempty"`
}

// A pass is one run of Sync.
type pass struct {
	Mirror
	Synced
	site      site
	selection selection
	// wanted has the skills to write, and staying the folders that are not to be removed.
	wanted  []client.Summary
	staying map[string]bool
	// written has the folders that the pass has dealt with, and the names of their skills.
	written map[string]string
	// forMembers says, of each collection that the pass has met, whether only its members see it.
	forMembers map[string]bool
}

// Sync writes the skills that changed, and removes those that left the registry.
func (m Mirror) Sync(ctx context.Context) (*Synced, error) {
	lock, err := lockFolder(m.Dir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	saved, err := io.ReadAll(lock)
	if err != nil {
		return nil, err
	}
	p, err := m.begin(ctx, saved)
	if err != nil {
		return nil, err
	}
	if err := p.selection.save(lock, saved); err != nil {
		return nil, err
	}
	if err := p.remove(bySync, p.hasLeft); err != nil {
		return nil, err
	}
	for _, s := range p.wanted {
		result, err := p.syncOne(ctx, s)
		if client.HasCode(err, skill.NotFound) {
			continue // it left since the list was read
		} else if err != nil {
			return nil, fmt.Errorf("sync %q: %w", s.Name, err)
		}
		p.Results = append(p.Results, result)
	}
	if err := p.noteStrays(ctx); err != nil {
		return nil, err
	}
	return &p.Synced, p.syncSupport()
}

// noteStrays says which skills will not find what they require beside them, if the pass wrote either of the two folders.
func (p *pass) noteStrays(ctx context.Context) error {
	changed := map[string]bool{}
	for _, r := range p.Results {
		if r.Outcome != Unchanged {
			changed[filepath.Base(r.Path)] = true
		}
	}
	if len(changed) == 0 || p.Client.Scope().IsDefault() {
		return nil
	}
	strays, err := p.Client.Strays(ctx)
	for _, s := range strays {
		by, folder := skill.FolderName(s.By.Name), skill.FolderName(s.Required.Name)
		if p.written[by] != "" && (changed[by] || changed[folder]) {
			const message = "%s requires %s, which is not in the scope, so its paths may find another skill here, or none; `skillgraph get` keeps them apart"
			p.Results = append(p.Results, Result{filepath.Join(p.Dir, folder), Skipped, fmt.Sprintf(message, s.By.QualifiedName, s.Required.QualifiedName)})
		}
	}
	return err
}

// records returns those of some folders in dir that a command wrote, by the folder's name.
func records(dir, by string, among func(folder string) bool) map[string]*record {
	found := map[string]*record{}
	entries, _ := os.ReadDir(dir) // the caller holds a lock in it
	for _, entry := range entries {
		if !among(entry.Name()) {
			continue
		}
		// A copy under another name is the user's, though it has the record too.
		if last := readRecord(filepath.Join(dir, entry.Name()), by); last != nil && last.belongsIn(entry.Name()) {
			found[entry.Name()] = last
		}
	}
	return found
}

func anyFolder(string) bool { return true }

// belongsIn also takes a folder by the skill's own name: one that is reserved, or that holds no skill.
func (r *record) belongsIn(folder string) bool {
	return skill.FolderName(r.Name) == folder || r.Name == folder
}

func (p *pass) hasLeft(folder string) bool { return !p.staying[folder] }

// remove takes out some of the folders that a command wrote.
func (p *pass) remove(by string, unwanted func(folder string) bool) error {
	present := records(p.Dir, by, unwanted)
	for _, folder := range slices.Sorted(maps.Keys(present)) {
		result, err := unmanage(filepath.Join(p.Dir, folder), present[folder])
		if err != nil {
			return err
		}
		p.Results = append(p.Results, result)
	}
	return nil
}

func (p *pass) syncOne(ctx context.Context, listed client.Summary) (Result, error) {
	name := skill.FolderName(listed.Name)
	target := filepath.Join(p.Dir, name)
	if other, taken := p.written[name]; taken {
		return Result{target, Skipped, fmt.Sprintf("%q has the folder that %q would; rename one", other, listed.Name)}, nil
	}
	p.written[name] = listed.Name
	if last := readRecord(target, bySync); last != nil && last.Digest == listed.Provenance.Digest && last.UserOnly == listed.UserOnly && p.isCurrent(name, last) {
		return Result{Path: target, Outcome: Unchanged}, nil
	}
	if support := readRecord(target, bySupport); support != nil { // it gives way to a skill
		if _, err := unmanage(target, support); err != nil {
			return Result{}, err
		}
	}
	response, err := client.GetSkill(ctx, p.Client, p.Client.Scope(), listed.Id, false, string(skill.CLI))
	if err != nil {
		return Result{}, err
	}
	f, next, err := p.render(ctx, response.FindSkill)
	if err != nil {
		return Result{}, err
	}
	exposure, err := p.exposure(ctx, response.FindSkill)
	if err != nil {
		return Result{}, err
	}
	result, err := f.manage(p.Dir, next)
	result.Message = cmp.Or(result.Message, exposure, remark(response.FindSkill))
	return result, err
}

// isCurrent reports whether a folder with the right digest needs no writing.
func (p *pass) isCurrent(folder string, last *record) bool {
	if last.Form != syncForm {
		data, _ := os.ReadFile(filepath.Join(p.Dir, folder, skill.DocumentName))
		if text := string(data); skill.HasPlaceholders(text) || strings.Contains(text, skill.LayoutKey) || strings.Contains(text, "skillgraph_json") {
			return false
		}
	}
	return (last.Place == "" || last.Place == path.Join(p.site.place, folder)) && last.complete(filepath.Join(p.Dir, folder))
}

// render returns a skill's folder, and its record.
func (p *pass) render(ctx context.Context, s *client.Skill) (*folder, record, error) {
	if err := p.Client.CheckPin(s, skill.CLI); err != nil {
		return nil, record{}, err
	}
	next := record{By: bySync, Name: s.Name, Digest: s.Provenance.Digest, Form: syncForm, ID: s.Id, Revision: s.Provenance.Revision, UserOnly: s.UserOnly}
	if skill.HasPlaceholders(s.Instructions) {
		next.Place = path.Join(p.site.place, skill.FolderName(s.Name))
	}
	f, err := folderOf(ctx, p.Client, s, func(c skill.Content) []byte {
		if layout, recorded := c.Layout(); recorded {
			next.Layout = &layout
		}
		delivery := s.Delivery(skill.CLI)
		delivery.Instructions = c.Flatten(delivery.Instructions, next.Place) + c.PluginRootNote()
		if next.Place != "" && !filepath.IsAbs(next.Place) {
			delivery.Instructions += "\nPaths that begin with " + p.site.place + " start at the root of the git repository.\n"
		}
		return skillmd.Native(c, delivery)
	})
	if err == nil && s.UserOnly {
		err = f.hideFromCodex()
	}
	return f, next, err
}

// exposure warns of a skill that not everyone may read, in a folder that others may get. It is empty for any other.
func (p *pass) exposure(ctx context.Context, s *client.Skill) (string, error) {
	const advice = ", and whoever gets this folder can read it; keep it out of version control"
	switch {
	case !p.site.shared:
		return "", nil
	case s.Provenance.Layer == string(skill.Private):
		return "this skill is private" + advice, nil
	case s.Provenance.Collection == nil || *s.Provenance.Collection == skill.CommonsName:
		return "", nil
	}
	name := *s.Provenance.Collection
	if hidden, err := p.isForMembers(ctx, name); err != nil || !hidden {
		return "", err
	}
	return "this skill is for the members of " + name + advice, nil
}

// isForMembers asks the registry about a collection once in a pass.
func (p *pass) isForMembers(ctx context.Context, collection string) (bool, error) {
	if known, asked := p.forMembers[collection]; asked {
		return known, nil
	}
	response, err := client.GetVisibility(ctx, p.Client, collection)
	if err != nil {
		return false, err
	}
	p.forMembers[collection] = response.Collection != nil && response.Collection.Visibility == string(skill.Members)
	return p.forMembers[collection], nil
}

func remark(s *client.Skill) string {
	if s.UserOnly {
		return cmp.Or(leftOut(s), userOnlyRemark)
	}
	return leftOut(s)
}
