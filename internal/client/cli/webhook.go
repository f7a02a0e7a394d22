package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
)

func (a *app) webhooks() *cobra.Command {
	return group("webhook", "Have proposals posted to Slack or another address", a.addWebhook(), a.listWebhooks(), a.removeWebhook())
}

func (a *app) addWebhook() *cobra.Command {
	command := &cobra.Command{Use: "add URL", Short: "Add a webhook, and show the key of its signatures once", Args: cobra.ExactArgs(1)}
	collection := command.Flags().String("collection", "", "only this collection's proposals (default: those of all that everyone sees)")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		response, err := client.CreateWebhook(ctx, c, args[0], *collection)
		if err != nil {
			return err
		}
		made := response.CreateWebhook
		return a.print(made, func() {
			a.printf("%s", made.Secret)
			a.notef("That is the key that signs what the webhook %s posts to %s. It is not shown again.", made.Webhook.Id, made.Webhook.Origin)
		})
	})
}

func (a *app) listWebhooks() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the webhooks, and why any is failing", Args: cobra.NoArgs}
	return a.remote(command, func(ctx context.Context, c *client.Client, _ []string) error {
		response, err := client.ListWebhooks(ctx, c)
		if err != nil {
			return err
		}
		return a.print(response.Webhooks, func() {
			printTable(a, "ID\tTO\tCOLLECTION\tCREATED\tBY\tFAILURES\tLAST ERROR", response.Webhooks, func(w client.Webhook) []any {
				if w.Stopped {
					w.LastError = new("stopped, since " + *w.LastError)
				}
				return []any{w.Id, w.Origin, w.Collection, w.CreatedAt, w.CreatedBy, w.Failures, w.LastError}
			})
		})
	})
}

func (a *app) removeWebhook() *cobra.Command {
	command := &cobra.Command{Use: "remove ID", Short: "Remove a webhook", Args: cobra.ExactArgs(1)}
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		response, err := client.DeleteWebhook(ctx, c, args[0])
		if err != nil {
			return err
		}
		removed := response.DeleteWebhook
		return a.print(removed, func() { a.printf("Removed the webhook %s to %s.", removed.Id, removed.Origin) })
	})
}
