package usage

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// projectNamer returns a function that gives the name under which the caller may know of a project.
// A project's name is for those who see every collection that it has used.
func (u *Report) projectNamer(ctx context.Context) (func(project string) string, error) {
	view := u.counter.session.View()
	if view.Collections().SeesAll() {
		return func(project string) string { return project }, nil
	}
	scopes, err := replica.Read(ctx, u.counter.session, func(db *store.Reader) ([]skill.ProjectScope, error) {
		return db.Usage.ProjectScopes()
	})
	if err != nil {
		return nil, err
	}
	unseen := func(id skill.CollectionID) bool { return !view.Sees(skill.Location{Collection: id}) }
	known, hidden := map[string]bool{"": true}, map[string]bool{}
	for _, scope := range scopes {
		known[scope.Project] = true
		if slices.ContainsFunc(skill.SplitIDs(scope.Collections), unseen) {
			hidden[scope.Project] = true
		}
	}
	return func(project string) string {
		if hidden[project] || !known[project] { // one whose scope is not known may have any
			return OtherLabel
		}
		return project
	}, nil
}

// Projects has an empty key for what was used outside any.
func (u *Report) Projects(ctx context.Context) ([]skill.Tally, error) {
	tallies, err := u.read(ctx, store.ByProject)
	if err != nil {
		return nil, err
	}
	nameOf, err := u.projectNamer(ctx) // after the counts, so that it knows all of their projects
	if err != nil {
		return nil, err
	}
	sums := map[string]skill.Counts{}
	for _, t := range tallies {
		name := nameOf(t.Key)
		sums[name] = sums[name].Plus(t.Counts)
	}
	tallies = tallies[:0]
	for name, counts := range sums {
		tallies = append(tallies, skill.Tally{Key: name, Counts: counts})
	}
	return mostTaken(tallies), nil
}
