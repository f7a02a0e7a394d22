package cli

import "github.com/spf13/cobra"

func (a *app) backup() *cobra.Command {
	var source string
	command := &cobra.Command{
		Use: "backup DESTINATION", Short: "Copy the whole database, while it is being served", Args: cobra.ExactArgs(1),
		Long: "Copy everything, history and tokens included, as of one moment.\n" +
			"DESTINATION is a new SQLite file, or the URL of an empty PostgreSQL database. `skillgraph serve --db` runs on either.",
		Example: "  skillgraph backup friday.db\n  skillgraph backup postgres://db/skillgraph --db friday.db",
		RunE: func(command *cobra.Command, args []string) error {
			rows, err := a.Database(source).Backup(command.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(map[string]int{"rows": rows}, func() { a.printf("Copied %s.", count(rows, "row")) })
		},
	}
	command.Flags().StringVar(&source, "db", "", "the SQLite file or postgres:// URL to copy (default: the one that serve uses)")
	FromEnvironment(command.Flags(), "db")
	return command
}
