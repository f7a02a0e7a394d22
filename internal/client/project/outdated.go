package project

import (
	"context"
	"errors"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// State is how a pin stands against the registry.
type State string

// The states of a pin that is not current.
const (
	// Outdated has a newer revision with other content.
	Outdated State = "outdated"
	// Retired is archived or deleted. Its pin still holds.
	Retired State = "retired"
	// Broken cannot be delivered.
	Broken State = "broken"
	// Deprecated has the newest content, which steers people away from the skill.
	Deprecated State = "deprecated"
	// Ignored has no effect, because its skill's collection is required.
	Ignored State = "ignored"
	// New is not a pin yet, but a skill that a complete lock keeps out.
	New State = "new"
)

// Stale is a pin that is not current.
type Stale struct {
	Pin
	State State `json:"state"`
	// Newest is the live skill that an update would pin; nil if there is none.
	Newest *client.Summary `json:"newest,omitempty"`
	// Deprecation is that of the skill's newest revision. Recalled says that a recall or a purge broke the pin.
	Deprecation *client.Deprecation `json:"deprecation,omitempty"`
	Recalled    bool                `json:"recalled,omitempty"`
	// Problem says why a pin is broken. Diff is set by WithDiffs.
	Problem string `json:"problem,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// DeprecationNote words the deprecation, which the pin must have.
func (s *Stale) DeprecationNote() string {
	note := "it is deprecated"
	if s.Deprecation.Reason != "" {
		note += " (" + s.Deprecation.Reason + ")"
	}
	if s.Deprecation.Successor != "" {
		note += "; use " + s.Deprecation.Successor + " instead"
	}
	return note
}

// Stale returns those of some pins, or of all, that are not current, and then the new skills. c has no scope.
func (p *Project) Stale(ctx context.Context, c *client.Client, refs []string) ([]Stale, error) {
	waiting, err := p.waiting(ctx, c)
	if refusal, ok := errors.AsType[*client.Error](err); err != nil && (!ok || !refusal.InScope) {
		return nil, err // a mistake in the manifest must not keep an update from mending it
	}
	candidates, fresh := slices.Clone(p.Lock.Pins), map[string]*client.Summary{}
	for i, s := range waiting {
		candidates = append(candidates, pinOf(&s))
		fresh[s.Id] = &waiting[i]
	}
	pins, err := choose(candidates, refs)
	if err != nil {
		return nil, err
	}
	live, err := liveIn(ctx, c, pins)
	if err != nil {
		return nil, err
	}
	all := []Stale{}
	for _, pin := range pins {
		if s := fresh[pin.ID]; s != nil {
			all = append(all, Stale{Pin: pin, State: New, Newest: s, Deprecation: s.Deprecation})
			continue
		}
		if s := live[pin.ID]; s != nil && s.Deprecation == nil && s.Provenance.Revision == pin.Revision &&
			pin.hasContentOf(s) {
			continue
		}
		stale, err := examine(ctx, c, pin)
		if err != nil {
			return nil, err
		} else if stale.State != "" {
			all = append(all, stale)
		}
	}
	return all, nil
}

func (p *Pin) hasContentOf(s *client.Summary) bool {
	return s.Provenance.WordsDigest == p.Digest && s.QualifiedName == p.Name
}

// liveIn lists the collections of some pins, which for many is quicker than asking for each.
func liveIn(ctx context.Context, c *client.Client, pins []Pin) (map[string]*client.Summary, error) {
	const few = 10
	live, counts := map[string]*client.Summary{}, map[string]int{}
	for _, pin := range pins {
		collection := collectionOf(pin.Name)
		counts[collection]++
		if counts[collection] != few {
			continue
		}
		list, err := c.In(skill.Alone(collection)).ListAll(ctx, 0, false, true)
		if client.IsOutage(err) {
			return nil, err
		}
		for i := 0; err == nil && i < len(list.Nodes); i++ { // a collection may be gone
			live[list.Nodes[i].Id] = &list.Nodes[i]
		}
	}
	return live, nil
}

// examine leaves the state empty for a pin that is current.
func examine(ctx context.Context, c *client.Client, pin Pin) (Stale, error) {
	stale := Stale{Pin: pin}
	pinned, err := client.FindSkill(ctx, c, &skill.Scope{Pins: []skill.Pin{pin.inScope()}}, pin.ID, false)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.InScope {
		stale.State, stale.Problem = Broken, refusal.Message
		stale.Recalled = refusal.Code == string(skill.Recalled)
	} else if err != nil {
		return stale, err
	} else {
		stale.Deprecation = pinned.FindSkill.Deprecation
	}
	stale.Newest, err = findLive(ctx, c, pin.ID)
	if err == nil && stale.Newest == nil && stale.State == Broken && !stale.Recalled {
		stale.Newest, err = findLive(ctx, c, pin.Name) // as in a lock from another registry
	}
	if stale.Newest != nil {
		stale.Deprecation = stale.Newest.Deprecation
	}
	switch newest := stale.Newest; {
	case stale.State == Broken:
	case newest == nil:
		stale.State = Retired
	case newest.Required && newest.Provenance.Revision != pin.Revision:
		stale.State = Ignored
	case !pin.hasContentOf(newest):
		stale.State = Outdated
	case stale.Deprecation != nil:
		stale.State = Deprecated
	}
	return stale, err
}

// findLive returns the live shared skill with an id or a name from a lock; nil if there is none.
func findLive(ctx context.Context, c *client.Client, ref string) (*client.Summary, error) {
	response, err := client.FindSkill(ctx, c, skill.Alone(skill.CommonsName), ref, false)
	switch {
	case client.HasCode(err, skill.NotFound) || client.HasCode(err, skill.Recalled):
		return nil, nil
	case err != nil:
		return nil, err
	case response.FindSkill.Archived:
		return nil, nil
	}
	return response.FindSkill, nil
}

// WithDiffs says of each outdated pin what an update would change.
func WithDiffs(ctx context.Context, c *client.Client, all []Stale) error {
	for i, s := range all {
		if s.State != Outdated {
			continue
		}
		response, err := client.SkillDiff(ctx, c, nil, s.ID, &s.Revision, &s.Newest.Provenance.Revision)
		if err != nil {
			return err
		}
		all[i].Diff = response.SkillDiff
	}
	return nil
}

// Unchosen names the pins that bring a skill which the manifest would not,
// as after a collection was taken out of it by hand.
func (p *Project) Unchosen(ctx context.Context, c *client.Client) (names []string) {
	for _, pin := range p.Lock.Pins {
		if !p.hasCollection(collectionOf(pin.Name)) && !slices.ContainsFunc(p.Manifest.Names(skill.InSkills), pin.Is) {
			names = append(names, pin.Name)
		}
	}
	if names == nil {
		return nil
	}
	chosen, err := p.Connect(c, nil).Shared().Unpinned().ListAll(ctx, 0, false, true) // it has the required skills too
	if err != nil {
		return nil // the manifest's own check reports that
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(chosen.Nodes, func(s client.Summary) bool { return s.QualifiedName == name })
	})
}
