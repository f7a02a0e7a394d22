package publish

import (
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Publish stores next's content and makes it the head in current's place, unless that would change nothing.
// current then is the skill as published. For a new skill it has no id. A refusal writes nothing.
func (p Tx) Publish(current *skill.Skill, next skill.Skill, action skill.Action, blobs map[string][]byte) (err error) {
	if err := p.guardManaged(current, &next, action); err != nil {
		return err
	}
	if err := p.guardReview(current.Location, next.Location); err != nil {
		return err
	}
	if err := p.check(current, &next); err != nil {
		return err
	}
	edited := next.ContentID != current.ContentID
	publication := store.Publication{Action: action, Was: current.Listing(), From: current.Location}
	if p.approved != nil {
		publication.Author = p.approved.Author
	}
	if next.Owner != "" {
		publication.Bytes = revisionBytes
	}
	if edited {
		if err := p.storeContent(current, &next, blobs, &publication); err != nil {
			return err
		}
	}
	// A skill that is archived keeps its rules' texts. Any other takes today's rules.
	if next.Live() || edited {
		if next.Rules, err = p.rulesOf(&next); err != nil {
			return err
		}
	}
	reworded := edited || !slices.Equal(next.Rules, current.Rules)
	if reworded || action == skill.Reset {
		if next.Origin, err = p.originOf(&next); err != nil {
			return err
		}
	}
	if edited && action != skill.Imported {
		next.Commit = ""
	}
	if !reworded && next.Location == current.Location && next.State == current.State && next.Origin == current.Origin {
		return nil
	}
	if takesName(current, &next) {
		next.NamedAt = p.Now()
	}
	if edited && current.Imported == current.ContentID &&
		(replacesRecalled(current, action) || next.SameButForDeprecation(&current.Content)) {
		next.Imported = next.ContentID // neither is a patch, which a later import would have to keep
	}
	former := *current
	*current = next
	if err := p.Tx.Publish(current, publication); err != nil {
		return err
	}
	return p.dropReplaced(&former, current)
}

// dropReplaced deletes what only a skill's former head needed.
func (p Tx) dropReplaced(former, now *skill.Skill) error {
	if former.Imported != now.Imported && former.Imported != former.ContentID {
		if err := p.DeleteIfUnused(former.Imported); err != nil {
			return err
		}
	}
	if former.ContentID == now.ContentID || former.ContentID == "" {
		return nil
	}
	return p.DropAnalysis(former.ContentID)
}

// takesName reports whether a skill becomes the live holder of its name. A recalled one had never given that up.
func takesName(current, next *skill.Skill) bool {
	held := current.ID != "" && (current.Live() || current.Recalled())
	return next.Live() && (!held || current.Location != next.Location || current.Slug() != next.Slug())
}

// check identifies next's content, and fails unless next could take current's place.
func (p Tx) check(current, next *skill.Skill) error {
	next.Normalize()
	next.ContentID = next.Identify()
	if next.ContentID != current.ContentID {
		if err := next.Validate(); err != nil {
			return err
		}
		if err := skillmd.CheckExport(&next.Content); err != nil {
			return err
		}
	}
	if edited := next.ContentID != current.ContentID; edited || next.Live() && !current.Live() {
		if err := p.Barring().Check(next, edited); err != nil {
			return err
		}
	}
	if err := p.checkClashes(next); err != nil {
		return err
	}
	if err := p.checkPrefix(current, next); err != nil {
		return err
	}
	return p.folders.check(p.Tx, current, next)
}

// checkPrefix refuses a new name that lists would show as that of a reviewed collection's skill.
func (p Tx) checkPrefix(current, next *skill.Skill) error {
	ref := skill.ParseRef(next.Name)
	kept := current.ID != "" && current.Name == next.Name && current.Location == next.Location
	if !ref.Qualified || kept || !next.Live() || next.Location != (skill.Location{}) {
		return nil
	}
	c, err := p.Collections.Named(skill.Slug(ref.Collection))
	if err != nil || c == nil || c.ID == "" || !c.Review || !c.VisibleTo(skill.Viewer{User: p.Actor()}) {
		return err
	}
	return skill.Errorf(skill.Conflict,
		"%q would pass for a skill of %s, which is under review; rename it, or propose it there", next.Name,
		c.Location().Where())
}

// storeContent stores next's content and its analysis, if they fit the owner's quota, and notes what they take of that.
func (p Tx) storeContent(current, next *skill.Skill, blobs map[string][]byte, publication *store.Publication) error {
	analysis, err := p.analyses.of(next.ContentID, &next.Content)
	if err != nil {
		return err
	}
	if next.Owner != "" {
		publication.Bytes += textWeight(&next.Content, analysis)
		publication.FileBytes = newFileBytes(current.Files, next.Files)
		if err := p.quota.take(p.Tx, next.Owner, publication.Bytes+publication.FileBytes); err != nil {
			return err
		}
	}
	if err := p.PutContent(next.ContentID, &next.Content, blobs); err != nil {
		return err
	}
	return p.PutAnalysis(next.ContentID, catalog.AnalysisFormat, analysis)
}

// rulesOf returns the texts that a skill's markers get: today's, or those that the reviewer saw.
func (p Tx) rulesOf(sk *skill.Skill) ([]skill.Rule, error) {
	if p.approved != nil {
		return p.approved.Rules, nil
	}
	if len(skill.RuleIDs(sk.Body)) == 0 {
		return nil, nil
	}
	return p.Definitions.RulesOf(sk.ContentID)
}

// checkClashes fails if another live skill of the layer has the same slug or slash command.
func (p Tx) checkClashes(sk *skill.Skill) error {
	if !sk.Live() {
		return nil
	}
	if sk.Collection != "" {
		if c, err := p.Collections.Get(sk.Collection); err != nil {
			return err
		} else if c.Deleted {
			return skill.RemedyMove.Of(sk.ID).Errorf(skill.Conflict, "%s was deleted; move the skill to another",
				sk.Where())
		}
	}
	other, err := p.Rival(sk)
	switch {
	case err != nil || other == nil:
		return err
	case other.Slug() == sk.Slug():
		return skill.Errorf(skill.Conflict,
			"the name %q clashes with the skill %q: both have the slug %q; rename one, or edit the one that exists",
			sk.Name, sk.Qualify(other.Name), sk.Slug())
	}
	return skill.Errorf(skill.Conflict, "%q cannot take /%s, which runs the skill %q; set another slash", sk.Name,
		sk.Command(), other.Name)
}

// originOf says whose content a skill holds. A built-in is untouched only while its content and each of its rules are.
func (p Tx) originOf(sk *skill.Skill) (skill.Origin, error) {
	if sk.Seed == "" {
		return skill.UserWritten, nil
	}
	held := map[string]string{seedKey(skill.KindSkill, sk.Seed): sk.ContentID.Fingerprint()}
	for _, id := range skill.RuleIDs(sk.Body) {
		held[seedKey(skill.KindRule, id)] = ""
	}
	for _, rule := range sk.Rules {
		held[seedKey(skill.KindRule, rule.ID)] = rule.Fingerprint()
	}
	for key, fingerprint := range held {
		if shipped, err := p.wasShipped(key, fingerprint); err != nil || !shipped {
			return skill.BuiltInEdited, err
		}
	}
	return skill.BuiltIn, nil
}
