package registry

import (
	"fmt"
	"maps"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/merge"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file decides what an import does with a patch: what was changed in the registry since the last import.

// Side is one of the two that an import merges. The zero value is neither.
type Side string

// The sides.
const (
	RegistrySide Side = "REGISTRY"
	SourceSide   Side = "SOURCE"
)

// keepPatch returns a candidate with a skill's patch merged in. A conflict refuses it, unless a side is preferred.
// Under review the source's side is proposed, since a reviewer will look.
func (im *importer) keepPatch(tx publish.Tx, current *skill.Skill, c candidate, route access.Route) (candidate, error) {
	prefer := im.options.Prefer
	if prefer == "" && route == access.Propose {
		prefer = SourceSide
	}
	merged, conflicts, err := mergePatch(tx, current, c.Bundle, prefer)
	switch {
	case err != nil:
		return c, err
	case len(conflicts) > 0 && prefer == "":
		return c, errPatchConflicts(current, conflicts)
	case len(conflicts) > 0 && prefer == SourceSide:
		c.undoes = undoes(current, conflicts)
	}
	if id := merged.Identify(); id != c.id {
		c.upstream, c.Bundle, c.id = &c.Content, merged, id
	}
	return c, nil
}

// noteUndone has a candidate that is proposed as it is say whether it lacks some of a skill's patch.
func noteUndone(tx publish.Tx, current *skill.Skill, c candidate) (candidate, error) {
	merged, conflicts, err := mergePatch(tx, current, c.Bundle, SourceSide)
	if err == nil && (len(conflicts) > 0 || merged.Identify() != c.id) {
		c.undoes = undoes(current, conflicts)
	}
	return c, err
}

// mergePatch has the registry's side in each conflict, unless the source's is preferred.
// If what the last import read has been purged, every difference is a conflict.
func mergePatch(
	tx publish.Tx, current *skill.Skill, read *skill.Bundle, prefer Side,
) (*skill.Bundle, []skill.MergeConflict, error) {
	base, err := tx.Content(current.Imported)
	if err != nil {
		return nil, nil, err
	}
	mine, err := tx.Content(current.ContentID)
	if err != nil {
		return nil, nil, err
	}
	theirs := &read.Content
	if prefer == SourceSide {
		mine, theirs = theirs, mine
	}
	merger := merge.Contents{Blobs: map[string][]byte{}, Stored: tx.Blob}
	maps.Copy(merger.Blobs, read.Blobs)
	content, err := merger.Merge(base, mine, theirs)
	if err != nil {
		return nil, nil, err
	}
	merged := *read
	merged.Content, merged.Blobs = *content, merger.Blobs
	merged.Normalize()
	return &merged, merger.Conflicts, nil
}

// maxConflictsNamed keeps a message short.
const maxConflictsNamed = 5

func errPatchConflicts(current *skill.Skill, conflicts []skill.MergeConflict) error {
	var places []string
	for _, c := range conflicts[:min(len(conflicts), maxConflictsNamed)] {
		places = append(places, fmt.Sprintf("at %s the registry has %q and the source has %q", c.Place(),
			skill.Brief(c.Yours, 120), skill.Brief(c.Theirs, 120)))
	}
	if more := len(conflicts) - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	return skill.RemedyPrefer.Errorf(skill.Conflict,
		"%q was edited in the registry, and that conflicts with the source's change, so it stays as it is: %s. "+
			"Edit those lines to be the same as the source's, or choose a side", current.Name, strings.Join(places, "; "))
}

func undoes(current *skill.Skill, conflicts []skill.MergeConflict) string {
	text := fmt.Sprintf("it undoes what was edited in the registry, as revision %d has it", current.Number)
	var places []string
	for _, c := range conflicts {
		places = append(places, c.Place())
	}
	if len(places) == 0 {
		return text
	}
	return text + ", at " + skill.ListNames(places[:min(len(places), maxConflictsNamed)], len(places))
}

// markRead makes what the source holds the base of the skill's next merge.
func markRead(tx publish.Tx, sk *skill.Skill, c candidate) error {
	switch {
	case c.From == nil && sk.Source != nil: // a copy from elsewhere says nothing of what the source holds
		return nil
	case c.upstream == nil:
		return tx.MarkImported(sk, c.id)
	}
	id := c.upstream.Identify()
	if err := tx.PutContent(id, c.upstream, c.Blobs); err != nil {
		return err
	}
	return tx.MarkImported(sk, id)
}
