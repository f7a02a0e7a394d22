package usage

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
)

// Unused returns a page of the live skills that nobody fetched or invoked, and that no such skill requires.
func (u *Report) Unused(ctx context.Context, first int, after string) (*catalog.List, error) {
	needed, err := u.needed(ctx)
	if err != nil {
		return nil, err
	}
	var unused []*catalog.Entry
	for e := range u.counter.session.View().Everything() {
		if u.covers(e) && !needed[e.ID] {
			unused = append(unused, e)
		}
	}
	return u.counter.session.View().ListOf(unused, first, after)
}

// needed has the ids of the skills that were taken, and of all that those require, directly or through others.
// It looks beyond what the report covers, since a skill may be required from another collection.
func (u *Report) needed(ctx context.Context) (map[string]bool, error) {
	sums := u.sums
	if whole := (store.TallyFilter{Since: u.filter.Since, Viewer: u.filter.Viewer}); whole != u.filter {
		var err error
		if sums, err = u.counter.sums(ctx, whole); err != nil {
			return nil, err
		}
	}
	view := u.counter.session.View()
	needed := map[string]bool{}
	var waiting []*catalog.Entry
	need := func(e *catalog.Entry) {
		if e != nil && !needed[e.ID] {
			needed[e.ID] = true
			waiting = append(waiting, e)
		}
	}
	for id, counts := range sums.BySkill {
		if counts.Taken() > 0 {
			need(view.Newest(id))
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		for _, r := range view.Graph().References(waiting[0]) {
			if r.Required {
				need(r.Skill)
			}
		}
	}
	return needed, nil
}
