// Package dirsync keeps a folder of native skills in step with a registry, and exports skills as their
// authors wrote them.
package dirsync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// syncForm is raised when a skill with the same digest comes to be rendered in another way.
const syncForm = 1

// Mirror is a folder of native skills, and the registry that it follows.
type Mirror struct {
	Client *client.Client
	Dir    string
	Home   Home
	// Recalls are the registry's. Their copies go, even if they were edited.
	Recalls client.Recalls
	// Chosen names skills to write, and to remember.
	// Without any, the folder's earlier choice holds, or else all are written.
	Chosen []string
	// Replace forgets the earlier choice, and removes the skills that are then not chosen.
	Replace bool
	// Force lets this registry take over a folder that was synced from another.
	Force bool
}

// Synced is what one pass did.
type Synced struct {
	Version string            `json:"version"`
	Results []skilldir.Result `json:"results"`
	// Unknown holds the chosen names that the registry lacks.
	Unknown []string `json:"unknown,omitempty"`
	// Clashes say where one skill's scripts would find another's files.
	Clashes []string `json:"clashes,omitempty"`
	// Partial says that the folder holds a choice of skills.
	Partial bool `json:"partial,omitempty"`
	// Lost says which skills the scope chooses and cannot have, as when a pin was recalled.
	Lost []skill.ScopeProblem `json:"lost,omitempty"`
	// Recalled has the copies of recalled skills that the folder had.
	Recalled []RecalledCopy `json:"-"`
}

// A pass is one run of Sync or Check.
type pass struct {
	Mirror
	Synced
	site      site
	selection selection
	// listed has the scope's skills, wanted those to write, and staying the folders that are not to be removed.
	listed, wanted []client.Summary
	staying        map[string]bool
	// namesakes are the scope's skills that cannot be written, since another has their folder.
	namesakes []client.Summary
	// holders has the name of the wanted skill that gets each folder.
	holders map[string]string
	// forMembers has the collections that only their members see; it is nil until the pass needs it.
	forMembers map[string]bool
}

// Sync writes the skills that changed, and removes those that left the registry.
func (m Mirror) Sync(ctx context.Context) (*Synced, error) {
	dir, err := safefile.Lock(m.Dir, safefile.Shared)
	if err != nil {
		return nil, err
	}
	defer dir.Unlock()
	if err := skilldir.Recover(m.Dir); err != nil {
		return nil, err
	}
	m.Home.remember(m.Dir)
	recalled, err := m.Home.withdraw(m.Dir, m.Recalls) // whatever is wrong with the scope
	if err != nil {
		return nil, err
	}
	p, err := m.begin(ctx)
	if err == nil {
		err = p.checkRegistry(ctx)
	}
	for _, c := range recalled {
		if err != nil {
			err = fmt.Errorf("%w\n%s was removed: %s", err, c.Path, c.Result().Message)
		}
	}
	if err != nil {
		return nil, err
	}
	p.noteRecalled(recalled)
	if err := p.selection.save(dir); err != nil {
		return nil, err
	}
	if err := p.remove(bySync, p.hasLeft); err != nil {
		return nil, err
	}
	if err := p.writeWanted(ctx); err != nil {
		return nil, err
	}
	if err := p.noteStrays(ctx); err != nil {
		return nil, err
	}
	p.noteNamesakes()
	return &p.Synced, p.syncSupport()
}

// begin works out what a pass is to do. It writes nothing.
func (m Mirror) begin(ctx context.Context) (p *pass, err error) {
	p = &pass{Mirror: m, site: siteOf(m.Dir), holders: map[string]string{}, staying: map[string]bool{}}
	p.selection, err = m.readSelection()
	if err != nil {
		const format = "the choice of skills in %s cannot be read (%w); choose again with --all or --only"
		return nil, fmt.Errorf(format, m.Dir, err)
	}
	outside := p.selection.qualified(m.Chosen)
	if outside != nil {
		p.Client = m.Client.Adjusted(func(s *skill.Scope) { s.Skills = slices.Concat(outside, s.Skills) })
	}
	var lost []skill.ScopeProblem
	list, err := p.Client.Noting(func(problem skill.ScopeProblem) {
		if !slices.Contains(lost, problem) && !slices.Contains(outside, problem.Value) {
			lost = append(lost, problem)
		}
	}).ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	p.Synced = Synced{Version: list.Version, Results: []skilldir.Result{}, Partial: !p.selection.All, Lost: lost}
	list.Nodes = slices.DeleteFunc(list.Nodes, func(s client.Summary) bool {
		if s.Aliased() {
			p.namesakes = append(p.namesakes, s)
		}
		return s.Aliased()
	})
	p.listed = slices.Clone(list.Nodes)
	p.wanted, err = p.choose(ctx, list.Nodes)
	if err != nil {
		return nil, err
	}
	staying := list.Nodes
	if m.Replace {
		staying = p.wanted
	}
	for _, s := range staying {
		p.staying[skill.FolderName(s.Name)] = true
	}
	p.keepUnserved()
	return p, nil
}

// Broken reports whether a pin could not be served, and not because it was recalled.
func (s *Synced) Broken() bool {
	return slices.ContainsFunc(s.Lost, func(problem skill.ScopeProblem) bool { return problem.Code != skill.Recalled })
}

