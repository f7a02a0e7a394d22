package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// CommandKind says who runs a slash command.
type CommandKind string

// The kinds of command. The host runs all but skills.
const (
	Goal     CommandKind = "GOAL"
	Workflow CommandKind = "WORKFLOW"
	Subagent CommandKind = "SUBAGENT"
	Skill    CommandKind = "SKILL"
)

// menuDescription is the most characters of a description in the menu, which has no pages.
const menuDescription = 4096

// precedence decides a shared token: the earlier kind wins.
var precedence = []CommandKind{Goal, Workflow, Subagent, Skill}

// HostCommand is a slash command that the caller's own program runs.
type HostCommand struct {
	Name        string
	Kind        CommandKind
	Description string
}

// SlashCommand is one row of a composer's menu.
type SlashCommand struct {
	Name        string      `json:"name"`
	Kind        CommandKind `json:"kind"`
	Description string      `json:"description"`
	Usage       string      `json:"usage"`
}

// hostCommands holds the host's winning command for each token.
type hostCommands map[string]HostCommand

func newHostCommands(host []HostCommand) (hostCommands, error) {
	if len(host) > skill.MaxPage {
		return nil, skill.Errorf(skill.TooLarge, "the host passed %d commands; the limit is %d", len(host),
			skill.MaxPage)
	}
	tokens := hostCommands{}
	for _, command := range host {
		token, rank := SlugOf(command.Name), slices.Index(precedence, command.Kind)
		if token == "" || rank < 0 {
			return nil, skill.Errorf(skill.Invalid,
				"the host command %s needs a letter or digit in its name, and a kind among %v",
				skill.Quote(command.Name), precedence)
		}
		if other, taken := tokens[token]; !taken || rank < slices.Index(precedence, other.Kind) {
			tokens[token] = command
		}
	}
	return tokens, nil
}

// owner decides who has a token, for the menu and for dispatch alike. The
// command's kind is empty if nobody does; the entry is set if a stored skill does.
func (chat Chat) owner(token string, host hostCommands) (SlashCommand, *Entry) {
	command := SlashCommand{Name: token, Usage: "/" + token + " [input]"}
	if hosted, ok := host[token]; ok {
		command.Kind, command.Description = hosted.Kind, hosted.Description
	}
	if token == skill.ReservedCommand {
		command.Kind = Goal
	}
	if command.Kind != "" {
		return command, nil
	}
	e := chat.view.withCommand(token)
	if e == nil {
		return command, nil
	}
	command.Kind, command.Description = Skill, skill.Shorten(e.Description, menuDescription)
	return command, e
}

// qualifiedCommand returns the skill that /COLLECTION:TOKEN runs; nil if none.
func (chat Chat) qualifiedCommand(typed string) *Entry {
	location, token, ok := chat.view.Split(typed)
	if !ok || token == "" {
		return nil
	}
	if pin, ok := chat.view.pins.byCommand.Get(token); ok && pin.Location == location {
		return pin
	}
	if e, ok := chat.view.snapshot.layer(location).byCommand.Get(token); ok && chat.view.pinned[e.ID] == nil {
		return e
	}
	return nil
}

// SlashCommands returns the menu: the host's commands and the user-facing
// skills, by kind and then name, without those that lose their token.
func (chat Chat) SlashCommands(host []HostCommand) ([]SlashCommand, error) {
	hosted, err := newHostCommands(host)
	if err != nil {
		return nil, err
	}
	menu := []SlashCommand{}
	for token := range hosted {
		command, _ := chat.owner(token, hosted)
		menu = append(menu, command)
	}
	var tokens []string
	for _, l := range chat.view.layers {
		tokens = append(tokens, l.byCommand.Keys()...)
	}
	for _, token := range skill.Distinct(tokens) {
		if command, e := chat.owner(token, hosted); e != nil {
			menu = append(menu, command)
		}
	}
	slices.SortFunc(menu, func(a, b SlashCommand) int {
		return cmp.Or(slices.Index(precedence, a.Kind)-slices.Index(precedence, b.Kind),
			strings.Compare(a.Name, b.Name))
	})
	return menu, nil
}
