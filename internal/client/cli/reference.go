package cli

import (
	"cmp"

	"github.com/spf13/cobra"
)

// newReferenceCommand prints the entry-point skill's references/cli.md.
func newReferenceCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "reference", Hidden: true, Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			a.printf("# The skillgraph command\n\n<!-- Generated from the command tree by `make generate`. -->\n\n"+
				"Data goes to standard output and diagnostics to standard error. The exit code is 0 when done (an empty match too),\n"+
				"1 on failure and 2 for wrong usage. Every command takes:\n\n```\n%s```",
				command.Root().PersistentFlags().FlagUsages())
			describe(a, command.Root())
		},
	}
}

func describe(a *app, parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if !command.IsAvailableCommand() || command.Name() == "completion" {
			continue
		}
		command.DisableFlagsInUseLine = true
		a.printf("\n## `%s`\n\n%s", command.UseLine(), cmp.Or(command.Long, command.Short+"."))
		if flags := command.NonInheritedFlags().FlagUsages(); flags != "" {
			a.printf("\n```\n%s```", flags)
		}
		describe(a, command)
	}
}
