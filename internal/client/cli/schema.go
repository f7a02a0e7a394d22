package cli

import (
	"bytes"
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

func newSchemaCommand(a *app) *cobra.Command {
	return group("schema", "Manage the JSON Schemas of things that skills work on",
		newSchemaListCommand(a),
		newSchemaGetCommand(a),
		newSchemaPutCommand(a),
		newSchemaDeleteCommand(a),
	)
}

func newSchemaListCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the schemas", Args: cobra.NoArgs}
	return a.remote(command, runSchemaList)
}

func runSchemaList(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.ListSchemas(ctx, c)
	if err != nil {
		return err
	}
	return a.print(response.Schemas, func() {
		printTable(a, "SCHEMA\tDESCRIPTION", response.Schemas, func(s client.Schema) []any {
			return []any{s.Name, skill.Shorten(s.Description, 100)}
		})
	})
}

func newSchemaGetCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "get NAME", Short: "Print a schema's definition", Args: cobra.ExactArgs(1)}
	return a.remote(command, runSchemaGet)
}

func runSchemaGet(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.GetSchema(ctx, c, args[0])
	if err != nil {
		return err
	}
	return a.print(response.Schema, func() { a.printf("%s", indented(response.Schema.Definition)) })
}

type schemaDeleteOptions struct {
	review *proposing
}

func newSchemaDeleteCommand(a *app) *cobra.Command {
	opts := &schemaDeleteOptions{}
	command := &cobra.Command{Use: "delete NAME", Short: "Delete a schema", Args: cobra.ExactArgs(1)}
	opts.review = addPropose(command)
	return a.remote(command, opts.run)
}

func (opts *schemaDeleteOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if opts.review.wanted {
		response, err := client.ProposeSchema(ctx, c, args[0], "", nil, opts.review.note)
		return printAllProposed(a, response.ProposeSchema, err)
	}
	users, err := c.Users(ctx, skill.KindSchema, args[0])
	if err != nil {
		return err
	}
	response, err := client.DeleteSchema(ctx, c, args[0])
	if err != nil {
		return err
	}
	defer warnOfUsers(a, "the schema", users.Nodes, users.TotalCount)
	return a.print(response.DeleteSchema, func() { a.printf("Deleted the schema %s.", args[0]) })
}

type schemaPutOptions struct {
	flags  *pflag.FlagSet
	review *proposing
}

func newSchemaPutCommand(a *app) *cobra.Command {
	opts := &schemaPutOptions{}
	command := &cobra.Command{
		Use: "put NAME FILE", Short: "Create or replace a schema, from a JSON or YAML file", Args: cobra.ExactArgs(2),
	}
	opts.flags = command.Flags()
	command.Flags().String("description", "", "what the thing is")
	opts.review = addPropose(command)
	return a.remote(command, opts.run)
}

func (opts *schemaPutOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	definition, err := readValue(a, args[1])
	if err != nil {
		return err
	}
	current, err := client.GetSchema(ctx, c, args[0])
	if err != nil && !client.HasCode(err, skill.NotFound) {
		return err
	}
	description := cmp.Or(given(opts.flags, "description"), &cmp.Or(current.Schema, &client.Schema{}).Description)
	warnOfDangers(a, "--description", *description)
	warnOfDangers(a, args[1], string(definition))
	if opts.review.wanted {
		response, err := client.ProposeSchema(ctx, c, args[0], *description, &definition, opts.review.note)
		return printAllProposed(a, response.ProposeSchema, err)
	}
	response, err := client.PutSchema(ctx, c, client.EntitySchemaInput{
		Name: args[0], Description: *description, Definition: definition,
	})
	if err != nil {
		return err
	}
	return a.print(response.PutSchema, func() { a.printf("Saved the schema %s.", args[0]) })
}

func readValue(a *app, path string) (json.RawMessage, error) {
	data, err := a.readFile(path)
	if err != nil {
		return nil, err
	}
	value, err := skillmd.ParseValue(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value.MarshalJSON()
}

func indented(value json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Indent(&text, value, "", "  ") // it was just decoded
	return text.String()
}
