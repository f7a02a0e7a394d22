package registry

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// EditFile replaces the bytes of one of a skill's bundled files.
func (s *Session) EditFile(ctx context.Context, id string, expectedRevision *int, path string, data []byte) (*Saved, error) {
	return s.changeWithFiles(ctx, id, skill.Updated, blobOf(data), func(_ publisher, sk *skill.Skill) error {
		if err := checkRevision(sk, expectedRevision); err != nil {
			return err
		}
		return replaceFile(&sk.Content, path, data)
	})
}

// ProposeFile is EditFile as a proposal.
func (s *Session) ProposeFile(ctx context.Context, id string, expectedRevision *int, path string, data []byte, note string) (*skill.Proposal, error) {
	return s.propose(ctx, func(tx publisher) (d draft, err error) {
		d = draft{action: skill.Updated, note: note, blobs: blobOf(data)}
		if d.current, err = s.load(&tx.Reader, id, false); err != nil {
			return d, err
		}
		if err := checkRevision(d.current, expectedRevision); err != nil {
			return d, err
		}
		d.content = new(d.current.Content)
		return d, replaceFile(d.content, path, data)
	})
}

func blobOf(data []byte) map[string][]byte { return map[string][]byte{skill.Digest(data): data} }

func replaceFile(c *skill.Content, path string, data []byte) error {
	old, err := c.File(path)
	if err != nil {
		return err
	}
	c.Files = slices.Clone(c.Files)
	f := &c.Files[slices.Index(c.Files, old)]
	f.Digest, f.Size = skill.Digest(data), len(data)
	return nil
}
