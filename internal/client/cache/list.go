package cache

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// listKey holds a scope's List. Its first line is the list's content digest, so that a check need not read the rest.
const listKey = ".list"

// listClaimKey is written when a prefetch of a long list is begun.
const listClaimKey = ".list-claimed"

// DescriptionLength is the most characters of a description that a List has.
const DescriptionLength = 200

// A List is the skills that a scope offers a model, as this machine last heard them.
type List struct {
	Version string `json:"version"`
	// Total also counts those of a large library that Skills leaves out.
	Total int `json:"total"`
	// Skills has the featured ones first.
	Skills []client.Listed `json:"skills"`
	// Refused says that the server would not serve the scope.
	Refused bool `json:"refused,omitempty"`
	// CheckedAt is when the server last confirmed the list.
	CheckedAt time.Time `json:"-"`
}

// CheckList reports whether the scope has a list on disk, and whether that has a content digest.
// If so, that counts as a check of the list.
func (c Cache) CheckList(digest string) (exists, current bool) {
	path := c.index().ownPath(listKey)
	file, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer func() { _ = file.Close() }()
	line := make([]byte, len(digest)+1)
	if _, err := io.ReadFull(file, line); err != nil || string(line) != digest+"\n" {
		return true, false
	}
	touch(path)
	return true, true
}

// ClaimList reports whether the caller is to prefetch the scope's list, which is out of date and has so many skills.
// A long list is asked for only once in a while. It is costly, and in a busy registry it changes before every prompt.
func (c Cache) ClaimList(skills int) bool {
	const interval = 5 * time.Minute
	if skills <= SmallLibrary {
		return true
	}
	file := c.index().ownPath(listClaimKey)
	if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()).Abs() < interval {
		return false
	}
	return c.writeNote(file, "\n") == nil
}

// RefreshList asks the server for the scope's list, and keeps it.
func (c Cache) RefreshList(ctx context.Context) (*List, error) {
	const featured = 200 // no agent has room to describe more
	response, err := client.DescribeList(ctx, c.Client, c.Client.Scope(), client.MaxPage, featured)
	if err != nil {
		return nil, err
	}
	list := &List{Version: response.Skills.Version, Total: response.Skills.TotalCount}
	seen := map[string]bool{}
	for _, s := range slices.Concat(response.FeaturedSkills, response.Skills.Nodes) {
		if !seen[s.Id] {
			seen[s.Id] = true
			s.Description = skill.Brief(s.Description, DescriptionLength)
			list.Skills = append(list.Skills, s)
		}
	}
	c.writeList(c.index().ownPath(listKey), response.Skills.ContentDigest, list)
	return list, nil
}

// RefuseList notes that the server would not serve the scope, so that an outage does not bring its skills back.
func (c Cache) RefuseList() { c.writeList(c.index().ownPath(listKey), "", &List{Refused: true}) }

// LastList returns the scope's list, without what is known to be recalled; nil if there is none.
func (c Cache) LastList() *List {
	list := readList(c.index().ownPath(listKey))
	if list != nil {
		recalls := c.account().knownRecalls().All
		list.remove(func(s *client.Listed) bool { return recalls.Covering(s.Id, s.Provenance.Revision) != nil })
	}
	return list
}

// writeList may fail in a sandbox. The hook, which runs outside, hears the same from the server.
func (d Disk) writeList(path, digest string, list *List) {
	data, _ := json.Marshal(list) // of plain values
	_ = d.writeNote(path, digest+"\n"+string(data))
}

func readList(path string) *List {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	data, _ := os.ReadFile(path) // then it is no JSON
	list := &List{CheckedAt: info.ModTime()}
	if _, text, _ := strings.Cut(string(data), "\n"); json.Unmarshal([]byte(text), list) != nil {
		return nil
	}
	return list
}

// remove takes some skills out, and reports whether there were any.
func (l *List) remove(gone func(*client.Listed) bool) bool {
	before := len(l.Skills)
	l.Skills = slices.DeleteFunc(l.Skills, func(s client.Listed) bool { return gone(&s) })
	l.Total -= before - len(l.Skills)
	return len(l.Skills) < before
}

// unlist takes some skills out of the list at a path. That loses its digest, so a later hook asks for it again.
func (d Disk) unlist(path string, gone func(*client.Listed) bool) {
	if list := readList(path); list != nil && list.remove(gone) {
		d.writeList(path, "", list)
		_ = os.Chtimes(path, list.CheckedAt, list.CheckedAt)
	}
}

// ownFiles returns the paths of the file with a key in each of the account's scopes.
func (a account) ownFiles(key string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(a.dir(a.Root)), namesFolder+"/*/"+key) // the pattern is valid
	for _, name := range names {
		paths = append(paths, filepath.Join(a.dir(a.Root), name))
	}
	return paths
}

// known returns every skill that the account has in a copy or in a list.
func (a account) known() (skills []held) {
	for _, c := range a.copies() {
		skills = append(skills, c.skills...)
	}
	for _, path := range a.ownFiles(listKey) {
		if list := readList(path); list != nil {
			for i := range list.Skills {
				skills = append(skills, heldOfListed(&list.Skills[i]))
			}
		}
	}
	return skills
}

func heldOfListed(s *client.Listed) held {
	one := held{ID: s.Id, Slug: s.Slug, Revision: s.Provenance.Revision}
	if s.Provenance.Collection != nil {
		one.Collection = *s.Provenance.Collection
	}
	return one
}
