package registry

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// heedRetirement keeps an import from undoing a recall or a deprecation that was made in the registry.
// It refuses recalled content, and gives the candidate such a deprecation, unless it has its own.
func heedRetirement(tx publish.Tx, current *skill.Skill, c candidate, force bool) (candidate, error) {
	isNew := current.ContentID != c.id
	if !isNew && current.Live() {
		return c, nil
	}
	if err := checkNotRecalled(tx, current, c.id, isNew); err != nil || !isNew || current.ID == "" {
		return c, err
	}
	toggled := withCommandToggled(c.Content)
	if err := checkNotRecalled(tx, current, toggled, true); err != nil {
		return c, err
	}
	if current.Recalled() && (c.id == current.Imported || toggled == current.Imported) && !force {
		return c, checkWasPublished(tx, current, c)
	}
	if c.Deprecation() != nil {
		return c, nil
	}
	content, err := tx.Content(current.ContentID)
	if err != nil || content == nil {
		return c, err
	}
	if d := content.Deprecation(); d != nil && d.By != "" {
		bundle := *c.Bundle // the transaction may run again
		bundle.Content = *c.WithDeprecation(d)
		c.Bundle, c.id = &bundle, bundle.Identify()
	}
	return c, nil
}

// checkNotRecalled refuses a content for a skill, which may have no id yet.
func checkNotRecalled(tx publish.Tx, sk *skill.Skill, id skill.ContentID, isNew bool) error {
	return tx.Barring().Check(&skill.Skill{ID: sk.ID, Location: sk.Location, Revision: skill.Revision{ContentID: id}},
		isNew)
}

// withCommandToggled identifies what the same file gives if the importer decides the other way whether it is a slash
// command. That is no fix.
func withCommandToggled(c skill.Content) skill.ContentID {
	c.UserFacing = !c.UserFacing
	return c.Identify()
}

// checkWasPublished refuses what a recalled skill was merged from, unless that is a revision which the recall spared.
// The recall could not name that content, though the fault may be in it.
func checkWasPublished(tx publish.Tx, recalled *skill.Skill, c candidate) error {
	spared, err := tx.Recalls.ContentsOf(recalled.ID)
	if err != nil || slices.ContainsFunc(spared, func(held store.HeldContent) bool { return held.ID == c.id }) {
		return err
	}
	return skill.RemedyForce.Errorf(skill.Conflict,
		"%q was recalled, and its source has not changed since; if the fault was in an edit, force the import",
		recalled.Name)
}
