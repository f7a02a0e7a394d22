package dirsync

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// selectionName is the file in which a synced folder keeps its selection.
const selectionName = skillmd.WorkingPrefix + "lock"

// A selection is the skills that a folder is to hold.
type selection struct {
	All    bool       `json:"all,omitempty"`
	Skills []selected `json:"skills,omitempty"`
	// saved is the file as it was read.
	saved []byte
}

// A selected skill is known by its name, and after a rename by its id.
type selected struct {
	Name string `json:"name"`
	ID   string `json:"id,omitempty"`
	// Qualified says that the name starts with a collection's.
	Qualified bool `json:"qualified,omitempty"`
}

// readSelection returns the folder's. One that has none holds all skills, or those that it has if some are now named.
func (m Mirror) readSelection() (s selection, err error) {
	s.saved, err = safefile.Read(filepath.Join(m.Dir, selectionName))
	if err != nil {
		return s, err
	}
	if len(s.saved) > 0 && !m.Replace {
		err = json.Unmarshal(s.saved, &s)
		return s, err
	}
	s.All = len(m.Chosen) == 0
	if !s.All && !m.Replace {
		for _, last := range records(m.Dir, bySync, anyFolder) {
			s.Skills = append(s.Skills, selected{Name: last.Name})
		}
	}
	return s, nil
}

func (s *selection) save(dir *safefile.Dir) error {
	slices.SortFunc(s.Skills, func(a, b selected) int { return strings.Compare(a.Name, b.Name) })
	data, _ := json.MarshalIndent(s, "", "  ") // of plain values
	data = append(data, '\n')
	if bytes.Equal(data, bytes.ReplaceAll(s.saved, []byte("\r"), nil)) {
		return nil
	}
	return dir.Write(selectionName, data)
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
		p.selection.add(s, skill.ParseRef(ref).Qualified)
	}
	switch {
	case p.Replace && len(p.Unknown) > 0:
		const format = "no skill is named %s, so nothing was changed; `skillgraph list --all` shows the names"
		return nil, skill.Errorf(skill.NotFound, format, skill.Quote(p.Unknown[0]))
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
	return skill.Distinct(slices.DeleteFunc(names, func(name string) bool { return !skill.ParseRef(name).Qualified }))
}

func (s *selection) add(listed client.Summary, qualified bool) {
	one := selected{Name: listed.Name, ID: listed.Id}
	if qualified && listed.QualifiedName != listed.Name {
		one.Name = listed.QualifiedName
		one.Qualified = true
	} else if s.All {
		return
	}
	s.Skills = slices.DeleteFunc(s.Skills, func(old selected) bool {
		_, same := old.in([]client.Summary{listed})
		return same
	})
	s.Skills = append(s.Skills, one)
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

// in finds the skill by its name, or else by its id or its folder.
func (s selected) in(all []client.Summary) (client.Summary, bool) {
	slug := skill.Slug(s.Name)
	ref := skill.ParseRef(s.Name).Canonical()
	at := slices.IndexFunc(all, func(listed client.Summary) bool {
		return listed.Slug == slug || ref == skill.RefIn(listed.Collection(), listed.Slug)
	})
	if at < 0 {
		at = slices.IndexFunc(all, func(listed client.Summary) bool {
			return listed.Id == s.ID || skill.FolderName(listed.Name) == slug
		})
	}
	if at < 0 {
		return client.Summary{}, false
	}
	return all[at], true
}

// withRequirements returns some skills and those that they require, each once, in the list's order.
func (p *pass) withRequirements(ctx context.Context, chosen, all []client.Summary) ([]client.Summary, error) {
	isChosen, isRequired := map[string]bool{}, map[string]bool{}
	for _, s := range chosen {
		isChosen[s.Id] = true
	}
	for _, s := range all { // no choice leaves out a required collection
		isChosen[s.Id] = isChosen[s.Id] || s.Required && p.Client.Scope().AddsRequiredCollections()
	}
	for s, err := range p.Client.Requirements(ctx) {
		if err != nil {
			return nil, err
		}
		if isChosen[s.Id] {
			for _, required := range s.Requirements {
				isRequired[required.Id] = true
			}
		}
	}
	unwanted := func(s client.Summary) bool { return !isChosen[s.Id] && !isRequired[s.Id] }
	return slices.DeleteFunc(slices.Clone(all), unwanted), nil
}
