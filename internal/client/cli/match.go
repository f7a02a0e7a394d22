package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type matchOptions struct {
	limit          int
	floor          func() *float64
	explain, brief bool
	audience       audienceFlag
}

func (opts *matchOptions) addFlags(command *cobra.Command) {
	command.Flags().IntVarP(&opts.limit, "limit", "n", 3, "show at most this many, up to 50")
	command.Flags().BoolVar(&opts.brief, "brief", false, "show names and descriptions, without instructions")
	command.Flags().BoolVar(&opts.explain, "explain", false,
		"show which words and fields earned each score, without instructions")
	opts.floor = addFloor(command)
	addAudience(command, &opts.audience)
}

// addFloor adds --min-confidence. Its value is nil unless given, which leaves the floor to the server.
func addFloor(command *cobra.Command) func() *float64 {
	floor := command.Flags().Float64("min-confidence", 0,
		"leave out matches with a lower confidence, from 0 to 1 (default: the project's setting, or else the server's)")
	return ifGiven(command, "min-confidence", floor)
}

func newMatchCommand(a *app) *cobra.Command {
	opts := &matchOptions{}
	command := &cobra.Command{
		Use: "match TASK", Short: "Print the skills that fit a task, best first", Args: cobra.MinimumNArgs(1),
		Long: "Print the skills that fit a task, best first, or nothing if none does. A TASK of - is read from standard input.",
	}
	opts.addFlags(command)
	a.addEverywhere(command)
	return a.scoped(command, opts.run)
}

type guidanceOptions struct {
	matchOptions
	flags *pflag.FlagSet
}

func newGuidanceCommand(a *app) *cobra.Command {
	opts := &guidanceOptions{}
	command := &cobra.Command{Use: "guidance [TASK]", Short: "Do what match does if there is a task, and otherwise what list does"}
	opts.addFlags(command)
	opts.flags = command.Flags()
	a.addEverywhere(command)
	return a.scoped(command, opts.run)
}

func (opts *guidanceOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if strings.TrimSpace(strings.Join(args, "")) != "" {
		return opts.matchOptions.run(ctx, a, c, args)
	}
	if !opts.flags.Changed("limit") {
		opts.limit = 0
	}
	return runList(ctx, a, c, listOptions{limit: opts.limit})
}

func (opts *matchOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	task, err := a.message(args)
	if err != nil {
		return err
	}
	matches, err := opts.matchEach(ctx, a, c, task)
	if client.IsOutage(err) && !a.json && !opts.explain {
		return opts.matchCached(ctx, a, c, task, err)
	} else if err != nil {
		return err
	}
	if c.MatchedBy() == "words" {
		a.notef(
			"skillgraph: matched by words alone, because the embedding model could not be used; `skillgraph doctor` says why.",
		)
	}
	switch {
	case a.json:
		return a.writeJSON(matches)
	case len(matches) == 0:
		a.notef("%s --min-confidence 0 shows the nearest.", delivery.NoMatch)
		pointElsewhere(ctx, a, c)
	case opts.explain:
		for i, m := range matches {
			a.printf("%d. %s (confidence %.2f)\n%s", i+1, skill.OneLine(m.Skill.QualifiedName), m.Confidence,
				explanation(m.Explanation))
		}
	case opts.brief:
		for _, m := range matches {
			a.printf("%s", briefMatch(m.Confidence, m.Skill.QualifiedName, m.Skill.Description))
		}
	default:
		text, err := a.cache(c, skill.Audience(opts.audience)).Shortlist(ctx, matches)
		if err != nil {
			return err
		}
		a.printf("%s", text)
	}
	return nil
}

func briefMatch(confidence float64, name, description string) string {
	return fmt.Sprintf("%.2f  %s: %s", confidence, skill.OneLine(name), skill.Brief(description, 160))
}

// matchCached answers in an outage. If no cached skill fits it fails, since another may.
func (opts *matchOptions) matchCached(ctx context.Context, a *app, c *client.Client, task string, outage error) error {
	copies := a.cache(c, skill.Audience(opts.audience))
	floor := cmp.Or(opts.floor(), c.Project().Floor)
	matches := copies.Stock(ctx, copies.LastList()).Match(ctx, task, opts.limit, floor, outage)
	if len(matches) == 0 {
		return outage
	}
	a.notef("skillgraph: only the cached skills were matched: %s", outage)
	if !opts.brief {
		a.printf("%s", delivery.Shortlist(matches))
		return nil
	}
	for _, m := range matches {
		a.printf("%s", briefMatch(m.Confidence, m.QualifiedName(), m.Description))
	}
	return nil
}

// matchEach returns the best matches of the scopes to ask. A confidence means about the same in each.
func (opts *matchOptions) matchEach(
	ctx context.Context, a *app, c *client.Client, task string,
) ([]client.Match, error) {
	scopes, err := a.eachScope(ctx, c)
	if err != nil {
		return nil, err
	}
	matches := []client.Match{}
	for _, c := range scopes {
		var use *skill.Use
		if !opts.brief && !opts.explain && len(scopes) == 1 {
			use = a.cache(c, skill.CLI).Use()
		}
		response, err := client.MatchSkills(ctx, c, c.Scope(), task, opts.limit,
			cmp.Or(opts.floor(), c.Project().Floor), string(opts.audience), opts.explain, use)
		if err != nil {
			return nil, err
		}
		matches = append(matches, response.SkillMatch...)
	}
	slices.SortStableFunc(matches, func(a, b client.Match) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return matches[:min(len(matches), opts.limit)], nil
}

func explanation(e *client.Explanation) string {
	const shown = 12
	var text strings.Builder
	line := func(score float64, what, detail string) {
		fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("   %7.2f  %-24s %s", score, what, detail), " "))
	}
	rest := 0.0
	for i, term := range e.Terms {
		if i >= shown {
			rest += term.Score
			continue
		}
		var fields []string
		for _, field := range term.Fields {
			fields = append(fields, fmt.Sprintf("%s %.2f", field.Field, field.Score))
		}
		line(term.Score, term.Term, strings.Join(fields, ", "))
	}
	if len(e.Terms) > shown {
		line(rest, "("+count(len(e.Terms)-shown, "more term")+")", "")
	}
	if e.Example != nil {
		line(e.Example.Score, "(example)", skill.Quote(e.Example.Task))
	}
	if e.Meaning != nil {
		line(e.Meaning.Score, "(meaning)", fmt.Sprintf("similarity %.2f", e.Meaning.Similarity))
	}
	detail := ""
	if e.NotForFactor < 1 {
		detail = fmt.Sprintf("the sum times %.2f, because the task is near the skill's not_for or forbids it", e.NotForFactor)
	}
	line(e.Score, "(score)", detail)
	return text.String()
}
