package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func (a *app) tool() *cobra.Command {
	return group("tool", "Manage tools, and the command that stands for each", a.toolList(), a.toolGet(), a.toolPut(), a.toolArchive(), a.toolImport())
}

// toolOf reads a value of the Tool interface, in whichever type its operation was given.
func toolOf(value any) (tool client.Tool) {
	data, _ := json.Marshal(value) // it was just decoded
	_ = json.Unmarshal(data, &tool)
	return tool
}

func (a *app) printTools(tools ...client.Tool) {
	printTable(a, "TOOL\tCOMMAND\tDESCRIPTION", tools, func(t client.Tool) []any {
		return []any{t.Name, t.CliCommand, skill.Shorten(t.Description, 80)}
	})
}

func (a *app) toolList() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the tools", Args: cobra.NoArgs}
	archived := command.Flags().Bool("archived", false, "list archived tools instead")
	return a.remote(command, func(ctx context.Context, c *client.Client, _ []string) error {
		response, err := client.ListTools(ctx, c, *archived)
		if err != nil {
			return err
		}
		tools := []client.Tool{}
		for _, tool := range response.Tools {
			tools = append(tools, toolOf(tool))
		}
		return a.print(tools, func() { a.printTools(tools...) })
	})
}

func (a *app) toolGet() *cobra.Command {
	command := &cobra.Command{Use: "get NAME", Short: "Print a tool", Args: cobra.ExactArgs(1)}
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		response, err := client.GetTool(ctx, c, args[0])
		if err != nil {
			return err
		}
		t := toolOf(response.Tool)
		return a.print(t, func() {
			a.printf("Name: %s\nCommand: %s\nHandler: %s\nArchived: %t\nDescription: %s", t.Name, showCell(t.CliCommand), t.Handler, t.Archived, t.Description)
			if t.ParameterSchema != nil {
				a.printf("Parameters: %s", indented(*t.ParameterSchema))
			}
		})
	})
}

func (a *app) toolPut() *cobra.Command {
	command := &cobra.Command{
		Use: "put NAME", Short: "Create a tool, or update and unarchive it", Args: cobra.ExactArgs(1),
		Long:    "Create a tool, or update and unarchive it. A flag that is left out keeps its value, and an empty one clears it.",
		Example: "  skillgraph tool put create_issue --command \"gh issue create\"",
	}
	flags := command.Flags()
	flags.String("command", "", "the command and subcommand that stand for the tool, without flags")
	flags.String("description", "", "what the tool does")
	flags.String("handler", "", "what a host calls its own implementation (default: the name)")
	flags.String("parameters", "", "a JSON or YAML `file` with the JSON Schema of its arguments")
	review := addPropose(command)
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		input := client.ToolNativeInput{
			Name: args[0], CliCommand: given(command, "command"), Description: given(command, "description"), Handler: given(command, "handler"),
		}
		if path := given(command, "parameters"); path != nil && *path == "" {
			input.ParameterSchema = new(json.RawMessage("null"))
		} else if path != nil {
			schema, err := a.readValue(*path)
			if err != nil {
				return err
			}
			input.ParameterSchema = &schema
		}
		a.warnOfToolDangers(input)
		if review.wanted {
			response, err := client.ProposeTool(ctx, c, input, false, review.note)
			return a.printAllProposed(response.ProposeTool, err)
		}
		response, err := client.PutTool(ctx, c, input)
		if err != nil {
			return err
		}
		return a.print(response.PutToolNative, func() { a.printTools(response.PutToolNative) })
	})
}

func (a *app) warnOfToolDangers(t client.ToolNativeInput) {
	a.warnOfDangers(t.Name+"'s command", *cmp.Or(t.CliCommand, new("")))
	a.warnOfDangers(t.Name+"'s description", *cmp.Or(t.Description, new("")))
	if t.ParameterSchema != nil {
		a.warnOfDangers(t.Name+"'s parameters", string(*t.ParameterSchema))
	}
}

// given returns the value of a string flag; nil if the command line does not have it.
func given(command *cobra.Command, name string) *string {
	if !command.Flags().Changed(name) {
		return nil
	}
	return new(command.Flag(name).Value.String())
}

func (a *app) toolArchive() *cobra.Command {
	command := &cobra.Command{Use: "archive NAME", Short: "Stop delivering a tool's command; put brings it back", Args: cobra.ExactArgs(1)}
	review := addPropose(command)
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		if review.wanted {
			response, err := client.ProposeTool(ctx, c, client.ToolNativeInput{Name: args[0]}, true, review.note)
			return a.printAllProposed(response.ProposeTool, err)
		}
		users, err := c.Users(ctx, skill.KindTool, args[0])
		if err != nil {
			return err
		}
		response, err := client.ArchiveTool(ctx, c, args[0])
		if err != nil {
			return err
		}
		defer a.warnOfUsers("the tool", users.Nodes, users.TotalCount)
		return a.print(toolOf(response.ArchiveTool), func() { a.printf("Archived the tool %s.", args[0]) })
	})
}

func (a *app) toolImport() *cobra.Command {
	command := &cobra.Command{
		Use: "import FILE", Short: "Put the tools of a YAML file or a saved MCP tools/list reply", Args: cobra.ExactArgs(1),
		Long: "Put every tool of a YAML file or a saved MCP tools/list reply. What the file does not mention, such as a command, is kept.",
	}
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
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
			input := client.ToolNativeInput{Name: t.Name, Description: unlessEmpty(t.Description), Handler: unlessEmpty(t.Handler), CliCommand: unlessEmpty(t.CLICommand)}
			if t.ParameterSchema != "" {
				input.ParameterSchema = new(json.RawMessage(t.ParameterSchema))
			}
			a.warnOfToolDangers(input)
			response, err := client.PutTool(ctx, c, input)
			if err != nil {
				return fmt.Errorf("tool %s, after %d were put: %w", t.Name, len(tools), err)
			}
			tools = append(tools, response.PutToolNative)
		}
		return a.print(tools, func() { a.printTools(tools...) })
	})
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
