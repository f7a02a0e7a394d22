package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type listOptions struct {
	limit         int
	archived, all bool
	filter        skill.Filter
	// These are nil unless their flags are given.
	private, builtIn, slash, userOnly, withFiles func() *bool
}

func newListCommand(a *app) *cobra.Command {
	opts := &listOptions{}
	command := &cobra.Command{
		Use: "list [NAME]", Short: "List the skills",
		Long: "List the skills, and print the list's version. With NAME, list only those whose name has it, even if it is mistyped.\nTo turn a filter round, add =false to it.",
	}
	command.Flags().IntVar(&opts.limit, "limit", 0, "show at most this many (default: all)")
	command.Flags().BoolVar(&opts.archived, "archived", false, "list archived and recalled skills instead")
	command.Flags().BoolVar(&opts.all, "all", false, "include deprecated skills, and those that only people can invoke")
	a.addEverywhere(command)
	command.Flags().StringVar(&opts.filter.Author, "author", "", "only those that this user saved last")
	only := func(name, which string) func() *bool {
		return ifGiven(command, name, command.Flags().Bool(name, false, "only "+which))
	}
	opts.private = only("private", "your own")
	opts.builtIn = only("built-in", "those that came with Skillgraph")
	opts.slash = only("slash", "slash commands")
	opts.userOnly = only("user-only", "those that only people can invoke")
	opts.withFiles = only("with-files", "those that bundle files")
	return a.scoped(command, opts.run)
}

func (opts *listOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	opts.filter.Name = strings.Join(args, " ")
	opts.filter.Private = opts.private()
	opts.filter.BuiltIn = opts.builtIn()
	opts.filter.UserFacing = opts.slash()
	opts.filter.UserOnly = opts.userOnly()
	opts.filter.HasFiles = opts.withFiles()
	return runList(ctx, a, c, *opts)
}

func runList(ctx context.Context, a *app, c *client.Client, o listOptions) error {
	if o.limit < 0 {
		return usagef("--limit cannot be negative")
	}
	list, err := listEach(ctx, a, c, o)
	if err != nil {
		return err
	}
	return a.print(list, func() {
		const descriptionLength, nameWidth = 160, 48
		width := 0
		for _, s := range list.Nodes {
			width = max(width, min(len([]rune(s.QualifiedName)), nameWidth))
		}
		for _, s := range list.Nodes {
			a.printf("%-*s  %s%s", width, skill.OneLine(s.QualifiedName), marks(c, &s),
				skill.Shorten(skill.OneLine(s.Description), descriptionLength))
		}
		total := count(list.TotalCount, "skill")
		if list.PageInfo.HasNextPage {
			total = fmt.Sprintf("%d of %s", len(list.Nodes), total)
		}
		a.printf("%s, version %s", total, list.Version)
		if c.Scope() == nil || list.TotalCount == 0 { // a project has chosen, and needs no reminder of the rest
			pointElsewhere(ctx, a, c)
		}
	})
}

// listEach joins the lists of the scopes to ask.
func listEach(ctx context.Context, a *app, c *client.Client, o listOptions) (joined *client.List, _ error) {
	scopes, err := a.eachScope(ctx, c)
	if err != nil {
		return nil, err
	}
	var filter *skill.Filter
	if o.filter != (skill.Filter{}) {
		filter = &o.filter
	}
	if skill.ParseRef(o.filter.Name).Qualified {
		scopes = scopes[:1]
	}
	for _, c := range scopes {
		list, err := c.ListFiltered(ctx, o.limit, o.archived, o.all || o.archived || o.filter.Name != "" ||
			o.filter.UserFacing != nil, filter)
		if err != nil {
			return nil, err
		} else if joined == nil {
			joined = list
			continue
		}
		joined.Version = skill.HashOf(joined.Version, list.Version).String()[:len(list.Version)]
		joined.ContentDigest = skill.HashOf(joined.ContentDigest, list.ContentDigest).String()[:len(list.Version)]
		joined.Nodes = append(joined.Nodes, list.Nodes...)
		joined.TotalCount += list.TotalCount
		if o.limit > 0 {
			joined.Nodes = joined.Nodes[:min(o.limit, len(joined.Nodes))]
		}
		joined.PageInfo = client.PageInfo{HasNextPage: len(joined.Nodes) < joined.TotalCount}
	}
	return joined, nil
}

func marks(c *client.Client, s *client.Summary) (text string) {
	if s.Provenance.Layer == string(skill.Private) {
		text += "[private] "
	}
	if c.PinOf(s.Id) != nil {
		text += "[pinned] "
	}
	if s.Required {
		text += "[required] "
	}
	if s.State != skill.StandingLive && (s.State != skill.StandingArchived || !s.Archived) {
		text += "[" + inWords(string(s.State)) + "] "
	}
	if s.UserOnly {
		text += "[user only] "
	}
	return text
}
