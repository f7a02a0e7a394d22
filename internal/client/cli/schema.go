package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func (a *app) schema() *cobra.Command {
	list := a.remote(&cobra.Command{Use: "list", Short: "List the schemas", Args: cobra.NoArgs}, func(ctx context.Context, c *client.Client, _ []string) error {
		response, err := client.ListSchemas(ctx, c)
		if err != nil {
			return err
		}
		return a.print(response.Schemas, func() {
			printTable(a, "SCHEMA\tDESCRIPTION", response.Schemas, func(s client.Schema) []any { return []any{s.Name, skill.Shorten(s.Description, 100)} })
		})
	})
	get := a.remote(&cobra.Command{Use: "get NAME", Short: "Print a schema's definition", Args: cobra.ExactArgs(1)}, func(ctx context.Context, c *client.Client, args []string) error {
		response, err := client.GetSchema(ctx, c, args[0])
		if err != nil {
			return err
		}
		return a.print(response.Schema, func() { a.printf("%s", indented(response.Schema.Definition)) })
	})
	return group("schema", "Manage the JSON Schemas of things that skills work on", list, get, a.schemaPut(), a.schemaDelete())
}

func (a *app) schemaDelete() *cobra.Command {
	command := &cobra.Command{Use: "delete NAME", Short: "Delete a schema", Args: cobra.ExactArgs(1)}
	review := addPropose(command)
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		if review.wanted {
			response, err := client.ProposeSchema(ctx, c, args[0], "", nil, review.note)
			return a.printAllProposed(response.ProposeSchema, err)
		}
		users, err := c.Users(ctx, skill.KindSchema, args[0])
		if err != nil {
			return err
		}
		response, err := client.DeleteSchema(ctx, c, args[0])
		if err != nil {
			return err
		}
		defer a.warnOfUsers("the schema", users.Nodes, users.TotalCount)
		return a.print(response.DeleteSchema, func() { a.printf("Deleted the schema %s.", args[0]) })
	})
}

func (a *app) schemaPut() *cobra.Command {
	command := &cobra.Command{
		Use: "put NAME FILE", Short: "Create or replace a schema, from a JSON or YAML file", Args: cobra.ExactArgs(2),
		Example: "  skillgraph schema put incident incident.schema.json --description \"An outage report.\"",
	}
	command.Flags().String("description", "", "what the thing is")
	review := addPropose(command)
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		definition, err := a.readValue(args[1])
		if err != nil {
			return err
		}
		current, err := client.GetSchema(ctx, c, args[0])
		if err != nil && !client.HasCode(err, skill.NotFound) {
			return err
		}
		description := cmp.Or(given(command, "description"), &cmp.Or(current.Schema, &client.Schema{}).Description)
		a.warnOfDangers("--description", *description)
		a.warnOfDangers(args[1], string(definition))
		if review.wanted {
			response, err := client.ProposeSchema(ctx, c, args[0], *description, &definition, review.note)
			return a.printAllProposed(response.ProposeSchema, err)
		}
		response, err := client.PutSchema(ctx, c, client.EntitySchemaInput{Name: args[0], Description: *description, Definition: definition})
		if err != nil {
			return err
		}
		return a.print(response.PutSchema, func() { a.printf("Saved the schema %s.", args[0]) })
	})
}

func (a *app) readValue(path string) (json.RawMessage, error) {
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
