package registry

import (
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// proposeOne is importOne as a proposal.
// What would refuse a direct import is only remarked on, since a reviewer will look.
func (im *importer) proposeOne(
	tx publish.Tx, current *skill.Skill, c candidate, step importStep,
) (result ImportResult, err error) {
	if step.same {
		if result, err = im.withdrawImported(tx, current); err != nil {
			return result, err
		}
		if !im.offering && !isForeign(current, c.From) {
			if err := markRead(tx, current, c); err != nil {
				return result, err
			}
		}
		return im.proposeExamples(tx, current, c, result)
	}
	if c.badFrontmatter != nil {
		return result, c.badFrontmatter
	}
	d := publish.Draft{
		Current: current, Content: &c.Content, Blobs: c.Blobs, Action: writeOf(current), Note: im.options.Note,
		Upstream: c.upstream, Details: skill.ProposalDetails{Commit: c.Commit, Undoes: c.undoes},
	}
	d.Batch = skill.BatchID(im.User, im.options.Batch)
	d.Automatic = !im.options.Propose && !im.options.Force
	if current.ID != "" {
		if d.Current, err = tx.Skill(current.ID); err != nil {
			return result, err
		}
		result.Message = joinRemarks(patchRemark(c), droppedFiles(&d.Current.Content, &c.Content))
	}
	if !im.offering {
		d.Action = skill.Imported
		d.Details.From, d.Details.ImportedInto = c.From, im.location.Collection
		if step.conflict != "" {
			result.Message = step.conflict
			if note := strings.TrimSpace(d.Note + "\n\n" + step.conflict); len(note) <= skill.MaxNoteBytes {
				d.Note = note // so that the reviewer is told too
			}
		}
	}
	if c.upstream == nil {
		overtaken, err := overtakenRemark(tx, current)
		if err != nil {
			return result, err
		}
		result.Message = joinRemarks(result.Message, overtaken)
	}
	d.Details.Lesson, _ = im.lessonFor(current, c)
	proposal, err := tx.Propose(d)
	switch {
	case err != nil:
		return result, err
	case proposal.State == skill.Rejected:
		result = ImportResult{Outcome: Unchanged}
		const remark = "this content was rejected by %s in %s, and only a forced import proposes it again"
		result.remark(fmt.Sprintf(remark, proposal.DecidedBy, proposal.ID), skill.RemedyForce.Of(""))
		return result, nil
	case !im.options.DryRun:
		result.Proposal = proposal
	}
	result.Outcome = Proposed
	return result, nil
}

// overtakenRemark warns that a skill has changed since the actor's pending proposal.
// A folder is proposed as it is, and not merged.
func overtakenRemark(tx publish.Tx, current *skill.Skill) (string, error) {
	pending, err := tx.PendingProposal(current, current.Name)
	if pending == nil || current.ID == "" || pending.Base == current.Number {
		return "", err
	}
	const remark = "%s made revision %d meanwhile, and this undoes what your folder lacks of that; check the diff of %s"
	return fmt.Sprintf(remark, current.Author, current.Number, pending.ID), nil
}

// withdrawImported ends the importer's proposal for a skill whose file has the approved content again.
func (im *importer) withdrawImported(tx publish.Tx, current *skill.Skill) (ImportResult, error) {
	result := ImportResult{Outcome: Unchanged}
	if current.Archived() {
		result.remark("it is archived in the registry and stays so; a forced import proposes to bring it back",
			skill.RemedyForce.Of(""))
	}
	pending, err := tx.PendingProposal(current, current.Name)
	if err != nil || pending == nil || pending.Action != skill.Imported && pending.Action != skill.Pruned {
		return result, err
	}
	result = ImportResult{
		Outcome: Unchanged, Message: "it has the approved content again, so " + pending.ID + " is withdrawn",
	}
	return result, tx.Withdraw(pending)
}
