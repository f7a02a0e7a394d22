package discovery

import (
	"context"
	"sync"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// knownDigests remembers the digest of what is served for each skill of a collection, by the skill's own,
// since an archive is read from the database.
type knownDigests struct{ known sync.Map }

// of returns the digests of some skills, and forgets all others. It keeps each as it is made,
// so a client that gave up gets further on its next try.
func (d *knownDigests) of(
	ctx context.Context, session *registry.Session, entries []*catalog.Entry,
) (map[string]string, error) {
	current := make(map[string]string, len(entries))
	for _, e := range entries {
		key := e.Digest()
		known, _ := d.known.Load(key)
		current[key], _ = known.(string)
		if known != nil {
			continue
		}
		digest, err := servedDigest(ctx, session, e)
		if err != nil {
			return nil, err
		}
		current[key] = digest
		d.known.Store(key, digest)
	}
	for key := range d.known.Range {
		if text, _ := key.(string); current[text] == "" {
			d.known.Delete(key)
		}
	}
	return current, nil
}

func servedDigest(ctx context.Context, session *registry.Session, e *catalog.Entry) (string, error) {
	// Each skill is a piece of work of its own, between which the caller's other requests get a slot.
	defer session.Meter.WorkWhenDue()
	defer session.Meter.Sent()
	if err := session.Meter.Check(); err != nil {
		return "", err
	}
	if len(e.Files) == 0 {
		return skill.Digest(document(session, e)), nil
	}
	data, err := skillArchive(ctx, session, e)
	return skill.Digest(data), err
}
