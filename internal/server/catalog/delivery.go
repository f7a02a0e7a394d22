package catalog

import (
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Delivery returns a skill for an audience, with its references as the view resolves them.
func (v *View) Delivery(e *Entry, audience skill.Audience) *delivery.Delivery {
	links := delivery.Links{Commands: e.ToolCommands, Schemas: e.Schemas, Standing: e.Notices(), Subagents: e.Subagents}
	for _, r := range v.Graph().References(e) {
		links.References = append(links.References,
			delivery.Reference{Name: r.Name, Required: r.Required, Found: r.Skill != nil})
	}
	whole := *e.Skill
	whole.Body = e.Body()
	d := delivery.New(whole, links, audience)
	d.Alias = e.alias
	return d
}

// LearnedSkills returns the block that offers matches to a model; nil if there are none.
// whole has the skills whose instructions are in it.
func (chat Chat) LearnedSkills(matches []Match, audience skill.Audience) (block *string, whole []*skill.Skill) {
	offers := make([]*delivery.Delivery, len(matches))
	for i, m := range matches {
		offers[i] = chat.view.Delivery(m.Item, audience)
	}
	if text := delivery.LearnedSkills(offers); text != "" {
		block = &text
	}
	for i, offer := range offers {
		if offer.Inlined {
			whole = append(whole, matches[i].Item.Skill)
		}
	}
	return block, whole
}

// FolderHolder returns the skill that ref finds, if it has the folder; nil if not.
// Two skills can claim one folder only in data from before that was refused.
func (v *View) FolderHolder(ref, folder string) *Entry {
	if e := v.lookUp(ref); e != nil && e.folder == folder && !e.IsParts() {
		return e
	}
	return nil
}

// HoldsFolder reports whether a skill is the holder of its own folder.
func (v *View) HoldsFolder(e *Entry) bool {
	return e.folder == e.Name || isSame(e, v.FolderHolder(e.Qualify(e.folder), e.folder))
}
