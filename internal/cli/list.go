package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type listOptions struct {
	limit         int
	archived, all bool
}

func (a *app) list() *cobra.Command {
	var o listOptions
	command := &cobra.Command{Use: "list", Short: "List the skills, with the list's version", Args: cobra.NoArgs}
	command.Flags().IntVar(&o.limit, "limit", 0, "show at most this many (default: all)")
	command.Flags().BoolVar(&o.archived, "archived", false, "list archived skills instead")
	command.Flags().BoolVar(&o.all, "all", false, "include the skills that only people can invoke")
	return a.remote(command, func(ctx context.Context, c *client.Client, _ []string) error { return a.runList(ctx, c, o) })
}

func (a *app) runList(ctx context.Context, c *client.Client, o listOptions) error {
	if o.limit < 0 {
		return usagef("--limit cannot be negative")
	}
	list, err := c.ListAll(ctx, o.limit, o.archived, o.all || o.archived)
	if err != nil {
		return err
	}
	return a.print(list, func() {
		const descriptionLength, nameWidth = 160, 32
		width := 0
		for _, s := range list.Nodes {
			width = max(width, min(len([]rune(s.Name)), nameWidth))
		}
		for _, s := range list.Nodes {
			a.printf("%-*s  %s%s", width, skill.OneLine(s.Name), marks(&s), skill.Shorten(skill.OneLine(s.Description), descriptionLength))
		}
		total := count(list.TotalCount, "skill")
		if list.PageInfo.HasNextPage {
			total = fmt.Sprintf("%d of %s", len(list.Nodes), total)
		}
		a.printf("%s, version %s", total, list.Version)
	})
}

func marks(s *client.Summary) (text string) {
	if s.Provenance.Layer == string(skill.Private) {
		text += "[private] "
	}
	if s.UserOnly {
		text += "[user only] "
	}
	return text
}
