package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// hostFlag gathers the values of --host.
type hostFlag []client.HostCommand

func addHost(command *cobra.Command, f *hostFlag) {
	command.Flags().Var(f, "host", "a command that the host owns; KIND is goal, workflow or subagent (repeatable)")
}

func (f *hostFlag) String() string { return "" }
func (f *hostFlag) Type() string   { return "KIND:NAME" }

func (f *hostFlag) Set(text string) error {
	kind, name, _ := strings.Cut(text, ":")
	kind = strings.ToUpper(kind)
	if name == "" || kind != "GOAL" && kind != "WORKFLOW" && kind != "SUBAGENT" {
		return fmt.Errorf("it must look like workflow:deploy")
	}
	*f = append(*f, client.HostCommand{Name: name, Kind: kind})
	return nil
}

type commandsOptions struct {
	host hostFlag
}

func newCommandsCommand(a *app) *cobra.Command {
	opts := &commandsOptions{}
	command := &cobra.Command{Use: "commands", Short: "Print the menu of slash commands", Args: cobra.NoArgs}
	addHost(command, &opts.host)
	a.addCollection(command)
	return a.scoped(command, opts.run)
}

func (opts *commandsOptions) run(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.SlashCommands(ctx, c, c.Scope(), opts.host)
	if err != nil {
		return err
	}
	return a.print(response.SlashCommands, func() {
		printTable(a, "COMMAND\tKIND\tDESCRIPTION", response.SlashCommands,
			func(c client.SlashCommandsSlashCommandsSlashCommand) []any {
				return []any{c.Usage, strings.ToLower(c.Kind), skill.Shorten(c.Description, 100)}
			})
	})
}

type turnOptions struct {
	host     hostFlag
	audience audienceFlag
}

func newTurnCommand(a *app) *cobra.Command {
	opts := &turnOptions{}
	command := &cobra.Command{
		Use: "turn MESSAGE", Short: "Prepare a chat message: run its /command, or add the skills that fit it",
		Args: cobra.MinimumNArgs(1),
		Long: "Print a chat message as a host should send it to its model. A MESSAGE of - is read from standard input.",
	}
	addHost(command, &opts.host)
	addAudience(command, &opts.audience)
	return a.scoped(command, opts.run)
}

func (opts *turnOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	message, err := a.message(args)
	if err != nil {
		return err
	}
	response, err := client.PrepareTurn(ctx, c, c.Scope(), message, opts.host, string(opts.audience),
		a.cache(c, skill.CLI).Use())
	if err != nil {
		return err
	}
	if refusal := response.Turn.Refusal; refusal != nil {
		return &client.Error{Code: string(skill.Recalled), Message: *refusal}
	}
	if invoked := response.Turn.Skill; invoked != nil {
		_, input, _ := skill.SplitCommand(message)
		kept, err := a.cache(c, skill.Audience(opts.audience)).Keep(ctx, invoked)
		if err != nil {
			return err
		}
		response.Turn.Message = kept.Directive(input)
	}
	return a.print(response.Turn, func() { printTurn(a, &response.Turn, skill.Audience(opts.audience)) })
}

func printTurn(a *app, turn *client.PrepareTurnTurn, audience skill.Audience) {
	a.printf("%s", turn.Message)
	switch {
	case turn.LearnedSkills != nil:
		a.printf("\n%s", *turn.LearnedSkills)
	case turn.Skill != nil && audience == skill.CLI && len(turn.Skill.ToolCommands) > 0:
		a.printf("\n%s", turn.Skill.Delivery(audience).CommandsSection())
	case turn.Skill == nil && turn.Owner != nil:
		a.notef("The host owns this command, as a %s.", strings.ToLower(*turn.Owner))
	}
}
