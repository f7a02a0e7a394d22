package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newWatchCommand(a *app) *cobra.Command {
	var references bool
	command := &cobra.Command{
		Use: "watch", Short: "Print the skill list's version, and again at each change", Args: cobra.NoArgs,
	}
	command.Flags().BoolVar(&references, "references", false,
		"also follow the tool commands and schemas that skills deliver")
	a.addCollection(command)
	return a.scoped(command, func(ctx context.Context, a *app, c *client.Client, _ []string) error {
		return follow(ctx, a, c, references, func(change client.ListChange) error {
			return a.print(change, func() {
				a.printf("version %s%s%s%s", change.Version, named("added", change.Added),
					named("changed", change.Changed), named("removed", change.Removed))
			})
		})
	})
}

func follow(
	ctx context.Context, a *app, c *client.Client, references bool, onChange func(client.ListChange) error,
) error {
	return untilInterrupted(ctx,
		c.Watch(ctx, client.Watcher{IncludeReferences: references, OnChange: onChange, OnLost: a.noteLost}))
}

func (s *streams) noteLost(err error) { s.notef("skillgraph: %s. Trying again until it answers.", err) }

// untilInterrupted drops the error of a watch that the user ended, which is how one is meant to end.
func untilInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // interrupted
	}
	return err
}

func named(label string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; " + label + ": " + skill.ListNames(names, len(names))
}
