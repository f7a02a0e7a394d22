package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type evalCase struct {
	Query    string   `json:"query"`
	Relevant []string `json:"relevant"`
	// exampleOf is the id of the skill that has the query as an example.
	exampleOf *string
	// wanted has the ids of the relevant skills that exist.
	wanted []string
}

type evalMiss struct {
	evalCase
	// Offered is the first match above the floor, if any; Rank, the place of the first relevant skill without one,
	// or 0.
	Offered string `json:"offered"`
	Rank    int    `json:"rank"`
}

// An evaluation holds sums until finish makes them shares.
type evaluation struct {
	Queries    int        `json:"queries"`
	HitAt1     float64    `json:"hitAt1"`
	MRR        float64    `json:"mrr"`
	RecallAt10 float64    `json:"recallAt10"`
	Triggered  float64    `json:"triggered"`
	Offtopic   int        `json:"offtopic"`
	Silent     float64    `json:"silent"`
	Misses     []evalMiss `json:"misses"`
}

type evalOptions struct {
	floor     func() *float64
	hit       float64
	triggered float64
	silent    float64
	typed     bool
}

func newEvalCommand(a *app) *cobra.Command {
	opts := &evalOptions{}
	command := &cobra.Command{
		Use: "eval [FILE]", Short: "Measure how well skills are matched to labelled tasks", Args: cobra.MaximumNArgs(1),
		Long: "Each line of FILE is {\"query\": TASK, \"relevant\": [NAME, ...]}; an empty list means that no skill should match.\n" +
			"Without FILE the cases are the skills' examples, each scored with itself left out.\n" +
			"Hit@1, MRR and Recall@10 apply no floor. Triggered and Silent are what an agent would get, with the floor.",
	}
	opts.floor = addFloor(command)
	command.Flags().Float64Var(&opts.hit, "min-hit", 0, "fail if Hit@1 is below this")
	command.Flags().Float64Var(&opts.triggered, "min-triggered", 0, "fail if Triggered is below this")
	command.Flags().Float64Var(&opts.silent, "min-silent", 0, "fail if Silent is below this")
	command.Flags().BoolVar(&opts.typed, "typed", false,
		"treat the queries as the hook treats prompts: any of its three suggestions triggers")
	a.addCollection(command)
	return a.scoped(command, opts.run)
}

func (opts *evalOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if len(args) == 0 && opts.typed {
		return usagef("--typed needs a FILE")
	} else if len(args) == 0 {
		c = c.Unpinned() // an earlier revision cannot be matched without one example
	}
	cases, err := evalCases(ctx, a, c, args)
	if err != nil {
		return err
	}
	e := evaluation{Misses: []evalMiss{}}
	for _, ec := range cases {
		response, err := client.RankSkills(ctx, c, c.Scope(), ec.Query, cmp.Or(opts.floor(), c.Project().Floor),
			ec.exampleOf, opts.typed)
		if err != nil {
			return err
		}
		e.add(ec, response)
	}
	e.finish()
	if err := a.print(e, func() { printEvaluation(a, &e) }); err != nil {
		return err
	}
	if passed := []bool{
		atLeast(a, "Hit@1", e.HitAt1, opts.hit), atLeast(a, "Triggered", e.Triggered, opts.triggered),
		atLeast(a, "Silent", e.Silent, opts.silent),
	}; slices.Contains(passed, false) {
		return errReported
	}
	return nil
}

func atLeast(a *app, figure string, value, threshold float64) bool {
	if value < threshold {
		a.notef("skillgraph: %s is %.3f, below the threshold of %v", figure, value, threshold)
	}
	return value >= threshold
}

func evalCases(ctx context.Context, a *app, c *client.Client, args []string) (cases []evalCase, _ error) {
	if len(args) > 0 {
		cases, err := readCases(a, args[0])
		if err != nil {
			return nil, err
		}
		return cases, findWanted(ctx, a, c, cases)
	}
	for s, err := range c.Examples(ctx) {
		if err != nil {
			return nil, err
		}
		for _, task := range s.Examples {
			cases = append(cases, evalCase{
				Query: task, Relevant: []string{s.Name}, exampleOf: &s.Id, wanted: []string{s.Id},
			})
		}
	}
	if len(cases) == 0 {
		return nil, skill.Errorf(skill.NotFound,
			"no skill here has examples; give a FILE of cases, or add some with `skillgraph teach`")
	}
	return cases, nil
}

