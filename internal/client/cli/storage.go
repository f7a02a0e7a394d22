package cli

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
)

func inUnits(bytes int) string { return humanize.IBytes(uint64(bytes)) }

func newStorageCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "storage", Short: "Show how much of the quota private skills and proposals use", Args: cobra.NoArgs,
		Long: "Show how much space your private skills use, with their history. An admin sees this for every user.\n" +
			"`skillgraph purge` frees space; deleting a skill does not.",
	}
	return a.remote(command, runStorage)
}

func runStorage(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.GetStorage(ctx, c)
	if err != nil {
		return err
	}
	quota := "none"
	if response.Storage.Quota > 0 {
		quota = inUnits(response.Storage.Quota)
	}
	return a.print(response.Storage, func() {
		printTable(a, "USER\tSKILLS\tSIZE\tQUOTA\tPROPOSED", response.Storage.Users, func(u client.UserStorage) []any {
			return []any{u.User, u.Skills, inUnits(u.Bytes), quota, inUnits(u.ProposedBytes)}
		})
	})
}

func purgeUser(ctx context.Context, a *app, c *client.Client, user string, confirmed bool) error {
	response, err := client.PurgeUser(ctx, c, user, !confirmed)
	if err != nil {
		return err
	}
	taken := response.PurgeUser
	what := count(taken.Skills, "private skill") + " of " + user + " (" + inUnits(taken.Bytes) + ")"
	switch {
	case taken.Skills == 0:
		return a.print(taken, func() {
			a.printf("%q has no private skills; `skillgraph storage` lists who has.", user)
		})
	case confirmed:
		return a.print(taken, func() { a.printf("Purged %s.", what) })
	}
	a.preview("This would erase %s, with their history. It cannot be undone.", what)
	if err := a.confirm("Purge them?", "nothing was purged"); err != nil {
		return err
	}
	return purgeUser(ctx, a, c, user, true)
}
