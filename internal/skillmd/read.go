package skillmd

import (
	"errors"
	"io"
	"io/fs"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A GitState is what the Sys method of a file's description returns, where Options.Files knows that it is in no commit.
type GitState int

// An Unmerged file has a conflict that git has not been told is resolved.
const (
	Uncommitted GitState = iota + 1
	Unmerged
)

// spoiled refuses a file that is there, but is not what its author meant. No skill may be published without it.
type spoiled struct{ Finding }

func (s spoiled) Unwrap() error { return s.Finding }

// readUpTo returns a file's bytes, and stops one past limit.
func readUpTo(files fs.FS, name string, limit int) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, int64(limit)+1))
}

// read is readUpTo for a file that is to be published. It refuses an LFS pointer and an unfinished merge.
func (t *Tree) read(name string, limit int) ([]byte, error) {
	data, err := readUpTo(t.files, name, limit)
	if known, ok := errors.AsType[*skill.Error](err); ok {
		return nil, t.spoil(name, 0, known.Message)
	} else if err != nil {
		return nil, unreadable(t.show(name), err)
	}
	return t.vet(name, data)
}

// vet returns a file's bytes, unless they are not what its author meant.
func (t *Tree) vet(name string, data []byte) ([]byte, error) {
	if pointer, ok := ParsePointer(data); ok && pointer.Size > skill.MaxSkillBytes {
		return nil, refusal(skill.TooLarge, t.show(name), 0,
			"it is kept in Git LFS, and is larger than a skill's limit of 16 MiB")
	} else if ok {
		return nil, t.spoil(name, 0, onlyPointer)
	}
	switch bare, fenced := conflictLines(data); {
	case bare > 0:
		return nil, t.spoil(name, bare, unfinishedMerge)
	case fenced > 0 && t.isUnmerged(name):
		return nil, t.spoil(name, fenced, markedByGit)
	}
	return data, nil
}

func (t *Tree) spoil(name string, line int, message string) error {
	return spoiled{refusal(skill.Invalid, t.show(name), line, message)}
}

func (t *Tree) isUnmerged(name string) bool {
	info, err := fs.Stat(t.files, name)
	return err == nil && info.Sys() == Unmerged
}

// noteState remembers whether a file that the skill takes is in no commit.
func (f *Folder) noteState(info fs.FileInfo) {
	if _, differs := info.Sys().(GitState); differs {
		f.uncommitted = true
	}
}

// Uncommitted reports whether Read or Bundle took a file that is in no commit, even from outside the skill's folder.
func (f *Folder) Uncommitted() bool { return f.uncommitted }
