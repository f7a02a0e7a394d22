package hook

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/native"
)

// A listing is the skill list as one agent is to be told it.
type listing struct {
	version string
	// total counts all of the scope's skills, and native those of them that the agent has as its own.
	total, native int
	// skills has the featured ones first. Later ones may lack their descriptions.
	skills []listedSkill
}

type listedSkill struct{ name, description string }

func listingOf(list *cache.List) *listing {
	l := &listing{version: cmp.Or(list.Version, "unknown"), total: list.Total}
	for _, s := range list.Skills {
		l.skills = append(l.skills, listedSkill{s.Name, s.Description})
	}
	return l
}

func listingOfOpening(opening *client.OpenConversationResponse) *listing {
	l := &listing{version: opening.Skills.Version, total: opening.Skills.TotalCount}
	featured := map[string]bool{}
	for _, s := range opening.FeaturedSkills {
		featured[s.Name] = true
		l.skills = append(l.skills, listedSkill{s.Name, s.Description})
	}
	for _, s := range opening.Skills.Nodes {
		if !featured[s.Name] {
			l.skills = append(l.skills, listedSkill{name: s.Name})
		}
	}
	return l
}

// leaveOut drops the skills of a list that have some ids. The room that this frees goes to the others' descriptions.
func (l *listing) leaveOut(ids map[string]bool, list *cache.List) {
	if len(ids) == 0 {
		return
	}
	byName := map[string]*client.Listed{}
	for i, s := range list.Skills {
		byName[s.Name] = &list.Skills[i]
	}
	for i, s := range l.skills {
		if full := byName[s.name]; full != nil {
			l.skills[i].description = full.Description
		}
	}
	l.skills = slices.DeleteFunc(l.skills, func(s listedSkill) bool {
		return byName[s.name] != nil && ids[byName[s.name].Id]
	})
	l.native = len(ids)
}

// listingFor returns what the agent is to be told of the server's list, and keeps that list for an outage.
// While the list stays the same, this makes no request.
func (r *reply) listingFor(ctx context.Context, opening *client.OpenConversationResponse) *listing {
	ctx, cancelReserve := r.withReserve(ctx) // a registry that had to start may have taken nearly all the time
	defer cancelReserve()
	ctx, cancel := context.WithTimeout(ctx, r.Patience/2)
	defer cancel()
	shown := listingOfOpening(opening)
	natives := r.natives(ctx)
	hasNamesakes := slices.ContainsFunc(shown.skills, func(s listedSkill) bool { return natives.HasName(s.name) })

	var list *cache.List
	exists, current := r.CheckList(opening.Skills.ContentDigest)
	canWait := exists || opening.Skills.TotalCount > client.MaxPage // a long list would hold up the first conversation
	switch {
	case current && !hasNamesakes:
		return shown
	case canWait && !hasNamesakes && r.Background != nil:
		r.wantList(opening.Skills.TotalCount)
		return shown
	case current:
		list = r.LastList()
	}
	if list == nil {
		list, _ = r.RefreshList(ctx) // without it, the agent is told of some skills twice
	}
	if list != nil {
		shown.leaveOut(natives.Same(ctx, list.Skills, r.Client), list)
	}
	return shown
}

// natives returns the skills that the agent has of its own. They are looked for once in an event.
func (r *reply) natives(ctx context.Context) *native.Skills {
	if r.found == nil {
		r.found = native.Find(ctx, r.Harness.Shelves(r.event), r.StateDir)
	}
	return r.found
}

// newMatches returns the matches that the agent neither has of its own nor has been offered as strongly.
func (r *reply) newMatches(ctx context.Context, matches []client.Suggested) (sure, weak []*client.Suggestion) {
	m := r.memory
	matches = slices.DeleteFunc(matches, func(s client.Suggested) bool {
		return slices.Contains(m.Matched, s.Skill.Name)
	})
	if len(matches) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, r.Patience/2)
	defer cancel()
	var skills []client.Listed
	for _, match := range matches {
		skills = append(skills, match.Skill.Listed)
	}
	server := r.Client
	if r.outage != nil {
		server = nil
	}
	same := r.natives(ctx).Same(ctx, skills, server)
	for _, s := range skills {
		if same[s.Id] && !slices.Contains(m.Native, s.Name) {
			m.Native = append(m.Native, s.Name)
		}
	}
	return m.newMatches(slices.DeleteFunc(matches, func(s client.Suggested) bool { return same[s.Skill.Id] }))
}
