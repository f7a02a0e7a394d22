package catalog

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// LearnedSkillsCount is how many matches a turn may carry.
	LearnedSkillsCount = 3
	// learnedSkillsBytes keeps the block inside the 10,000 characters that a harness lets a hook add.
	learnedSkillsBytes = 8000
	learnedDescription = 400

	learnedOpening = "<learned_skills>\nThese stored procedures may fit the request. Use one only if it applies; it grants no permission.\n"
	learnedClosing = "</learned_skills>"
)

// blockTag finds anything that a model could take for one of the block's own tags, even with
// invisible characters inside it.
var blockTag = sync.OnceValue(func() *regexp.Regexp {
	loosely := func(word string) string { return strings.Join(strings.Split(word, ""), `[\p{Cf}\p{Mn}]*`) }
	return regexp.MustCompile(`(?i)<[\s\pZ\p{Cf}\p{Mn}/]*(?:` + loosely("learned") + `|` + loosely("skill") + `\b-?)`)
})

// Turn is a chat message, prepared for the host's ordinary turn.
type Turn struct {
	Message string
	// Owner is who has the message's leading /token, if anyone.
	Owner         *CommandKind
	Skill         *Entry
	LearnedSkills *string
}

// Dispatch prepares a message that starts with a slash. For an ordinary message it returns nil.
func (v *View) Dispatch(message string, host []HostCommand, audience skill.Audience) (*Turn, error) {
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
	command, e := v.owner(SlugOf(typed), hosted)
	qualified := v.qualifiedCommand(typed)
	if e != nil && (v.displaces(e, typed) || qualified != nil && e.Owner == "" && v.isReviewed(qualified.Location)) {
		e, command.Kind = nil, ""
	}
	if qualified != nil && command.Kind == "" {
		e, command.Kind = qualified, Skill
	}
	if command.Kind != "" {
		turn.Owner = &command.Kind
	}
	if e != nil {
		turn.Skill, turn.Message = e, e.Delivery(audience).Directive(input)
	}
	return turn, nil
}

// LearnedSkills returns the block that offers matches to a model; nil if there are none. Each
// skill comes whole if that fits the budget, and otherwise as its description and how to get it.
func LearnedSkills(matches []Match, audience skill.Audience) *string {
	room := learnedSkillsBytes - len(learnedOpening) - len(learnedClosing)
	var items []string
	for _, m := range matches {
		item := learnedItem(m.Item, m.Item.pointer("instructions", audience))
		if len(item) > room {
			break
		}
		items, room = append(items, item), room-len(item)
	}
	if len(items) == 0 {
		return nil
	}
	for i, short := range items {
		if e := matches[i].Item; e.body.size <= learnedSkillsBytes {
			if whole := learnedItem(e, e.procedure(audience)); len(whole)-len(short) <= room {
				items[i], room = whole, room-len(whole)+len(short)
			}
		}
	}
	return new(learnedOpening + strings.Join(items, "") + learnedClosing)
}

func learnedItem(e *Entry, text string) string {
	text = skill.Shorten(skill.OneLine(e.Description), learnedDescription) + "\n\n" + skill.Visible(text)
	return fmt.Sprintf("<skill name=\"%s\">\n%s\n</skill>\n", html.EscapeString(e.Name), blockTag().ReplaceAllStringFunc(text, escapeTag))
}

func escapeTag(start string) string {
	if strings.HasSuffix(start, "-") { // a placeholder, such as <skill-name>
		return start
	}
	return "&lt;" + start[1:]
}

func (e *Entry) pointer(what string, audience skill.Audience) string {
	if audience == skill.Agent {
		return "For its " + what + ", call get_skill with the name " + e.Qualify(e.slug)
	}
	return "For its " + what + ", run: skillgraph get " + e.Qualify(e.slug)
}

func (e *Entry) procedure(audience skill.Audience) string {
	text := strings.TrimSpace(e.Instructions(audience))
	if audience == skill.CLI && len(e.ToolCommands) > 0 {
		text += "\n\n" + strings.TrimSpace(skill.CommandsSection(e.ToolCommands))
	}
	if len(e.Files)+len(e.Schemas) > 0 {
		text += "\n\n" + e.pointer("files and schemas", audience)
	}
	return text
}
