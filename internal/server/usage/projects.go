package usage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// projectNames gives the names under which one caller may know of projects.
// A name is for those who see every collection that a project of that name has used.
type projectNames struct {
	seesAll       bool
	known, hidden map[string]bool
	// Clones of a repository may lie in folders of several names. usual has, by key, the one that stands for all.
	usual map[string]string
	// keys has those that have each usual name.
	keys map[string][]string
}

func (c Counter) readProjectNames(db *store.Reader) (projectNames, error) {
	view := c.session.View()
	names := projectNames{
		seesAll: view.Collections().SeesAll(), known: map[string]bool{"": true}, hidden: map[string]bool{},
		usual: map[string]string{}, keys: map[string][]string{},
	}
	scopes, err := db.Usage.ProjectScopes()
	// The newest name comes first, so that a renaming shows. Then the shortest, which a work tree's seldom is.
	slices.SortFunc(scopes, func(a, b skill.DatedScope) int {
		return cmp.Or(cmp.Compare(b.Day, a.Day), len(a.Project.Name)-len(b.Project.Name),
			strings.Compare(a.Project.Name, b.Project.Name))
	})
	unseen := func(id skill.CollectionID) bool { return !view.Sees(skill.Location{Collection: id}) }
	for _, scope := range scopes {
		name, key := scope.Project.Name, scope.Project.Key
		names.known[name] = true
		if slices.ContainsFunc(skill.SplitIDs(scope.Collections), unseen) {
			names.hidden[name] = true
		}
		if key != "" && names.usual[key] == "" {
			names.usual[key] = name
			names.keys[name] = append(names.keys[name], key)
		}
	}
	return names, err
}

// identify gives a project its usual name. What was counted without a key goes to the only project of that name.
func (n projectNames) identify(p skill.ProjectID) skill.ProjectID {
	if keys := n.keys[p.Name]; p.Key == "" && len(keys) == 1 {
		p.Key = keys[0]
	}
	p.Name = cmp.Or(n.usual[p.Key], p.Name)
	return p
}

// label is a project's name, with the start of its key if another project has that name too.
func (n projectNames) label(reported skill.ProjectID) string {
	p := n.identify(reported)
	switch {
	case !n.shows(reported.Name) || !n.shows(p.Name):
		return OtherLabel
	case len(n.keys[p.Name]) > 1:
		return p.Distinct()
	}
	return p.Name
}

// shows is false for a project whose scope is not known, which may have any.
func (n projectNames) shows(name string) bool { return n.seesAll || n.known[name] && !n.hidden[name] }

// Projects has an empty key for what was used outside any.
func (u *Report) Projects(ctx context.Context) ([]skill.Tally, error) {
	return replica.Read(ctx, u.counter.session, func(db *store.Reader) (tallies []skill.Tally, _ error) {
		names, err := u.counter.readProjectNames(db)
		if err != nil {
			return nil, err
		}
		sums := map[string]skill.Counts{}
		for project, counts := range u.sums.ByProject {
			label := names.label(project)
			sums[label] = sums[label].Plus(*counts)
		}
		for label, counts := range sums {
			tallies = append(tallies, skill.Tally{Key: label, Counts: counts})
		}
		return mostTaken(tallies), nil
	})
}

// StalePin is a project's pin of a revision that is not the newest, or of a skill that is archived.
type StalePin struct {
	Project, LastSeen string
	Skill             *catalog.Entry
	Revision          int
}

// StalePins returns up to a page of them, by project.
func (u *Report) StalePins(ctx context.Context) ([]StalePin, error) {
	return replica.Read(ctx, u.counter.session, func(db *store.Reader) (stale []StalePin, _ error) {
		names, err := u.counter.readProjectNames(db)
		if err != nil {
			return nil, err
		}
		err = db.Usage.EachProject(u.filter.Since, nil, func(p skill.ProjectChoice) {
			for _, pin := range p.Pins {
				if e := u.counter.session.View().Newest(pin.Skill); u.covers(e) &&
					(e.Number != pin.Revision || e.Archived()) && len(stale) < skill.MaxPage {
					stale = append(stale, StalePin{
						Project: names.label(p.Project), LastSeen: p.Day.String(), Skill: e, Revision: pin.Revision,
					})
				}
			}
		})
		slices.SortFunc(stale, func(a, b StalePin) int {
			return cmp.Or(strings.Compare(a.Project, b.Project),
				strings.Compare(a.Skill.QualifiedName(), b.Skill.QualifiedName()))
		})
		return stale, err
	})
}