// keepUnserved leaves the copies of broken pins alone. The lock may be right, and the registry another.
// The server names only the first few of those, so every pinned copy stays.
func (p *pass) keepUnserved() {
	if !p.Broken() {
		return
	}
	for folder, last := range records(p.Dir, bySync, p.hasLeft) {
		wasPurged := slices.ContainsFunc(p.Lost, func(problem skill.ScopeProblem) bool {
			return problem.Value == last.ID && problem.Code == skill.Recalled
		})
		p.staying[folder] = p.Client.PinOf(last.ID) != nil && !wasPurged
	}
}

func (p *pass) noteRecalled(copies []RecalledCopy) {
	p.Recalled = copies
	for _, c := range copies {
		p.Results = append(p.Results, c.Result())
	}
}

// folderOf returns the path of a skill's folder.
func (p *pass) folderOf(name string) string { return filepath.Join(p.Dir, skill.FolderName(name)) }

// placeOf returns the path that stands for a skill's folder in its SKILL.md.
func (p *pass) placeOf(name string) string { return path.Join(p.site.place, skill.FolderName(name)) }

func (p *pass) hasLeft(folder string) bool { return !p.staying[folder] }

// remove takes out some of the folders that a command wrote.
func (p *pass) remove(by string, unwanted func(folder string) bool) error {
	present := records(p.Dir, by, unwanted)
	for _, folder := range slices.Sorted(maps.Keys(present)) {
		result, err := skilldir.Unmanage(filepath.Join(p.Dir, folder), present[folder])
		if err != nil {
			return err
		}
		p.Results = append(p.Results, result)
	}
	return nil
}

// writeWanted fetches and writes the skills whose folders are not current.
func (p *pass) writeWanted(ctx context.Context) error {
	results := map[string]skilldir.Result{}
	var stale []string
	for _, s := range p.wanted {
		folder := skill.FolderName(s.Name)
		target := p.folderOf(s.Name)
		if other, taken := p.holders[folder]; taken {
			const format = "%q has the folder that %q would; rename one"
			results[s.Id] = skilldir.NewResult(target, skilldir.Skipped, format, other, s.Name)
			continue
		}
		p.holders[folder] = s.Name
		if p.isCurrent(s) {
			results[s.Id] = skilldir.Result{Path: target, Outcome: skilldir.Unchanged}
		} else {
			stale = append(stale, s.Id)
		}
	}

	queue := writeQueue{client: p.Client}
	for s, err := range p.Client.FetchEach(ctx, stale, skill.CLI) {
		if err != nil {
			return err
		}
		f, err := p.render(ctx, s)
		if err != nil {
			return fmt.Errorf("sync %q: %w", s.Name, err)
		}
		err = queue.add(ctx, f.target, f.files, func() (err error) {
			results[s.Id], err = p.write(ctx, f)
			if err != nil {
				return fmt.Errorf("sync %q: %w", s.Name, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if err := queue.flush(ctx); err != nil {
		return err
	}

	for _, s := range p.wanted {
		if result, ok := results[s.Id]; ok { // otherwise it left since the list was read
			p.Results = append(p.Results, result)
		}
	}
	return nil
}

// isCurrent reports whether a skill's folder needs no writing.
func (p *pass) isCurrent(listed client.Summary) bool {
	target := p.folderOf(listed.Name)
	last := skilldir.ReadRecord(target, bySync)
	unlisted := listed.UserOnly || listed.Deprecation != nil && p.Client.PinOf(listed.Id) == nil
	if last == nil || last.Digest != listed.Provenance.Digest || unlisted && !last.UserOnly {
		return false
	}
	inPlace := last.Place == "" || last.Place == p.placeOf(listed.Name)
	return last.Form == syncForm && inPlace && last.Complete(target)
}

// A rendered skill is ready to be written, once its files have their bytes.
type rendered struct {
	*delivery.Delivery
	target string
	files  []delivery.File
	record skilldir.Record
}

func (p *pass) render(ctx context.Context, s *client.Skill) (*rendered, error) {
	if err := p.Client.CheckPin(s, skill.CLI); err != nil {
		return nil, err
	}
	d := s.Delivery(skill.CLI)
	if err := skilldir.Admit(d); err != nil {
		return nil, err
	}
	record := skilldir.Record{
		By: bySync, Name: d.Name, Digest: s.Provenance.Digest, Form: syncForm,
		ID: d.ID, Revision: d.Number, UserOnly: d.Unlisted(), Layout: d.RecordedLayout(),
		Registry: p.Client.Registry(),
	}
	if skill.HasPlaceholders(d.Instructions) {
		record.Place = p.placeOf(d.Name)
	}
	files, err := d.FolderFiles(p.placeOf(d.Name), p.Client.Loader(ctx))
	return &rendered{Delivery: d, target: p.folderOf(d.Name), files: files, record: record}, err
}

func (p *pass) write(ctx context.Context, f *rendered) (skilldir.Result, error) {
	if support := skilldir.ReadRecord(f.target, bySupport); support != nil { // it gives way to a skill
		if _, err := skilldir.Unmanage(f.target, support); err != nil {
			return skilldir.Result{}, err
		}
	}
	exposure, err := p.exposure(ctx, f.Location)
	if err != nil {
		return skilldir.Result{}, err
	}
	result, err := skilldir.Manage(f.target, f.files, f.record)
	result.Message = cmp.Or(result.Message, exposure, f.LeftOut(), strings.Join(f.Standing, " "))
	if result.Message == "" && f.UserOnly {
		result.Message = userOnlyWarning
	}
	return result, err
}
