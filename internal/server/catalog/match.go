package catalog

import (
	"iter"
	"slices"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Match is a skill that fits a task.
type Match = search.Hit[*Entry]

// MatchOptions says which matches are wanted.
type MatchOptions struct {
	Task  string
	First int
	// MinConfidence is the floor; nil means the default one.
	MinConfidence *float64
	// Typed says that a person typed the task to an agent, which lowers the default floor.
	Typed bool
	// LeaveOut is a skill of the view to match as if the task were not among its examples; nil for none.
	LeaveOut *Entry
	// Filter leaves out the skills that do not pass it, and changes no confidence. Its name is not looked at.
	Filter skill.Filter
	// Meaning is the task as an embedding model saw it; nil to match by words alone. A session sets it.
	Meaning *search.Meaning
}

// Validate reports why the options cannot be served.
func (o MatchOptions) Validate() error {
	if floor := o.MinConfidence; floor != nil && !(0 <= *floor && *floor <= 1) {
		return skill.Errorf(skill.Invalid, "the minimum confidence must be between 0 and 1, not %v", *floor)
	}
	return CheckCount(o.First, skill.MaxMatches)
}

// Match ranks the view's skills for a task, best first. The options must be valid.
func (rk Ranking) Match(options MatchOptions) []Match {
	query := search.Query{
		Task: options.Task, Limit: options.First, Floor: search.DefaultFloor, Typed: options.Typed,
		TypedFloor: options.Typed, Meaning: options.Meaning,
	}
	if options.MinConfidence != nil {
		query.Floor, query.TypedFloor = *options.MinConfidence, false
	}
	index := rk.view.index()
	if e := options.LeaveOut; e != nil && e == rk.view.withSlug(e.slug) && e == rk.view.Newest(e.ID) {
		index = untaught(index, e, skill.OneLine(options.Task))
		if m := query.Meaning; m != nil {
			query.Meaning = &search.Meaning{Task: m.Task, Baseline: m.Baseline, SkipExamples: true}
		}
	}
	if options.Filter != (skill.Filter{}) {
		return rk.matchFiltered(index, query, &options.Filter)
	}
	hits := index.Rank(query)
	matches := rk.offers(hits)
	if len(matches) < len(hits) && len(hits) == query.Limit { // others may take the places of deprecated skills
		query.Limit += skill.MaxMatches
		matches = rk.offers(index.Rank(query))
	}
	return matches[:min(len(matches), options.First)]
}

// matchFiltered ranks many more than it is asked for, since few of the best may pass.
func (rk Ranking) matchFiltered(index search.Index[*Entry], query search.Query, filter *skill.Filter) []Match {
	wanted := query.Limit
	query.Limit = skill.MaxPage
	fails := func(m Match) bool { return !filter.Passes(m.Item.Skill) }
	matches := slices.DeleteFunc(rk.offers(index.Rank(query)), fails)
	return matches[:min(len(matches), wanted)]
}

// offers turns the index's hits into matches, each skill once.
func (rk Ranking) offers(hits []Match) []Match {
	matches := hits[:0]
	for _, hit := range hits {
		hit.Item = rk.offerFor(rk.view.withID(hit.Item.ID)) // with today's tools and schemas
		if hit.Item != nil && !slices.ContainsFunc(matches, func(m Match) bool { return m.Item.ID == hit.Item.ID }) {
			matches = append(matches, hit)
		}
	}
	return matches
}

// Embedded counts the skills that the viewer can match in any scope, those of them that have all their vectors,
// and those that the model refused.
func (rk Ranking) Embedded() (embedded, refused, total int) {
	counted := false // a skill's other passages follow its whole one
	for passage := range rk.view.snapshot.Passages() {
		if e, ok := passage.Item.(*Entry); !ok || !rk.view.Sees(e.Location) {
			continue
		}
		switch vector := passage.Load(); {
		case passage.Facet == search.Whole:
			total++
			counted = vector.Usable()
			if counted {
				embedded++
			} else if vector != nil {
				refused++
			}
		case vector == nil && counted:
			counted = false
			embedded--
		}
	}
	return embedded, refused, total
}

// Passages yields the texts to embed of every skill that anyone can match, private ones included.
func (s *Snapshot) Passages() iter.Seq[search.Passage] {
	return func(yield func(search.Passage) bool) {
		for _, x := range s.indexes.Values() {
			for passage := range x.matchable.Passages() {
				if !yield(passage) {
					return
				}
			}
		}
	}
}

// Unembedded returns those of Passages that have no vector. Ask only the newest snapshot.
func (s *Snapshot) Unembedded() (found []search.Passage) {
	for _, x := range s.indexes.Values() {
		found = append(found, x.matchable.Unembedded()...)
	}
	return found
}

// Reconsider is to be called after some of Passages were emptied.
func (s *Snapshot) Reconsider() {
	for _, x := range s.indexes.Values() {
		x.matchable.Reconsider()
	}
}
