package catalog

import "github.com/skillgraph/skillgraph/internal/skill"

// Delivery is the skill as an audience reads it.
func (e *Entry) Delivery(audience skill.Audience) *skill.Delivery {
	d := &skill.Delivery{
		Name: e.Name, Description: e.Description, Audience: audience, Instructions: e.Instructions(audience),
		Commands: e.ToolCommands, Schemas: e.Schemas, Files: e.Files, Arguments: skill.ArgumentsOf(e.Frontmatter),
		Origin: e.Origin, Layer: e.Layer(), Author: e.Author, Revision: e.Number, Archived: e.Archived(), UserOnly: e.UserOnly, Source: e.Sourced(),
	}
	if d.Approver = e.Approver; skill.IsProposalID(e.ID) {
		d.Proposal = e.ID
	}
	if e.Collection != "" {
		d.Collection = e.Collection.Name()
	}
	return d
}
