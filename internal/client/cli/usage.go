package cli

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type usageOptions struct {
	since                        sinceFlag
	collection, dismiss          string
	limit                        int
	unused, misses, who, on, off bool
}

func newUsageCommand(a *app) *cobra.Command {
	opts := &usageOptions{since: sinceFlag{days: 30}}
	command := &cobra.Command{
		SuggestFor: []string{"audit", "stats"},
		Use:        "usage [SKILL]", Short: "Show which skills are used, unused or missing",
		ValidArgsFunction: a.completeSkills,
		Long: "Show how the skills that you see were used, in every project. The counts do not say by whom.\n" +
			"SKILL may be retired. On a server with the audit on, --who tells admins who was delivered it.",
	}
	flags := command.Flags()
	flags.Var(&opts.since, "since", "a number of days, such as 7d, or a date; without it, --who shows all")
	flags.StringVar(&opts.collection, "collection", "", "only the skills of this collection")
	flags.IntVarP(&opts.limit, "limit", "n", 20, "show at most this many used skills, passed-over skills and reports")
	flags.BoolVar(&opts.unused, "unused", false, "list the skills that nobody used, and that no used skill requires")
	flags.BoolVar(&opts.who, "who", false, "list who was delivered which revision of the skill, and when; for admins")
	flags.BoolVar(&opts.misses, "misses", false, "group the kept prompts that found no skill")
	flags.StringVar(&opts.dismiss, "dismiss", "", "erase this `task` from those that --misses shows")
	flags.BoolVar(&opts.off, "off", false, "stop counting what you use on this machine")
	flags.BoolVar(&opts.on, "on", false, "count it again")
	command.MarkFlagsMutuallyExclusive("unused", "misses", "dismiss", "who", "on", "off")
	command.MarkFlagsMutuallyExclusive("who", "limit")
	return a.remote(command, opts.run)
}

func (opts *usageOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	switch ref := strings.Join(args, " "); {
	case ref != "" && (opts.unused || opts.misses || opts.dismiss != "" || opts.on || opts.off):
		return usagef("that flag is for all skills, so give no name with it")
	case ref == "" && opts.who:
		return usagef("--who is for one skill, so give its name")
	case opts.since.days > skill.UsageDays && !opts.who:
		return usagef("--since must be within the last %d days, which is how long counts are kept", skill.UsageDays)
	case opts.on || opts.off:
		return setCounting(a, opts.on)
	case opts.unused:
		return listUnused(ctx, a, c, *opts)
	case opts.dismiss != "":
		return dismissMiss(ctx, a, c, opts.dismiss)
	case opts.misses:
		return listMisses(ctx, a, c, *opts)
	default:
		return showUsage(ctx, a, c, ref, *opts)
	}
}

func showUsage(ctx context.Context, a *app, c *client.Client, ref string, o usageOptions) (err error) {
	a.cache(c, skill.CLI).ReportLeft(ctx)
	if ref != "" && o.collection != "" {
		c = c.In(skill.Alone(o.collection))
	} else if ref != "" {
		if c, err = a.inProject(c, ""); err != nil {
			return err
		}
	}
	if o.who {
		return listReceipts(ctx, a, c, ref, o.since.at)
	}
	response, err := client.GetUsage(ctx, c, c.Scope(), o.since.days, o.collection, ref, o.limit)
	if err != nil {
		return err
	}
	u := &response.Usage
	noteUncounted(a, u.Counting)
	return a.print(u, func() { printUsage(a, u) })
}

func printUsage(a *app, u *client.Usage) {
	if u.Impact != nil && u.Impact.Retired != "" {
		a.printf("%q (%s) is %s.", u.Impact.SkillName, u.Impact.SkillId, u.Impact.Retired)
	}
	a.printf("Since %s: %d suggested, %d fetched, %d invoked.", u.Since, u.Total.Suggested, u.Total.Fetched,
		u.Total.Invoked)
	printSkillUsage(a, "Used:", u.Used)
	printSkillUsage(a, "Suggested, but seldom taken:", u.Ignored)
	if u.Impact != nil {
		printTallies(a, "REVISION", u.Revisions)
		printTallies(a, "PROJECT", u.Projects)
		printTallies(a, "AGENT", u.Agents)
		printTallies(a, "DAY", u.Days)
		if lines := describeReferrers(u.Impact); lines != nil {
			a.printf("\n%s", strings.Join(lines, "\n"))
		}
		if u.Impact.Retired == "" {
			printReliances(a, "Projects that rely on it:", u.Impact.Projects)
		}
	} else if u.Unused.TotalCount > 0 {
		a.printf("\nUnused: %s. `skillgraph usage --unused` lists them.", count(u.Unused.TotalCount, "skill"))
	}
	printReliances(a, "Yet to move:", u.YetToMove)
	printStalePins(a, u.StalePins)
	printReports(a, u.Reports)
	printSuggestedExamples(a, u.SuggestedExamples)
}

