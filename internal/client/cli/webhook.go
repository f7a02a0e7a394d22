package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
)

func newWebhookCommand(a *app) *cobra.Command {
	return group("webhook", "Have proposals and reports posted to Slack or another address",
		newAddWebhookCommand(a),
		newListWebhooksCommand(a),
		newRemoveWebhookCommand(a),
	)
}

type addWebhookOptions struct {
	collection string
}

func newAddWebhookCommand(a *app) *cobra.Command {
	opts := &addWebhookOptions{}
	command := &cobra.Command{
		Use: "add URL", Short: "Add a webhook, and show the key of its signatures once", Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&opts.collection, "collection", "",
		"only this collection's proposals and reports (default: those of all that everyone sees)")
	return a.remote(command, opts.run)
}

func (opts *addWebhookOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.CreateWebhook(ctx, c, args[0], opts.collection)
	if err != nil {
		return err
	}
	made := response.CreateWebhook
	return a.print(made, func() {
		a.printf("%s", made.Secret)
		a.notef("That is the key that signs what the webhook %s posts to %s. It is not shown again.", made.Webhook.Id,
			made.Webhook.Origin)
	})
}

func newListWebhooksCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the webhooks, and why any is failing", Args: cobra.NoArgs}
	return a.remote(command, runListWebhooks)
}

func runListWebhooks(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.ListWebhooks(ctx, c)
	if err != nil {
		return err
	}
	return a.print(response.Webhooks, func() {
		printTable(a, "ID\tTO\tCOLLECTION\tCREATED\tBY\tFAILURES\tLAST ERROR", response.Webhooks,
			func(w client.Webhook) []any {
				if w.Stopped {
					w.LastError = new("stopped, since " + *w.LastError)
				}
				return []any{w.Id, w.Origin, w.Collection, w.CreatedAt, w.CreatedBy, w.Failures, w.LastError}
			})
	})
}

func newRemoveWebhookCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "remove ID", Short: "Remove a webhook", Args: cobra.ExactArgs(1)}
	return a.remote(command, runRemoveWebhook)
}

func runRemoveWebhook(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.DeleteWebhook(ctx, c, args[0])
	if err != nil {
		return err
	}
	removed := response.DeleteWebhook
	return a.print(removed, func() { a.printf("Removed the webhook %s to %s.", removed.Id, removed.Origin) })
}
