package client

import (
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// advice words each remedy for a terminal. SUBJECT stands for its subject.
var advice = map[skill.RemedyKind]string{
	skill.RemedyLogIn:             "run `skillgraph login`",
	skill.RemedyForce:             "--force does that",
	skill.RemedyOwnCollection:     "--force does that, or import it into a collection of its own with --collection",
	skill.RemedyPrefer:            "--prefer registry or --prefer source does that, and merges the rest",
	skill.RemedyProposeAgain:      "`skillgraph propose SUBJECT` does that",
	skill.RemedyPropose:           "run `skillgraph propose`, which also takes --revision and --retire",
	skill.RemedyProposeDefinition: "--propose does that",
	skill.RemedyPromote:           "run `skillgraph promote --collection`",
	skill.RemedyMove:              "run `skillgraph move SUBJECT COLLECTION`",
	skill.RemedyUnarchive:         "`skillgraph unarchive SUBJECT` brings it back",
	skill.RemedyLift:              "`skillgraph recall SUBJECT --lift` does that",
	skill.RemedyFreeSpace:         "run `skillgraph purge SKILL` or `skillgraph proposal withdraw`",
	skill.RemedyRemoveExamples:    "`skillgraph unteach` removes some",
	skill.RemedyNarrowToken:       "add --read-only or --collection",
	skill.RemedyEnableUser:        "run `skillgraph user enable SUBJECT`",
	skill.RemedyNameIssuer:        "--issuer takes it",
	skill.RemedyShowProposal:      "run `skillgraph proposal show SUBJECT`",
	skill.RemedyShowHistory:       "`skillgraph history SUBJECT` lists the others",
	skill.RemedyShowExamples:      "`skillgraph teach SUBJECT` lists them",
	skill.RemedyList:              "`skillgraph SUBJECT list` shows them",
}

// WithAdvice adds the command or the flag for a remedy, which may be nil, to one of the registry's messages.
func WithAdvice(message string, remedy *skill.Remedy) string {
	if remedy == nil || advice[remedy.Kind] == "" {
		return message
	}
	return message + "; " + strings.Replace(advice[remedy.Kind], "SUBJECT", shellquote.Join(remedy.Subject), 1)
}
