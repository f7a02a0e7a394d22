package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A selection is the skills that a folder is to hold. Its lock file keeps it.
type selection struct {
	All    bool       `json:"all,omitempty"`
	Skills []selected `json:"skills,omitempty"`
}

// A selected skill is known by its name, and after a rename by its id.
type selected struct {
	Name string `json:"name"`
	ID   string `json:"id,omitempty"`
	// Qualified says that the name starts with a collection's.
	Qualified bool `json:"qualified,omitempty"`
}

// lockFolder prepares dir, and keeps other runs out of it until the file is closed.
func lockFolder(dir string) (*lockedfile.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock, err := lockedfile.Edit(lockPath(dir))
	if err != nil {
		return nil, err
	}
	if err := recoverSwaps(dir); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// begin works out what a pass is to do, given what the lock file holds. It writes nothing.
func (m Mirror) begin(ctx context.Context, saved []byte) (p *pass, err error) {
	p = &pass{Mirror: m, site: siteOf(m.Dir), written: map[string]string{}, staying: map[string]bool{}, forMembers: map[string]bool{}}
	if p.selection, err = p.recall(saved); err != nil {
		return nil, fmt.Errorf("the choice of skills in %s cannot be read (%w); choose again with --all or --only", m.Dir, err)
	}
	if outside := p.selection.qualified(m.Chosen); outside != nil {
		p.Client = m.Client.Adjusted(func(s *skill.Scope) { s.Skills = slices.Concat(outside, s.Skills) })
	}
	list, err := p.Client.ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, err
	}
	p.Synced = Synced{Version: list.Version, Results: []Result{}, Partial: !p.selection.All}
	if p.wanted, err = p.choose(ctx, list.Nodes); err != nil {
		return nil, err
	}
	for _, s := range map[bool][]client.Summary{true: p.wanted, false: list.Nodes}[m.Replace] {
		p.staying[skill.FolderName(s.Name)] = true
	}
	return p, nil
}

// choose returns the skills to write, with those that they require, and adds to the selection.
func (p *pass) choose(ctx context.Context, all []client.Summary) (wanted []client.Summary, _ error) {
	for _, ref := range skill.Distinct(p.Chosen) {
		s, found := selected{Name: ref, ID: ref}.in(all)
		if !found {
			p.Unknown = append(p.Unknown, ref)
			continue
		}
		wanted = append(wanted, s)
		p.selection.add(s, strings.Contains(ref, ":"))
	}
	switch {
	case p.Replace && len(p.Unknown) > 0:
		return nil, skill.Errorf(skill.NotFound, "no skill is named %s, so nothing was changed; `skillgraph list --all` shows the names", skill.Quote(p.Unknown[0]))
	case len(p.Chosen) > 0:
		return p.withRequirements(ctx, wanted, all)
	case p.selection.All:
		return all, nil
	}
	return p.withRequirements(ctx, p.selection.among(all), all)
}

// qualified returns the chosen and the selected names that have a collection, and so may lie outside the scope.
func (s *selection) qualified(chosen []string) []string {
	names := slices.Clone(chosen)
	for _, one := range s.Skills {
		if one.Qualified {
			names = append(names, one.Name)
		}
	}
	return skill.Distinct(slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, ":") }))
}

// recall reads the folder's selection. One that has none holds all skills, or those that it has if some are now named.
func (p *pass) recall(saved []byte) (s selection, err error) {
	if len(saved) > 0 && !p.Replace {
		err = json.Unmarshal(saved, &s)
		return s, err
	}
	if s.All = len(p.Chosen) == 0; !s.All && !p.Replace {
		for _, last := range records(p.Dir, bySync, anyFolder) {
			s.Skills = append(s.Skills, selected{Name: last.Name})
		}
	}
	return s, nil
}

func (s *selection) add(listed client.Summary, qualified bool) {
	one := selected{Name: listed.Name, ID: listed.Id}
	if qualified && listed.QualifiedName != listed.Name {
		one.Name, one.Qualified = listed.QualifiedName, true
	} else if s.All {
		return
	}
	s.Skills = append(slices.DeleteFunc(s.Skills, func(old selected) bool { _, same := old.in([]client.Summary{listed}); return same }), one)
}

func (s *selection) save(lock *lockedfile.File, before []byte) error {
	slices.SortFunc(s.Skills, func(a, b selected) int { return strings.Compare(a.Name, b.Name) })
	data, err := json.MarshalIndent(s, "", "  ")
	if data = append(data, '\n'); err != nil || bytes.Equal(data, bytes.ReplaceAll(before, []byte("\r"), nil)) {
		return err
	}
	if _, err := lock.WriteAt(data, 0); err != nil {
		return err
	}
	return lock.Truncate(int64(len(data)))
}

// among returns the selected skills that are live.
func (s *selection) among(all []client.Summary) (live []client.Summary) {
	for _, one := range s.Skills {
		if listed, found := one.in(all); found {
			live = append(live, listed)
		}
	}
	return live
}

func (s selected) in(all []client.Summary) (client.Summary, bool) {
	slug := skill.Slug(s.Name)
	for _, matches := range []func(client.Summary) bool{
		func(listed client.Summary) bool {
			return listed.Slug == slug || strings.Contains(s.Name, ":") && skill.Slug(listed.Collection()+":"+listed.Slug) == slug
		},
		func(listed client.Summary) bool { return listed.Id == s.ID || skill.FolderName(listed.Name) == slug },
	} {
		if at := slices.IndexFunc(all, matches); at >= 0 {
			return all[at], true
		}
	}
	return client.Summary{}, false
}

// withRequirements returns some skills and those that they require, each once, in the list's order.
func (p *pass) withRequirements(ctx context.Context, chosen, all []client.Summary) ([]client.Summary, error) {
	ids := map[string]bool{}
	for _, s := range chosen {
		response, err := client.GetRequirements(ctx, p.Client, p.Client.Scope(), s.Id)
		if client.HasCode(err, skill.NotFound) {
			continue // it left since the list was read
		} else if err != nil {
			return nil, err
		}
		ids[s.Id] = true
		for _, required := range response.FindSkill.Requirements {
			ids[required.Id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s client.Summary) bool { return !ids[s.Id] }), nil
}
