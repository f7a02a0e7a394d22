package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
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
}

// lockFolder prepares dir, and keeps other runs out of it until the file is closed.
func lockFolder(dir string) (*lockedfile.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock, err := lockedfile.Edit(filepath.Join(dir, skillmd.WorkingPrefix+"lock"))
	if err != nil {
		return nil, err
	}
	if err := recoverSwaps(dir); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// choose returns the skills to write, with those that they require, and remembers the choice.
func (p *pass) choose(ctx context.Context, lock *lockedfile.File, all []client.Summary) ([]client.Summary, error) {
	before, err := io.ReadAll(lock)
	if err != nil {
		return nil, err
	}
	remembered, err := p.recall(before)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w); choose again with --all or --only", lock.Name(), err)
	}
	var wanted []client.Summary
	for _, ref := range skill.Distinct(p.Chosen) {
		s, found := selected{Name: ref, ID: ref}.in(all)
		if !found {
			p.Unknown = append(p.Unknown, ref)
			continue
		}
		wanted = append(wanted, s)
		remembered.add(s)
	}
	if p.Replace && len(p.Unknown) > 0 {
		return nil, skill.Errorf(skill.NotFound, "no skill is named %s, so nothing was changed; `skillgraph list --all` shows the names", skill.Quote(p.Unknown[0]))
	}
	if err := remembered.save(lock, before); err != nil {
		return nil, err
	}
	if p.Partial = !remembered.All; len(p.Chosen) > 0 {
		return p.withRequirements(ctx, wanted, all)
	}
	if remembered.All {
		return all, nil
	}
	return p.withRequirements(ctx, remembered.among(all), all)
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

func (s *selection) add(listed client.Summary) {
	if !s.All {
		s.Skills = slices.DeleteFunc(s.Skills, func(old selected) bool { return old.ID == listed.Id || skill.Slug(old.Name) == listed.Slug })
		s.Skills = append(s.Skills, selected{Name: listed.Name, ID: listed.Id})
	}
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
		func(listed client.Summary) bool { return listed.Slug == slug },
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
		response, err := client.GetRequirements(ctx, p.Client, s.Id)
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
