package catalog

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// revisions holds earlier revisions in one index, so that scopes which pin the same share them.
// It starts afresh when it is full.
type revisions struct {
	mu    sync.Mutex
	byPin map[skill.Pin]*revision
	index search.Index[*Entry]
	bytes int
	// edition rises whenever the index is replaced.
	edition int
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
	// head has the number and the standing of the skill's newest revision, and the id of its plugin's parts.
	head string
}

// entry returns the revision with a snapshot's tools, schemas and subagents, where and as the skill is there.
// head is its newest revision; nil if it is deleted.
func (r *revision) entry(s *Snapshot, head *Entry) *Entry {
	d, now, state := s.definitions, cmp.Or(head, r.base), ""
	if head != nil {
		state = fmt.Sprint(head.Number, head.Standing)
	}
	l := s.layer(now.Location)
	if l.parts != nil {
		state += string(l.parts.ContentID)
	}
	if last := r.resolved.Load(); last != nil && last.by == d && last.head == state && last.Source == now.Source {
		return last.Entry
	}
	e, placed := *r.base, *r.base.Skill
	placed.Location, placed.Source, placed.SourcePath = now.Location, now.Source, now.SourcePath
	placed.NamedAt = now.NamedAt
	e.Skill, e.Standing, e.Deprecation = &placed, skill.StandingDeleted, nil
	if head != nil {
		e.Standing, e.Deprecation = head.Standing, head.Deprecation
	}
	e.Subagents = e.namedSubagents(l.subagents())
	made := d.resolve(e, e.Body())
	if notices := made.Notices(); len(notices) > 0 { // so that copies are written again, with them
		made.digest = skill.HashOf(append(notices, made.Digest())...)
	}
	r.resolved.Store(&resolved{made, d, state})
	return made
}

// revisionKey starts with the name, which breaks ties in a match.
func revisionKey(e *Entry) string { return pair(e.Name, fmt.Sprint(e.ID, "/", e.Number)) }

func (rs *revisions) find(pins []skill.Pin) (found []*revision, _ search.Index[*Entry], missing []skill.Pin) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	seen := map[skill.Pin]bool{}
	for _, pin := range pins {
		key := skill.Pin{Skill: pin.Skill, Revision: pin.Revision}
		switch r := rs.byPin[key]; {
		case seen[key]:
		case r != nil:
			found = append(found, r)
		default:
			missing = append(missing, pin)
		}
		seen[key] = true
	}
	return found, rs.index, missing
}

// add indexes some revisions, and returns an index that has them.
// That can be slow, so it holds no lock meanwhile. If another request adds first, the index is this caller's alone.
func (rs *revisions) add(skills []skill.Skill) (added []*revision, _ search.Index[*Entry]) {
	known, index, edition := rs.begin(skills)
	fresh := map[skill.Pin]*revision{}
	var additions []search.Addition[*Entry]
	for i, s := range skills {
		pin := skill.Pin{Skill: s.ID, Revision: s.Number}
		r := cmp.Or(known[i], fresh[pin])
		if r == nil {
			a := earlierAddition(s)
			r = &revision{base: a.Item, weight: max(a.Item.Size(), len(a.Terms))}
			fresh[pin] = r
			if a.Item.matchable() {
				additions = append(additions, a)
			}
		}
		added = append(added, r)
	}
	if len(fresh) > 0 {
		index = index.Edit(nil, additions)
		rs.share(edition, fresh, index)
	}
	return added, index
}

func earlierAddition(s skill.Skill) search.Addition[*Entry] {
	s.State = skill.StateLive
	analysis := Analyze(&s.Content)
	e := newEntry(s, &analysis)
	e.Superseded = true
	return search.Addition[*Entry]{Item: e, Name: revisionKey(e), Terms: taughtTerms(e, analysis.Terms)}
}

// begin returns the index to add to, and for each skill its revision there, or nil.
func (rs *revisions) begin(skills []skill.Skill) (known []*revision, _ search.Index[*Entry], edition int) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byPin == nil || rs.bytes > 2*maxEarlierBytes {
		rs.byPin, rs.index, rs.bytes = map[skill.Pin]*revision{}, search.Index[*Entry]{}, 0
		rs.edition++
	}
	for _, s := range skills {
		known = append(known, rs.byPin[skill.Pin{Skill: s.ID, Revision: s.Number}])
	}
	return known, rs.index, rs.edition
}

// share keeps an index for later requests, unless the one that it was made from has been replaced.
func (rs *revisions) share(edition int, fresh map[skill.Pin]*revision, index search.Index[*Entry]) {
	const overhead = 2 << 10
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.edition != edition {
		return
	}
	for pin, r := range fresh {
		rs.byPin[pin] = r
		rs.bytes += r.weight + overhead
	}
	rs.index = index
	rs.edition++
}