// findWanted looks up each name of the cases once, and warns of one that means no skill.
func findWanted(ctx context.Context, a *app, c *client.Client, cases []evalCase) error {
	ids := map[string]string{}
	for i, ec := range cases {
		for _, name := range ec.Relevant {
			if _, asked := ids[name]; !asked {
				response, err := client.FindSkill(ctx, c, c.Scope(), name, false)
				if refusal, ok := errors.AsType[*client.Error](err); ok && !refusal.InScope &&
					client.HasCode(err, skill.NotFound) {
					a.notef("warning: %s", err)
				} else if err != nil {
					return err
				}
				ids[name] = cmp.Or(response.FindSkill, &client.Summary{}).Id
			}
			cases[i].wanted = append(cases[i].wanted, ids[name])
		}
	}
	return nil
}

func readCases(a *app, path string) (cases []evalCase, err error) {
	text, err := a.readText(path)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var fields struct {
			Query    string
			Relevant any
		}
		err := json.Unmarshal([]byte(line), &fields)
		names, isList := fields.Relevant.([]any)
		if !isList && fields.Relevant != nil {
			names = []any{fields.Relevant}
		}
		if err != nil || fields.Query == "" {
			return nil, skill.Errorf(skill.Invalid,
				`%s:%d: expected one object on the line, as in {"query": "a task", "relevant": ["a-skill"]}`, path, i+1)
		}
		ec := evalCase{Query: fields.Query, Relevant: []string{}}
		for _, name := range names {
			ec.Relevant = append(ec.Relevant, fmt.Sprint(name))
		}
		cases = append(cases, ec)
	}
	if len(cases) == 0 {
		return nil, skill.Errorf(skill.Invalid, "%s has no queries", path)
	}
	return cases, nil
}

func (e *evaluation) add(ec evalCase, response *client.RankSkillsResponse) {
	miss := evalMiss{evalCase: ec}
	found := 0
	triggered := false
	for _, m := range slices.Concat(response.Offered, response.Suggestions) {
		miss.Offered = cmp.Or(miss.Offered, m.Skill.Name)
		triggered = triggered || slices.Contains(ec.wanted, m.Skill.Id)
	}
	for i, m := range slices.Backward(response.Ranked) {
		if slices.Contains(ec.wanted, m.Skill.Id) {
			miss.Rank = i + 1
			found++
		}
	}
	if len(ec.Relevant) == 0 {
		e.Offtopic++
	} else {
		e.Queries++
		e.RecallAt10 += float64(found) / float64(len(ec.Relevant))
	}
	if miss.Rank > 0 {
		e.MRR += 1 / float64(miss.Rank)
	}
	if miss.Rank == 1 {
		e.HitAt1++
	}
	switch {
	case len(ec.Relevant) == 0 && miss.Offered == "":
		e.Silent++
	case triggered:
		e.Triggered++
	default:
		e.Misses = append(e.Misses, miss)
	}
}

func (e *evaluation) finish() {
	for _, sum := range []*float64{&e.HitAt1, &e.MRR, &e.RecallAt10, &e.Triggered} {
		*sum /= float64(max(1, e.Queries))
	}
	e.Silent /= float64(max(1, e.Offtopic))
}

func printEvaluation(a *app, e *evaluation) {
	for _, m := range e.Misses {
		wanted, got := "nothing", "nothing"
		if len(m.Relevant) > 0 {
			wanted = strings.Join(m.Relevant, " or ") + " (not in the first 10)"
		}
		if m.Rank > 0 {
			wanted = fmt.Sprintf("%s (ranked %d)", strings.Join(m.Relevant, " or "), m.Rank)
		}
		if m.Offered != "" {
			got = m.Offered
		} else if m.Rank > 0 {
			got = "nothing, because the confidence is too low"
		}
		a.printf("miss: %q: wanted %s, got %s", skill.Shorten(skill.OneLine(m.Query), 80), wanted, got)
	}
	if e.Queries > 0 {
		a.printf("Hit@1 %.3f  MRR %.3f  Recall@10 %.3f  Triggered %.3f  (%d with a relevant skill)", e.HitAt1, e.MRR,
			e.RecallAt10, e.Triggered, e.Queries)
	}
	if e.Offtopic > 0 {
		a.printf("Silent %.3f  (%d with none)", e.Silent, e.Offtopic)
	}
}