func noteUncounted(a *app, counting bool) {
	if !counting {
		a.notef("This server does not count now: it runs with --no-usage.")
	}
}

// printSection is printTable under a title. Without items it prints nothing.
func printSection[T any](a *app, title, header string, items []T, cells func(T) []any) {
	if len(items) > 0 {
		a.printf("\n%s", title)
		printTable(a, header, items, cells)
	}
}

func printSkillUsage(a *app, title string, all []client.SkillUsage) {
	printSection(a, title, "SKILL\tSUGGESTED\tFETCHED\tINVOKED\tPEOPLE", all, func(s client.SkillUsage) []any {
		return []any{s.Skill.QualifiedName, s.Suggested, s.Fetched, s.Invoked, s.People}
	})
}

func printTallies(a *app, title string, all []client.Tally) {
	printSection(a, "", title+"\tSUGGESTED\tFETCHED\tINVOKED", all, func(t client.Tally) []any {
		if t.Key == "" {
			t.Key = "(none)"
		}
		return []any{t.Key, t.Suggested, t.Fetched, t.Invoked}
	})
}

// printStalePins leaves out the pins of archived skills, which have yet to move.
func printStalePins(a *app, all []client.StalePin) {
	all = slices.DeleteFunc(all, func(p client.StalePin) bool { return p.Skill.Archived })
	printSection(a, "Pinned at an old revision:", "PROJECT\tSKILL\tPINNED\tNEWEST\tLAST SEEN", all,
		func(p client.StalePin) []any {
			return []any{p.Project, p.Skill.QualifiedName, p.Revision, p.Skill.Provenance.Revision, p.LastSeen}
		})
}

func printSuggestedExamples(a *app, all []client.SuggestedExample) {
	const title = "Suggested examples; `skillgraph teach SKILL TASK` accepts one, and `unteach` dismisses it:"
	printSection(a, title, "SKILL\tTIMES\tTASK", all, func(e client.SuggestedExample) []any {
		return []any{e.Skill.QualifiedName, e.Count, e.Task}
	})
}

func listUnused(ctx context.Context, a *app, c *client.Client, o usageOptions) error {
	a.cache(c, skill.CLI).ReportLeft(ctx)
	all := client.List{Nodes: []client.Summary{}}
	counting := true
	for more := true; more; more = all.PageInfo.HasNextPage {
		response, err := client.ListUnused(ctx, c, o.since.days, o.collection, client.MaxPage, all.PageInfo.EndCursor)
		if err != nil {
			return err
		}
		page := response.Usage.Unused
		page.Nodes = append(all.Nodes, page.Nodes...)
		all, counting = page, response.Usage.Counting
	}
	noteUncounted(a, counting)
	return a.print(all, func() {
		printTable(a, "SKILL\tLAST CHANGED\tBY", all.Nodes, func(s client.Summary) []any {
			return []any{s.QualifiedName, s.Provenance.UpdatedAt, s.Provenance.Author}
		})
	})
}

func listMisses(ctx context.Context, a *app, c *client.Client, o usageOptions) error {
	response, err := client.ListMisses(ctx, c, o.since.days, o.collection)
	if err != nil {
		return err
	}
	misses := response.Usage.Misses
	if response.Status.PromptHours == 0 {
		a.notef(
			"This server keeps no prompts. That takes `skillgraph serve --keep-prompts 30d`, and `keep_prompts: true` in a project's skillgraph.yaml.",
		)
	} else if len(misses) == 0 {
		a.notef("No kept prompt went unanswered. Prompts are kept only from projects with `keep_prompts: true`.")
	}
	return a.print(misses, func() {
		for _, m := range misses {
			a.printf("%s (%s)\n  %s", strings.Join(m.Words, " "), count(m.Count, "prompt"),
				strings.Join(m.Tasks, "\n  "))
		}
	})
}

func dismissMiss(ctx context.Context, a *app, c *client.Client, task string) error {
	response, err := client.DismissMiss(ctx, c, task)
	if err != nil {
		return err
	}
	return a.print(response, func() { a.printf("Dismissed %q.", task) })
}

// A sinceFlag is the start of a period.
type sinceFlag struct {
	// days includes today.
	days int
	// at is nil unless the flag was given.
	at *time.Time
}

func (f *sinceFlag) String() string { return strconv.Itoa(f.days) + "d" }
func (f *sinceFlag) Type() string   { return "days|date" }

func (f *sinceFlag) Set(text string) error {
	*f = sinceFlag{}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		*f = sinceFlag{int(skill.DayOf(time.Now()) - skill.DayOf(date) + 1), &date}
	} else if span, err := ParseSpan(text); err == nil {
		*f = sinceFlag{int(math.Ceil(span.Hours() / 24)), new(time.Now().Add(-span))}
	}
	if f.days < 1 {
		return usagef("it must be a time such as 30d, or a date such as 2026-01-31 that is not in the future")
	}
	return nil
}
