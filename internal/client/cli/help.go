package cli

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// examples has one command line to a line. Each is shown in the help of the command that it runs.
//
//go:embed examples.txt
var examples string

// synonyms are the verbs that people guess for one another.
var synonyms = [][]string{{"get", "show"}, {"delete", "remove", "rm"}, {"match", "search", "find"}, {"list", "ls"}}

// addAliases lets each command answer to its synonyms, except to one that is another command's name.
func addAliases(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		addAliases(command)
		for _, verbs := range synonyms {
			if slices.Contains(verbs, command.Name()) {
				command.Aliases = slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool {
					return child(parent, verb) != nil
				})
			}
		}
	}
}

// child returns the subcommand that answers to a name; nil if none does.
func child(parent *cobra.Command, name string) *cobra.Command {
	for _, command := range parent.Commands() {
		if command.Name() == name || command.HasAlias(name) {
			return command
		}
	}
	return nil
}

// addTopics adds the topics' commands, and the help that leads to them.
func addTopics(root *cobra.Command, topics []topic) {
	for _, t := range topics {
		root.AddCommand(t.commands...)
		page := &cobra.Command{Use: t.name, Short: t.about}
		page.SetHelpFunc(func(*cobra.Command, []string) {
			fmt.Fprintf(root.OutOrStdout(), "%s:\n%s\n%s\n", t.about, summaries(t.commands), moreHelp)
		})
		root.AddCommand(page)
	}
	standard := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if command == root {
			fmt.Fprint(root.OutOrStdout(), overview(root))
			return
		}
		command.Example += examplesOf(command)
		standard(command, args)
	})
}

const moreHelp = "`skillgraph COMMAND --help` describes a command, with examples."

func overview(root *cobra.Command) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nTo start:\n  skillgraph add anthropics/skills\n  skillgraph install\n", root.Short)
	for _, group := range everyday {
		var commands []*cobra.Command
		for _, name := range group.names {
			commands = append(commands, child(root, name))
		}
		fmt.Fprintf(&text, "\n%s:\n%s", group.title, summaries(commands))
	}
	pages := slices.DeleteFunc(slices.Clone(root.Commands()), (*cobra.Command).Runnable)
	pages = slices.DeleteFunc(pages, (*cobra.Command).HasSubCommands)
	fmt.Fprintf(&text, "\nThe other commands are by topic, in `skillgraph help TOPIC`:\n%s", summaries(pages))
	fmt.Fprintf(&text, "\nFlags:\n%s\n%s\n", root.LocalFlags().FlagUsages(), moreHelp)
	return text.String()
}

func summaries(commands []*cobra.Command) string {
	var text strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&text, "  %-11s %s\n", command.Name(), command.Short)
	}
	return text.String()
}

// examplesOf returns a command's examples, or those of its subcommands.
func examplesOf(command *cobra.Command) string {
	runs := regexp.MustCompile(`(^|[ (])` + command.CommandPath() + `[\s)]`)
	var lines []string
	for line := range strings.Lines(examples) {
		if runs.MatchString(line) {
			lines = append(lines, "  "+strings.TrimSpace(line))
		}
	}
	return strings.Join(lines, "\n")
}
