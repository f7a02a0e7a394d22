package registry

import (
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// heedRetirement keeps an import from undoing a recall or a deprecation that was made in the registry.
// It refuses recalled content, and gives the candidate such a deprecation, unless it has its own.
func heedRetirement(tx publish.Tx, current *skill.Skill, c candidate) (candidate, error) {
	isNew := current.ContentID != c.id
	if !isNew && current.Live() {
		return c, nil
	}
	incoming := skill.Skill{ID: current.ID, Revision: skill.Revision{ContentID: c.id}}
	if err := tx.Barring().Check(&incoming, isNew); err != nil || !isNew || current.ID == "" || c.Deprecation() != nil {
		return c, err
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
