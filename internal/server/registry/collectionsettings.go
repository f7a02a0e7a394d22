package registry

import (
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// CollectionSettings are what to change of a collection. A nil one stays.
type CollectionSettings struct {
	Description *string
	Visibility  *skill.Visibility
	Review      *bool
	Required    *bool
	// ManagedBy is a user's name. The empty one ends the setting.
	ManagedBy        *string
	AllowExecutables *bool
}

// apply changes a collection, and says how for the log.
func (s CollectionSettings) apply(c *skill.Collection, now time.Time) (notes []string) {
	toggle := func(setting, wanted *bool, on, off string) {
		if wanted == nil || *wanted == *setting {
			return
		}
		*setting = *wanted
		if *wanted {
			notes = append(notes, on)
		} else {
			notes = append(notes, off)
		}
	}
	if s.Description != nil && strings.TrimSpace(*s.Description) != c.Description {
		c.Description = strings.TrimSpace(*s.Description)
		notes = append(notes, "description")
	}
	if s.Visibility != nil && *s.Visibility != c.Visibility {
		c.Visibility = *s.Visibility
		notes = append(notes, "visible to "+strings.ToLower(string(*s.Visibility)))
	}
	if s.Review != nil && *s.Review && !c.Review {
		c.ReviewedAt = now
	}
	toggle(&c.Review, s.Review, "review on", "review off")
	toggle(&c.Required, s.Required, "required", "no longer required")
	toggle(&c.AllowExecutables, s.AllowExecutables, "executables allowed", "executables no longer allowed")
	if s.ManagedBy != nil && strings.TrimSpace(*s.ManagedBy) != c.ManagedBy {
		c.ManagedBy = strings.TrimSpace(*s.ManagedBy)
		note := "no longer managed"
		if c.ManagedBy != "" {
			note = "managed by " + c.ManagedBy
		}
		notes = append(notes, note)
	}
	return notes
}

// checkSettings fails unless a maintainer may give a collection its new settings.
func (cs Collections) checkSettings(tx publish.Tx, before, after *skill.Collection) error {
	if err := after.Validate(); err != nil {
		return err
	}
	if err := cs.checkMandate(before, after); err != nil {
		return err
	}
	newManager := after.ManagedBy != before.ManagedBy
	switch {
	case cs.session.IsAdmin():
	case after.AllowExecutables && !before.AllowExecutables:
		return skill.Errorf(skill.Forbidden,
			"only an admin may allow executables, since they run on people's machines without anyone asking")
	case newManager && (before.Review || after.Review):
		return skill.Errorf(skill.Forbidden,
			"only an admin may change who manages a collection with review on, since that user needs no review")
	}
	if !newManager || after.ManagedBy == "" {
		return nil
	}
	if err := skill.ValidateUser(after.ManagedBy); err != nil {
		return err
	}
	return cs.checkKnown(tx, after.ManagedBy)
}

// checkMandate leaves it to admins to decide whom a required collection reaches. after is nil for a deletion.
func (cs Collections) checkMandate(before, after *skill.Collection) error {
	kept := after != nil && before.Required == after.Required && before.Visibility == after.Visibility
	if kept || !before.Required && (after == nil || !after.Required) || cs.session.IsAdmin() {
		return nil
	}
	return skill.Errorf(skill.Forbidden,
		"only an admin may make a collection required, end that, or hide or delete a required one")
}
