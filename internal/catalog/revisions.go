package catalog

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// revisions holds earlier revisions in one index, so that scopes which pin the same share them. It starts afresh when it is full.
type revisions struct {
	mu    sync.Mutex
	byPin map[skill.Pin]*revision
	index search.Index[*Entry]
	bytes int
}

// A revision is an earlier one of a skill, as a live skill.
type revision struct {
	base *Entry
	// weight is its size, or that of its terms if those take more, as they do for ids.
	weight   int
	resolved atomic.Pointer[resolved]
}

type resolved struct {
	*Entry
	by *definitions
}

// entry returns the revision with today's tools and schemas, where the skill is now.
func (r *revision) entry(d *definitions, now *skill.Skill) *Entry {
	if last := r.resolved.Load(); last != nil && last.by == d && last.Location == now.Location && last.Source == now.Source {
		return last.Entry
	}
	e, placed := *r.base, *r.base.Skill
	placed.Location, placed.Source, placed.SourcePath = now.Location, now.Source, now.SourcePath
	e.Skill = &placed
	made := d.resolve(e, e.Body())
	r.resolved.Store(&resolved{made, d})
	return made
}

// revisionKey starts with the name, which breaks ties in a match.
func revisionKey(e *Entry) string { return pair(e.Name, fmt.Sprint(e.ID, "/", e.Number)) }

func (rs *revisions) find(pins []skill.Pin) (found []*revision, _ search.Index[*Entry], missing []skill.Pin) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	seen := map[skill.Pin]bool{}
	for _, pin := range pins {
		pin.Digest = ""
		switch r := rs.byPin[pin]; {
		case seen[pin]:
		case r != nil:
			found = append(found, r)
		default:
			missing = append(missing, pin)
		}
		seen[pin] = true
	}
	return found, rs.index, missing
}

func (rs *revisions) add(skills []skill.Skill) (added []*revision, _ search.Index[*Entry]) {
	var additions []search.Addition[*Entry]
	for _, s := range skills {
		s.Archived, s.Deleted = false, false
		analysis := Analyze(&s.Content)
		e := newEntry(s, analysis.Body)
		e.Superseded = true
		additions = append(additions, search.Addition[*Entry]{Item: e, Name: revisionKey(e), Terms: taughtTerms(e, analysis.Terms)})
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byPin == nil || rs.bytes > 2*maxEarlierBytes {
		rs.byPin, rs.index, rs.bytes = map[skill.Pin]*revision{}, search.Index[*Entry]{}, 0
	}
	var fresh []search.Addition[*Entry]
	for _, a := range additions {
		pin := skill.Pin{Skill: a.Item.ID, Revision: a.Item.Number}
		if rs.byPin[pin] == nil { // another request may have been first
			const overhead = 2 << 10
			weight := max(a.Item.Size(), len(a.Terms))
			rs.byPin[pin], rs.bytes = &revision{base: a.Item, weight: weight}, rs.bytes+weight+overhead
			if a.Item.matchable() {
				fresh = append(fresh, a)
			}
		}
		added = append(added, rs.byPin[pin])
	}
	rs.index = rs.index.Edit(nil, fresh)
	return added, rs.index
}
