package registry

import (
	"fmt"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// lessonFor returns what a candidate's examples change, and a remark if some find no room.
// Someone who only offers content removes none.
func (im *importer) lessonFor(current *skill.Skill, c candidate) (lesson skill.Lesson, remark string) {
	if c.Examples == nil {
		return lesson, ""
	}
	teaching := current.Teaching
	if im.offering {
		teaching.ImportedExamples = nil
	}
	lesson, left := teaching.LessonOf(c.Examples, c.Generated)
	lesson.FromFile = !im.offering
	if left > 0 {
		remark = fmt.Sprintf("%d of its examples are left out, since a skill has at most %d", left, skill.MaxExamples)
	}
	return lesson, remark
}

// importExamples follows the import of a skill's content. An example is never a reason to refuse that.
func (im *importer) importExamples(
	tx publish.Tx, current *skill.Skill, c candidate, result ImportResult,
) (ImportResult, error) {
	lesson, remark := im.lessonFor(current, c)
	before := current.Teaching
	if err := tx.Teach(current, lesson); skill.Is(err, skill.TooLarge) {
		remark = "its examples are left out: " + skill.AsError(err).Message
	} else if err != nil {
		return result, err
	}
	if result.Outcome == Unchanged && !before.SameExamples(current.Teaching) {
		return ImportResult{Outcome: Updated, Message: joinRemarks("only its examples changed", remark)}, nil
	}
	result.Message = joinRemarks(result.Message, remark)
	return result, nil
}

// proposeExamples is importExamples under review, for a skill whose content is already approved.
func (im *importer) proposeExamples(
	tx publish.Tx, current *skill.Skill, c candidate, result ImportResult,
) (ImportResult, error) {
	if c.Examples == nil {
		return result, nil
	}
	lesson, remark := im.lessonFor(current, c)
	if im.offering && lesson.Empty() {
		return result, nil
	}
	proposal, err := tx.ProposeLesson(current, lesson, im.options.Note, skill.BatchID(im.User, im.options.Batch))
	if proposal == nil || err != nil {
		return result, err
	}
	result = ImportResult{Outcome: Proposed, Message: joinRemarks("only its examples differ", remark)}
	if !im.options.DryRun {
		result.Proposal = proposal
	}
	return result, nil
}

func joinRemarks(remarks ...string) string { return strings.Join(skill.Distinct(remarks), "; ") }

func cleanImportedExamples(b *skill.Bundle) error {
	examples, err := skill.CleanExamples(b.Examples)
	if err != nil {
		return err
	}
	b.Examples = append([]string{}, examples...) // not nil, which would mean that there is no file
	if from := b.Generated.From; from != "" && !skill.IsGenerationKey(from) {
		return skill.Errorf(skill.Invalid, "generatedFrom is 16 lower-case hex digits, not %s", skill.Quote(from))
	}
	b.Generated.Examples, err = skill.CleanExamples(b.Generated.Examples)
	return err
}
