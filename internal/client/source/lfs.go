package source

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// withoutLFS has the options that keep git from running git-lfs, which may be set up and yet missing.
var withoutLFS = []string{
	"-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.smudge=",
	"-c", "filter.lfs.required=false",
}

// lfs is what is known of the LFS files of a repository that was fetched. Only those that skills need are downloaded.
type lfs struct {
	ctx context.Context //nolint:containedctx // it is asked from within a file system
	url string
	// storage is the folder that has the downloads.
	storage string
	// tried has the files that were asked for, each with the failure of its batch.
	tried map[string]error
	// wanted has the pointers in the skills below each folder that was imported.
	wanted map[string][]string
}

// maxPatternBytes keeps a command within what Windows allows.
const maxPatternBytes = 16 << 10

// download returns the real file of a pointer.
// It asks for the other LFS files of the skills in a folder at the same time, since those are read next.
func (c *checkout) download(name string, p skillmd.Pointer, folder string) ([]byte, error) {
	if c.lfs.tried == nil {
		c.lfs.tried, c.lfs.wanted = map[string]error{}, map[string][]string{}
		c.lfs.storage = c.lfsStorage()
	}
	if c.lfs.storage == "" {
		return nil, skill.Errorf(skill.Invalid,
			"it is kept in Git LFS, and git-lfs is not installed, or does not run; install it, and import again")
	}
	if _, known := c.lfs.wanted[folder]; !known {
		c.lfs.wanted[folder] = c.pointersOfSkills(folder)
	}
	if _, tried := c.lfs.tried[name]; !tried {
		batch, size := []string{name}, len(name)
		for _, other := range c.lfs.wanted[folder] {
			if _, tried := c.lfs.tried[other]; !tried && other != name && size < maxPatternBytes {
				batch = append(batch, other)
				size += len(other) + 2
			}
		}
		failure := c.fetchLFS(batch)
		for _, asked := range batch {
			c.lfs.tried[asked] = failure
		}
	}
	data, err := os.ReadFile(filepath.Join(c.lfs.storage, p.ID[:2], p.ID[2:4], p.ID))
	if err == nil || p.Size == 0 {
		return data, nil
	}
	cause := cmp.Or(c.lfs.tried[name], errors.New("it gave no reason")).Error()
	return nil, skill.Errorf(skill.Invalid,
		"it is kept in Git LFS, and git-lfs could not download it (%s); "+
			"import again once `git lfs pull` works in a clone",
		skill.Brief(strings.ReplaceAll(cause, c.root+string(filepath.Separator), ""), 200))
}

func (c *checkout) pointersOfSkills(folder string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(c.entries)) {
		if _, inside := skill.Within(folder, name); !inside || !c.inSkill(name) {
			continue
		}
		if info, err := os.Lstat(c.real(name)); err != nil || !info.Mode().IsRegular() ||
			info.Size() > skillmd.MaxPointerBytes {
			continue
		}
		data, _ := os.ReadFile(c.real(name)) // what cannot be read is no pointer
		if p, ok := skillmd.ParsePointer(data); ok && p.Size <= skill.MaxSkillBytes {
			names = append(names, name)
		}
	}
	return names
}

// patternSign finds what has a meaning in a list of patterns, and cannot be escaped there.
var patternSign = lazy.Regexp(`[\s,*\[\]\\!#]`)

func (c *checkout) fetchLFS(names []string) error {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = "/" + patternSign().ReplaceAllString(name, "?")
	}
	url := c.lfs.url
	if filepath.IsAbs(url) {
		url = "file://" + filepath.ToSlash(url)
	}
	// git-lfs finds its server only through a remote that has a name.
	_, err := git(c.lfs.ctx, c.root, "-c", "remote.origin.url="+url, "-c", "lfs.fetchrecentalways=false",
		"lfs", "fetch", "--include="+strings.Join(patterns, ","), "--exclude=", "origin", c.commit)
	return err
}

// lfsStorage returns the folder in which git-lfs keeps what it downloads; empty if it does not run.
func (c *checkout) lfsStorage() string {
	out, _ := git(c.lfs.ctx, c.root, "lfs", "env")
	for line := range strings.Lines(out) {
		if dir, ok := strings.CutPrefix(line, "LocalMediaDir="); ok {
			return strings.TrimSpace(dir)
		}
	}
	return ""
}
