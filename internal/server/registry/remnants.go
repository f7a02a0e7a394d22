package registry

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// These bound the report of a purge, and the work that it takes.
const (
	maxRemnants = 200
	// maxSecrets is how many credentials are looked for. Each costs one pass over the database.
	maxSecrets = 10
	// maxSecretPlaces is how many texts or files are found for each, the erased ones included.
	maxSecretPlaces = 2000
	// maxScannedBytes is how much of what is erased is read for credentials.
	maxScannedBytes = 256 << 20
)

// Remnant is a part of a purged revision that stays stored, or a credential from that part.
type Remnant struct {
	// Part is SKILL.md, a file's path, or "rule" and a rule's id.
	Part string
	// Credential is the kind of credential that stays; nil if the whole part does.
	Credential *string
	// SkillID is a proposal's if Revision is 0.
	SkillID, SkillName string
	Revision           int
}

// A remnantSearch lists who still holds what a purge erases.
type remnantSearch struct {
	onlooker store.Onlooker
	leaks    []leak
	// digests has those of the files that were looked for.
	digests map[string]bool
	found   []Remnant
	// cut says that there may be more.
	cut bool
}

// A leak is a credential in what is to be erased.
type leak struct {
	skillmd.Secret
	part    string
	holding store.Holding
}

// searchForLeaks finds the credentials that a purge would erase, and where else they are.
// That is slow, so it comes before the write, and holds up no other.
func (s *Session) searchForLeaks(ctx context.Context, id string, revision *int) (*remnantSearch, error) {
	search := &remnantSearch{
		onlooker: store.Onlooker{Skills: s.Viewer(), Proposals: s.Proposals().Viewer()}, digests: map[string]bool{},
	}
	return replica.Read(ctx, s.Session, func(db *store.Reader) (*remnantSearch, error) {
		sk, err := s.loadToPurge(db, id)
		if err != nil {
			return nil, err
		}
		selection, err := chooseToPurge(db, sk, revision)
		if err != nil {
			return nil, err
		}
		return search, search.findLeaks(db, sk.ID, selection)
	})
}

func (r *remnantSearch) findLeaks(db *store.Reader, id string, selection store.Selection) error {
	scanned := 0
	err := db.EachPart(id, selection, func(part string, data []byte) bool {
		for _, secret := range skillmd.Secrets(data) {
			if len(r.leaks) <= maxSecrets &&
				!slices.ContainsFunc(r.leaks, func(l leak) bool { return l.Secret == secret }) {
				r.leaks = append(r.leaks, leak{Secret: secret, part: part})
			}
		}
		scanned += len(data)
		r.cut = len(r.leaks) > maxSecrets || scanned > maxScannedBytes
		return !r.cut
	})
	r.leaks = r.leaks[:min(len(r.leaks), maxSecrets)]
	for i := 0; i < len(r.leaks) && err == nil; i++ {
		var whole bool
		r.leaks[i].holding, whole, err = db.HoldingText(r.onlooker, r.leaks[i].Text, maxSecretPlaces)
		r.cut = r.cut || !whole
	}
	return err
}

// noteLeaks comes first, so that a list that is cut has the credentials.
func (r *remnantSearch) noteLeaks(db *store.Reader) error {
	for _, l := range r.leaks {
		if err := r.note(db, l.part, &l.Kind, l.holding); err != nil {
			return err
		}
	}
	return nil
}

func (r *remnantSearch) noteContent(db *store.Reader, id skill.ContentID, content *skill.Content) error {
	if err := r.note(db, skill.DocumentName, nil, store.HoldingContent(id)); err != nil {
		return err
	}
	for _, f := range content.Files {
		if f.Size == 0 || r.digests[f.Digest] {
			continue
		}
		r.digests[f.Digest] = true
		if err := r.note(db, f.Path, nil, store.HoldingBlob(f.Digest)); err != nil {
			return err
		}
	}
	return nil
}

// note stops at one past the limit, which shows that there are more.
func (r *remnantSearch) note(db *store.Reader, part string, credential *string, holding store.Holding) error {
	if len(r.found) > maxRemnants {
		return nil
	}
	holders, err := db.Holders(r.onlooker, holding, maxRemnants+1-len(r.found))
	for _, h := range holders {
		r.found = append(r.found, Remnant{part, credential, h.ID, h.Name, h.Revision})
	}
	return err
}

func (r *remnantSearch) result() (_ []Remnant, cut bool) {
	return r.found[:min(len(r.found), maxRemnants)], r.cut || len(r.found) > maxRemnants
}
