package registry

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/internal/store"
)

// MaxRevisions is the most revisions in one page of history: each holds a whole SKILL.md.
const MaxRevisions = 50

// History is a page of a skill's revisions, newest first.
type History struct {
	*skill.Skill
	Revisions []skill.Revision
}

// History returns revisions below the number before (0 for the newest) of a live, archived or deleted skill.
func (s *Session) History(ctx context.Context, ref string, first, before int) (*History, error) {
	if err := catalog.CheckCount(first, MaxRevisions); err != nil {
		return nil, err
	}
	return readFor(ctx, s, func(db *store.Reader) (*History, error) {
		sk, err := s.locate(db, ref)
		if err != nil || first == 0 {
			return &History{Skill: sk}, err
		}
		revisions, err := db.Revisions(sk.ID, cmp.Or(before, sk.Revision+1)-1, first)
		return &History{Skill: sk, Revisions: revisions}, err
	})
}

// Diff returns a unified diff between two revisions of a skill. A nil to means
// the newest; a nil from, the one before to. Revision 0 is the empty skill.
func (s *Session) Diff(ctx context.Context, ref string, from, to *int) (string, error) {
	return readFor(ctx, s, func(db *store.Reader) (string, error) {
		sk, err := s.locate(db, ref)
		if err != nil {
			return "", err
		}
		to = cmp.Or(to, &sk.Revision)
		var labels, texts [2]string
		for i, number := range []int{*cmp.Or(from, new(max(0, *to-1))), *to} {
			labels[i] = fmt.Sprintf("revision %d", number)
			if number != 0 {
				content, err := revisionOf(db, sk, number)
				if err != nil {
					return "", err
				}
				texts[i] = diffText(content)
			}
		}
		return udiff.Unified(labels[0], labels[1], texts[0], texts[1]), nil
	})
}

// diffText is a skill as a diff shows it: its SKILL.md, then a line for each file.
func diffText(c *skill.Content) string {
	var text strings.Builder
	text.Write(skillmd.Format(c))
	for _, f := range c.Files {
		mode := ""
		if f.Executable {
			mode = ", executable"
		}
		fmt.Fprintf(&text, "\n[file] %s (%d bytes%s, %.19s)", f.Path, f.Size, mode, f.Digest)
	}
	return strings.TrimSuffix(text.String(), "\n") + "\n"
}

// RestoreSkill saves an earlier revision, files included, as the newest. The skill is live afterwards, even if it was deleted.
func (s *Session) RestoreSkill(ctx context.Context, id string, revision int, expectedRevision *int) (*Saved, error) {
	return s.change(ctx, id, skill.Restored, func(tx *store.Tx, sk *skill.Skill) error {
		content, err := revisionOf(&tx.Reader, sk, revision)
		if err != nil {
			return err
		}
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		sk.Content, sk.Archived, sk.Deleted = *content, false, false
		return nil
	})
}

// ResetSkill brings back the shipped text of a built-in, and makes it live.
func (s *Session) ResetSkill(ctx context.Context, id string) (*Saved, error) {
	return s.change(ctx, id, skill.Reset, func(tx *store.Tx, sk *skill.Skill) error {
		shipped := s.registry.shipped(sk.Seed)
		if shipped == nil {
			return skill.Errorf(skill.Invalid, "%q is not a built-in, so it has no shipped text; restore a revision instead", sk.Name)
		}
		sk.Content, sk.Archived, sk.Deleted = *shipped, false, false
		return tx.SaveSeed(seedKey(skill.KindSkill, sk.Seed), store.Seed{Generation: s.registry.options.Seeds.Generation, Fingerprint: shipped.Fingerprint()})
	})
}

// FileContent is a bundled file with its bytes.
type FileContent struct {
	skill.File
	Data []byte
}

// File returns a file of a skill that the caller sees.
func (s *Session) File(ctx context.Context, ref, path string) (*FileContent, error) {
	e, err := s.View().Find(ref)
	if err != nil {
		return nil, err
	}
	file, err := e.File(path)
	if err != nil {
		return nil, err
	}
	data, err := readFor(ctx, s, func(db *store.Reader) ([]byte, error) { return db.Blob(file.Digest) })
	return &FileContent{File: file, Data: data}, err
}

// Changes returns entries of the change log before a position (0 for the newest), newest first.
func (s *Session) Changes(ctx context.Context, first int, before int64) ([]skill.Change, error) {
	if err := cmp.Or(s.require(skill.Admin), catalog.CheckCount(first, skill.MaxPage)); err != nil || first == 0 {
		return nil, err
	}
	return readFor(ctx, s, func(db *store.Reader) ([]skill.Change, error) { return db.Changes(s.User, before, first) })
}

// readFor reads the database for a caller, who is not kept waiting on one that is down.
func readFor[T any](ctx context.Context, s *Session, fn func(*store.Reader) (T, error)) (none T, _ error) {
	if err := s.registry.checkDatabase(); err != nil {
		return none, err
	}
	return read(ctx, s.registry.store, fn)
}

// locate finds the skill that the caller means by ref, even if it is archived or deleted.
// Of several such with one name, it is the one that changed last.
func (s *Session) locate(db *store.Reader, ref string) (*skill.Skill, error) {
	live, notFound := s.View().Find(ref)
	if notFound == nil {
		return live.Skill, nil
	}
	if sk, err := db.Skill(ref); err != nil || sk != nil && sk.VisibleTo(s.User) {
		return sk, err
	}
	// Not the private layer first: there, a promotion leaves an archived copy that is older than the skill meant.
	var last *skill.Skill
	for _, owner := range []string{"", s.User} {
		sk, err := db.LastSkill(owner, skill.Slug(ref))
		if err != nil {
			return nil, err
		}
		if sk != nil && (last == nil || sk.UpdatedAt.After(last.UpdatedAt)) {
			last = sk
		}
	}
	if last == nil {
		return nil, notFound
	}
	return last, nil
}

func revisionOf(db *store.Reader, sk *skill.Skill, number int) (*skill.Content, error) {
	revisions, err := db.Revisions(sk.ID, number, 1)
	if err != nil {
		return nil, err
	}
	if len(revisions) == 0 || revisions[0].Number != number {
		return nil, skill.Errorf(skill.NotFound, "skill %q has no revision %d; its newest is %d", sk.Name, number, sk.Revision)
	}
	return &revisions[0].Content, nil
}
