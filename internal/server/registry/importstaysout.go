package registry

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// This file keeps an import from bringing back what a person took out, even if the source has renamed it since.

const (
	// minLikeness is the share of a retired skill's text that a new one must have, to be taken for it.
	// It is high, because the retired one may still be in the source, beside others of its kind.
	minLikeness = 0.9
	// maxRetiredCompared bounds the work for each new skill. Recalled skills are compared however many there are.
	maxRetiredCompared = 200

	staysArchived = "it is archived in the registry and stays so, unless the import is forced"
)

// staysOut says why a candidate is passed over: a person archived or deleted what this source brought under its name,
// from its folder, or with its text. The reason is empty if it is imported.
// It fails for a recalled skill that has only a new name.
func (im *importer) staysOut(tx publish.Tx, current *skill.Skill, c candidate) (reason string, err error) {
	isNewOrArchived := current.ID == "" || current.State == skill.StateArchived && current.ContentID != c.id
	if c.From == nil || !isNewOrArchived {
		return "", nil
	}
	var former *skill.Skill
	if at := slices.IndexFunc(im.retired, func(sk skill.Skill) bool {
		return (sk.SourcePath == c.From.Path || sk.Slug() == c.Slug()) && !sk.Recalled() && !isForeign(&sk, c.From)
	}); at >= 0 {
		former = &im.retired[at]
	} else if current.ID == "" {
		former, err = im.retiredWithTextOf(tx, c)
	}
	switch {
	case former == nil || im.options.Force:
		return "", err
	case former.Slug() != c.Slug() && former.SourcePath != c.From.Path && former.Location == im.location:
		return "it is nearly the same as " + skill.Quote(former.Name) +
			", which was taken out of the registry, so it stays out unless the import is forced", nil
	case former.Deleted():
		return "it was deleted in the registry and stays out, unless the import is forced", nil
	}
	return staysArchived, nil
}

// A retiredText is what the last import read for a retired skill. Its content is nil if that was purged.
type retiredText struct {
	content *skill.Content
	lines   map[string]bool
}

// retiredWithTextOf returns an archived or deleted skill that a new one is much like; nil if there is none.
// A small change to a recalled skill may be its fix, so for those only the same content counts, and that is an error.
func (im *importer) retiredWithTextOf(tx publish.Tx, c candidate) (alike *skill.Skill, _ error) {
	var lines map[string]bool
	compared := 0
	for i := range im.retired {
		sk := &im.retired[i]
		if isForeign(sk, c.From) || sk.IsParts() || compared >= maxRetiredCompared && !sk.Recalled() {
			continue
		}
		compared++
		old, err := im.textOf(tx, sk)
		switch {
		case err != nil:
			return nil, err
		case old.content == nil:
			continue
		case old.content.Body == c.Body:
			if err := im.checkNotRecalledAs(tx, c, old.content.Name); err != nil {
				return nil, err
			}
		}
		if lines == nil {
			lines = skill.Lines(c.Description, c.Body)
		}
		if !sk.Recalled() && skill.Likeness(old.lines, lines) >= minLikeness {
			alike = sk
		}
	}
	return alike, nil
}

func (im *importer) textOf(tx publish.Tx, retired *skill.Skill) (text retiredText, err error) {
	text, known := im.retiredTexts[retired.Imported]
	if known {
		return text, nil
	}
	if text.content, err = tx.Content(retired.Imported); err != nil {
		return text, err
	}
	if text.content != nil {
		text.lines = skill.Lines(text.content.Description, text.content.Body)
	}
	im.retiredTexts[retired.Imported] = text
	return text, nil
}

// checkNotRecalledAs refuses a candidate whose content was recalled under another name.
func (im *importer) checkNotRecalledAs(tx publish.Tx, c candidate, name string) error {
	renamed := c.Content
	renamed.Name = name
	for _, id := range []skill.ContentID{renamed.Identify(), withCommandToggled(renamed)} {
		if err := checkNotRecalled(tx, &skill.Skill{Location: im.location}, id, true); err != nil {
			return err
		}
	}
	return nil
}
