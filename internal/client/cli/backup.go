package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/own"
)

type backupOptions struct {
	source string
}

func newBackupCommand(a *app) *cobra.Command {
	opts := &backupOptions{}
	command := &cobra.Command{
		Use: "backup DESTINATION", Short: "Copy the whole database, while it is being served", Args: cobra.ExactArgs(1),
		Long: "Copy everything, history and tokens included, as of one moment.\n" +
			"DESTINATION is a new SQLite file, or the URL of an empty PostgreSQL database. `skillgraph serve --db` runs on either.",
		RunE: a.local(opts.run),
	}
	command.Flags().StringVar(&opts.source, "db", "",
		"the SQLite file or postgres:// URL to copy (default: the one that serve uses)")
	FromEnvironment(command.Flags(), "db")
	return command
}

func (opts *backupOptions) run(ctx context.Context, a *app, args []string) error {
	rows, err := a.database(opts.source).Backup(ctx, args[0])
	if err != nil {
		return err
	}
	return a.print(map[string]int{"rows": rows}, func() { a.printf("Copied %s.", count(rows, "row")) })
}

type recoverOptions struct {
	target string
}

func newRecoverCommand(a *app) *cobra.Command {
	opts := &recoverOptions{}
	command := &cobra.Command{
		Use: "recover BACKUP", Short: "Go back to a backup, and keep the database that it replaces",
		Args: cobra.ExactArgs(1),
		Long: "Replace the database with a backup, even if the database is damaged. Stop the servers first.\n" +
			"The old database is kept in a file. If it can still be read, access that was taken away since the backup does not come back.\n" +
			"Every other change since the backup is undone, including purges.",
		RunE: a.local(opts.run),
	}
	command.Flags().StringVar(&opts.target, "db", "",
		"the SQLite file or postgres:// URL to replace (default: the one that serve uses)")
	FromEnvironment(command.Flags(), "db")
	return command
}

func (opts *recoverOptions) run(ctx context.Context, a *app, args []string) error {
	if opts.target == "" {
		// A server that a person runs is theirs to stop, and the recovery says so.
		if _, err := a.machine().Own.Stop(ctx); err != nil && !errors.Is(err, own.ErrClaimed) {
			return err
		}
	}
	done, err := a.database(opts.target).Recover(ctx, args[0])
	if err != nil {
		return err
	}
	for _, warning := range done.Warnings {
		defer a.notef("warning: %s", warning)
	}
	return a.print(done, func() {
		a.printf("Recovered %s.", count(done.Rows, "row"))
		if done.Revoked > 0 {
			a.printf("Revoked again: %s.", count(done.Revoked, "token"))
		}
		if len(done.Restrictions) > 0 {
			a.printf("Kept, though the backup is less strict:")
		}
		for _, restriction := range done.Restrictions {
			a.printf("  %s", restriction)
		}
		if done.Kept != "" {
			a.printf("What was there is kept in %s", done.Kept)
		}
	})
}
