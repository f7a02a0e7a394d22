package catalog

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// LearnedSkillsCount is how many matches a turn may carry.
const LearnedSkillsCount = 3

// Turn is a chat message, prepared for the host's ordinary turn.
type Turn struct {
	Message string
	// Owner is who has the message's leading /token, if anyone.
	Owner         *CommandKind
	Skill         *Entry
	LearnedSkills *string
	// Refusal says why the skill that has the command cannot be run; nil if that is not so.
	Refusal *string
	// Learned has the skills whose instructions are in LearnedSkills.
	Learned []*skill.Skill
}

// Dispatch prepares a message that starts with a slash. For an ordinary message it returns nil.
func (chat Chat) Dispatch(message string, host []HostCommand, audience skill.Audience) (*Turn, error) {
	hosted, err := newHostCommands(host)
	if err != nil {
		return nil, err
	}
	typed, input, isCommand := skill.SplitCommand(message)
	if !isCommand {
		return nil, nil
	}
	turn := &Turn{Message: message}
	if strings.ContainsAny(typed, `/\`) { // a path
		return turn, nil
	}
	command, e := chat.owner(SlugOf(typed), hosted)
	qualified := chat.qualifiedCommand(typed)
	if e != nil &&
		(chat.view.displaces(e, typed) ||
			qualified != nil && e.Owner == "" && chat.view.Collections().isReviewed(qualified.Location)) {
		e, command.Kind = nil, ""
	}
	if qualified != nil && command.Kind == "" {
		e, command.Kind = qualified, Skill
	}
	if command.Kind == "" {
		if e, turn.Refusal = chat.displaced(typed); e != nil {
			command.Kind = Skill
		}
	}
	if command.Kind != "" {
		turn.Owner = &command.Kind
	}
	if e != nil {
		turn.Skill, turn.Message = e, chat.view.Delivery(e, audience).Directive(input)
	}
	return turn, nil
}

// displaced explains a command that nobody has: it is a skill's former name, or that of one which cannot be delivered.
func (chat Chat) displaced(typed string) (_ *Entry, refusal *string) {
	view := chat.view.WithoutHints()
	for _, l := range view.layers {
		l.recalled.Scan(func(_ string, e *Entry) bool {
			if e.command == SlugOf(typed) {
				refusal = new(e.Recall.Message())
			}
			return refusal == nil
		})
	}
	switch e, err := view.Follow(typed); {
	case refusal != nil:
	case err == nil && e.askedAs != "" && e.command != "":
		return e, nil
	case skill.Is(err, skill.Recalled) || err != nil && view.barrierOf(typed) != nil:
		refusal = new(skill.AsError(err).Message)
	}
	return nil, refusal
}
