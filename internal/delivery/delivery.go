// Package delivery decides how a skill reaches its reader: with which notices, as which text, and as which files.
// The server and the client both ask it, so every route gives the same.
package delivery

import (
	"fmt"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Links are what a skill's names lead to, and how the skill stands,
// as one reader sees the registry now.
type Links struct {
	Commands   []skill.ToolCommand
	Schemas    []skill.EntitySchema
	References []Reference
	// Standing has the notices of what has become of the skill. The registry words them, and every form has them.
	Standing []string
	// Subagents names those of its plugin that the skill calls on.
	Subagents []string
}

// A Reference is one to another skill. Found says that the reader can get that skill.
type Reference struct {
	Name            string
	Required, Found bool
}

// Local is what a client knows of a skill's copy on the reader's disk. It is empty on the server.
type Local struct {
	// Folder is where the skill lies; nil if it is not on the disk.
	Folder *skill.Folder
	// Problem says why it could not be put there, and Deferred that this was not tried.
	Problem  error
	Deferred bool
	// Inlined says that a list of offers had room for its instructions.
	Inlined bool
	// CheckedAt is set if the registry cannot be reached. It is when that last confirmed the copy.
	CheckedAt time.Time
	// Unwritable names the bundled files that Windows refuses, if that is the reader's system.
	Unwritable []string
	// Lacks is what the skill needs and the reader's machine does not have; nil if that was not checked.
	Lacks *skill.Needs
}

// Delivery is one revision of a skill, for one audience.
type Delivery struct {
	skill.Skill
	Links
	Local
	Audience skill.Audience
	// Instructions is the body, with each rule in the audience's form.
	Instructions string
	// Alias is the name that the skill goes by where its own means another; empty if that is not so.
	Alias string
	// ByRevision says that the reader asked for this revision by its number. The name may mean other files by now.
	ByRevision bool
}

// New returns the delivery of a skill, which must have its body.
func New(s skill.Skill, links Links, audience skill.Audience) *Delivery {
	return &Delivery{Skill: s, Links: links, Audience: audience, Instructions: skill.Render(s.Body, s.Rules, audience)}
}

// Ref is what a reader types to get the skill from anywhere. No shell needs quotes for it.
func (d *Delivery) Ref() string {
	if d.isProposal() {
		return d.ID
	}
	return d.Qualify(d.Slug())
}

func (d *Delivery) isProposal() bool { return skill.IsProposalID(d.ID) }

// NeedsFolder reports whether the skill cannot be followed from its text alone.
func (d *Delivery) NeedsFolder() bool {
	for _, r := range d.References {
		if r.Required && r.Found {
			return true
		}
	}
	return len(d.Files) > 0 || skill.HasPlaceholders(d.Instructions)
}

// howToGet is the step by which the reader fetches the skill.
func (d *Delivery) howToGet() string {
	if d.Audience == skill.Agent {
		return "call get_skill with the name " + d.Ref()
	}
	return "run: skillgraph get " + d.Ref()
}

// howToRead tells a reader who has no copy on disk how to get the skill's files.
func (d *Delivery) howToRead() string {
	const inShell = "`skillgraph path %[1]s%[2]s` puts the skill on disk. " +
		"Read one file with: skillgraph file %[1]s PATH%[2]s"
	const withTool = "Read a file with read_skill_file"
	switch {
	case d.Audience == skill.CLI && d.ByRevision:
		return fmt.Sprintf(inShell, d.ID, fmt.Sprintf(" --revision %d", d.Number))
	case d.Audience == skill.CLI:
		return fmt.Sprintf(inShell, d.Ref(), "")
	case d.isProposal():
		return withTool + ", giving the name " + d.ID + "."
	case d.ByRevision:
		return fmt.Sprintf("%s, giving the name %s and the revision %d.", withTool, d.ID, d.Number)
	}
	return withTool + "."
}
