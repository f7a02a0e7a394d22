package registry

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// proposeOne is importOne as a proposal. What would refuse a direct import is only remarked on, since a reviewer will look.
func (im *importer) proposeOne(tx publisher, current *skill.Skill, c candidate, same bool) (result ImportResult, err error) {
	if same {
		if result, err = im.withdrawImported(tx, current); err != nil {
			return result, err
		}
		return im.proposeExamples(tx, current, c, result)
	}
	if c.badFrontmatter != nil {
		return result, c.badFrontmatter
	}
	d := draft{current: current, content: &c.Content, blobs: c.Blobs, action: writeOf(current), note: im.options.Note}
	d.batch, d.automatic = skill.BatchID(im.User, im.options.Batch), !im.options.Propose && !im.options.Force
	if current.ID != "" {
		if d.current, err = tx.Skill(current.ID); err != nil {
			return result, err
		}
		result.Message = droppedFiles(&d.current.Content, &c.Content)
	}
	if !im.offering {
		d.action, d.details = skill.Imported, skill.ProposalDetails{From: c.From, ImportedInto: im.location.Collection}
		if reason, _ := importConflict(current, c); reason != "" {
			result.Message, d.note = reason, cmp.Or(d.note, reason)
		}
	}
	overtaken, err := overtakenRemark(tx, current)
	if err != nil {
		return result, err
	}
	result.Message = joinRemarks(result.Message, overtaken)
	d.details.Lesson, _ = im.lessonFor(current, c)
	proposal, err := tx.propose(d)
	switch {
	case err != nil:
		return result, err
	case proposal.State == skill.Rejected:
		const remark = "these words were rejected by %s in %s; --force proposes them again"
		return ImportResult{Outcome: Unchanged, Message: fmt.Sprintf(remark, proposal.DecidedBy, proposal.ID)}, nil
	case !im.options.DryRun:
		if result.Proposal = proposal; im.options.Batch == "" { // a client that knows nothing of review prints only the message
			result.Message = strings.TrimSuffix("it waits for review as "+proposal.ID+"; "+result.Message, "; ")
		}
	}
	result.Outcome = Proposed
	return result, nil
}

// overtakenRemark warns that a skill has changed since the actor's pending proposal. A folder is proposed as it is, and not merged.
func overtakenRemark(tx publisher, current *skill.Skill) (string, error) {
	earlier, err := tx.earlierProposals(current, current.Name)
	pending := firstPending(earlier)
	if pending == nil || current.ID == "" || pending.Base == current.Number {
		return "", err
	}
	const remark = "%s made revision %d meanwhile, and this undoes what your folder lacks of that; check `skillgraph proposal show %s`"
	return fmt.Sprintf(remark, current.Author, current.Number, pending.ID), nil
}

// withdrawImported ends the importer's proposal for a skill whose file has the approved words again.
func (im *importer) withdrawImported(tx publisher, current *skill.Skill) (ImportResult, error) {
	result := ImportResult{Outcome: Unchanged}
	if current.Archived() {
		result.Message = "it is archived in the registry and stays so; --force proposes to bring it back"
	}
	earlier, err := tx.earlierProposals(current, current.Name)
	pending := firstPending(earlier)
	if err != nil || pending == nil || pending.Action != skill.Imported && pending.Action != skill.Pruned {
		return result, err
	}
	result.Message = "it has the approved words again, so " + pending.ID + " is withdrawn"
	return result, tx.withdraw(pending)
}
