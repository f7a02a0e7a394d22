package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func newToolCommand(a *app) *cobra.Command {
	return group("tool", "Manage tools, and the command that stands for each",
		newToolListCommand(a),
		newToolGetCommand(a),
		newToolPutCommand(a),
		newToolArchiveCommand(a),
		newToolImportCommand(a),
	)
}

// toolOf reads a value of the Tool interface, in whichever type its operation was given.
func toolOf(value any) (tool client.Tool) {
	data, _ := json.Marshal(value) // it was just decoded
	_ = json.Unmarshal(data, &tool)
	return tool
}

func printTools(a *app, tools ...client.Tool) {
	printTable(a, "TOOL\tCOMMAND\tDESCRIPTION", tools, func(t client.Tool) []any {
		return []any{t.Name, t.CliCommand, skill.Shorten(t.Description, 80)}
	})
}

type toolListOptions struct {
	archived bool
}

func newToolListCommand(a *app) *cobra.Command {
	opts := &toolListOptions{}
	command := &cobra.Command{Use: "list", Short: "List the tools", Args: cobra.NoArgs}
	command.Flags().BoolVar(&opts.archived, "archived", false, "list archived tools instead")
	return a.remote(command, opts.run)
}

func (opts *toolListOptions) run(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.ListTools(ctx, c, opts.archived)
	if err != nil {
		return err
	}
	tools := []client.Tool{}
	for _, tool := range response.Tools {
		tools = append(tools, toolOf(tool))
	}
	return a.print(tools, func() { printTools(a, tools...) })
}

func newToolGetCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "get NAME", Short: "Print a tool", Args: cobra.ExactArgs(1)}
	return a.remote(command, runToolGet)
}

func runToolGet(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.GetTool(ctx, c, args[0])
	if err != nil {
		return err
	}
	t := toolOf(response.Tool)
	return a.print(t, func() {
		a.printf("Name: %s\nCommand: %s\nHandler: %s\nArchived: %t\nDescription: %s", t.Name, showCell(t.CliCommand),
			t.Handler, t.Archived, t.Description)
		if t.ParameterSchema != nil {
			a.printf("Parameters: %s", indented(*t.ParameterSchema))
		}
	})
}

type toolPutOptions struct {
	flags  *pflag.FlagSet
	review *proposing
}

func newToolPutCommand(a *app) *cobra.Command {
	opts := &toolPutOptions{}
	command := &cobra.Command{
		Use: "put NAME", Short: "Create a tool, or update and unarchive it", Args: cobra.ExactArgs(1),
		Long: "Create a tool, or update and unarchive it. A flag that is left out keeps its value, and an empty one clears it.",
	}
	opts.flags = command.Flags()
	flags := command.Flags()
	flags.String("command", "", "the command and subcommand that stand for the tool, without flags")
	flags.String("description", "", "what the tool does")
	flags.String("handler", "", "what a host calls its own implementation (default: the name)")
	flags.String("parameters", "", "a JSON or YAML `file` with the JSON Schema of its arguments")
	opts.review = addPropose(command)
	return a.remote(command, opts.run)
}

func (opts *toolPutOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	input := client.ToolNativeInput{
		Name: args[0], CliCommand: given(opts.flags, "command"), Description: given(opts.flags, "description"),
		Handler: given(opts.flags, "handler"),
	}
	if path := given(opts.flags, "parameters"); path != nil && *path == "" {
		input.ParameterSchema = new(json.RawMessage("null"))
	} else if path != nil {
		schema, err := readValue(a, *path)
		if err != nil {
			return err
		}
		input.ParameterSchema = &schema
	}
	warnOfToolDangers(a, input)
	if opts.review.wanted {
		response, err := client.ProposeTool(ctx, c, input, false, opts.review.note)
		return printAllProposed(a, response.ProposeTool, err)
	}
	response, err := client.PutTool(ctx, c, input)
	if err != nil {
		return err
	}
	return a.print(response.PutToolNative, func() { printTools(a, response.PutToolNative) })
}

func warnOfToolDangers(a *app, t client.ToolNativeInput) {
	warnOfDangers(a, t.Name+"'s command", *cmp.Or(t.CliCommand, new("")))
	warnOfDangers(a, t.Name+"'s description", *cmp.Or(t.Description, new("")))
	if t.ParameterSchema != nil {
		warnOfDangers(a, t.Name+"'s parameters", string(*t.ParameterSchema))
	}
}

// given returns the value of a string flag; nil if the command line does not have it.
func given(flags *pflag.FlagSet, name string) *string {
	if !flags.Changed(name) {
		return nil
	}
	return new(flags.Lookup(name).Value.String())
}

type toolArchiveOptions struct {
	review *proposing
}

func newToolArchiveCommand(a *app) *cobra.Command {
	opts := &toolArchiveOptions{}
	command := &cobra.Command{
		Use: "archive NAME", Short: "Stop delivering a tool's command", Args: cobra.ExactArgs(1),
	}
	opts.review = addPropose(command)
	return a.remote(command, opts.run)
}

func (opts *toolArchiveOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if opts.review.wanted {
		response, err := client.ProposeTool(ctx, c, client.ToolNativeInput{Name: args[0]}, true, opts.review.note)
		return printAllProposed(a, response.ProposeTool, err)
	}
	users, err := c.Users(ctx, skill.KindTool, args[0])
	if err != nil {
		return err
	}
	response, err := client.ArchiveTool(ctx, c, args[0])
	if err != nil {
		return err
	}
	defer warnOfUsers(a, "the tool", users.Nodes, users.TotalCount)
	return a.print(toolOf(response.ArchiveTool), func() { a.printf("Archived the tool %s.", args[0]) })
}

func newToolImportCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "import FILE", Short: "Create or update tools from a YAML file or a saved MCP tools/list reply",
		Args: cobra.ExactArgs(1),
		Long: "Create or update every tool in a YAML file or a saved MCP tools/list reply.\nA tool keeps whatever the file does not mention, such as its command.",
	}
	return a.remote(command, runToolImport)
}

func runToolImport(ctx context.Context, a *app, c *client.Client, args []string) error {
	data, err := a.readFile(args[0])
	if err != nil {
		return err
	}
	definitions, err := skillmd.ParseTools(data)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	tools := []client.Tool{}
	for _, t := range definitions {
		input := client.ToolNativeInput{
			Name: t.Name, Description: unlessEmpty(t.Description), Handler: unlessEmpty(t.Handler),
			CliCommand: unlessEmpty(t.CLICommand),
		}
		if t.ParameterSchema != "" {
			input.ParameterSchema = new(json.RawMessage(t.ParameterSchema))
		}
		warnOfToolDangers(a, input)
		response, err := client.PutTool(ctx, c, input)
		if err != nil {
			return fmt.Errorf("tool %s, after %d were put: %w", t.Name, len(tools), err)
		}
		tools = append(tools, response.PutToolNative)
	}
	return a.print(tools, func() { printTools(a, tools...) })
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
