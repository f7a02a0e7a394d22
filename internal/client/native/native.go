// Package native finds the skills that an agent has of its own, and tells which of the registry's are the same.
//
// Reading hundreds of skills takes too long for each event. So what is learned of a folder is remembered,
// and holds for as long as the sizes and times of its files stay the same.
package native

import (
	"context"
	"maps"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Skills are those that one agent has in one working folder.
type Skills struct {
	shelves []*shelf
	bySlug  map[string][]*folder
}

// Find looks on some shelves, and keeps its notes in notesDir. It reads no new skill once ctx has ended.
func Find(ctx context.Context, shelves []harness.Shelf, notesDir string) *Skills {
	found := &Skills{bySlug: map[string][]*folder{}}
	for _, place := range shelves {
		s := openShelf(ctx, place, notesDir)
		found.shelves = append(found.shelves, s)
		for _, f := range s.folders {
			slug := skill.Slug(f.Name)
			found.bySlug[slug] = append(found.bySlug[slug], f)
		}
	}
	found.save()
	return found
}

func (s *Skills) save() {
	for _, one := range s.shelves {
		one.save()
	}
}

// HasName reports whether the agent has a skill with a name, which may start with a collection.
func (s *Skills) HasName(name string) bool {
	return s.bySlug[skill.Slug(name)] != nil || s.bySlug[skill.Slug(skill.ParseRef(name).Name)] != nil
}

// Same returns the ids of those of the registry's skills that the agent's model is told of natively, with the same
// content. Where digests cannot tell, it gets the skill from the server, unless that is nil.
// A skill that is not settled when ctx ends counts as different, and a later call goes on from there.
func (s *Skills) Same(ctx context.Context, listed []client.Listed, server *client.Client) map[string]bool {
	defer s.save()
	doubtful := map[string][]*folder{}
	for i := range listed {
		l := &listed[i]
		for _, f := range s.bySlug[l.Slug] {
			if !f.settle(ctx, l) {
				doubtful[l.Id] = append(doubtful[l.Id], f)
			}
		}
	}
	if server != nil {
		compareFetched(ctx, server, doubtful)
	}
	same := map[string]bool{}
	for i := range listed {
		if s.has(&listed[i]) {
			same[listed[i].Id] = true
		}
	}
	return same
}

// compareFetched gets a few skills at a time, so that what was compared is kept if the time runs out.
func compareFetched(ctx context.Context, server *client.Client, doubtful map[string][]*folder) {
	const perRequest = 50
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(doubtful)), perRequest) {
		for fetched, err := range server.FetchEach(ctx, ids, skill.CLI) {
			if err != nil || ctx.Err() != nil {
				return
			}
			for _, f := range doubtful[fetched.Id] {
				f.noteVerdict(fetched.Provenance.Digest, f.holds(fetched.Delivery(skill.CLI)))
			}
		}
	}
}

// has reports whether the model is sure to get a skill's content by its name.
// Of namesakes outside plugins it may be given any, so all of them have to be the same.
func (s *Skills) has(l *client.Listed) bool {
	sameByPlugin := map[string]bool{}
	for _, f := range s.bySlug[l.Slug] {
		soFar, seen := sameByPlugin[f.shelf.Plugin]
		sameByPlugin[f.shelf.Plugin] = (soFar || !seen) && f.checked && f.Verdicts[l.Provenance.Digest] &&
			f.shelf.Shows(f.NativeDocument)
	}
	return slices.Contains(slices.Collect(maps.Values(sameByPlugin)), true)
}
