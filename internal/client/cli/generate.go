package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/generate"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// generation is what `teach --generate --json` prints.
type generation struct {
	Results   []generate.Result `json:"results"`
	Unchanged int               `json:"unchanged"`
	Proposed  int               `json:"alreadyProposed"`
	Forbidden int               `json:"forbidden"`
}

func (opts *teachOptions) runGenerate(ctx context.Context, a *app, c *client.Client, refs []string) error {
	if opts.agent != "" && generate.AgentNamed(opts.agent) == nil {
		return usagef("--agent is %s", strings.Join(generate.AgentNames(), " or "))
	}
	plan, err := generate.NewPlan(ctx, c, generate.Options{
		Refs: refs, Force: opts.force, When: opts.p.when(), Note: opts.p.note,
	})
	if err != nil {
		return err
	}
	noteLeftOut(a, plan)
	done := generation{[]generate.Result{}, plan.Unchanged, plan.Proposed, plan.Forbidden}
	if len(plan.Skills) == 0 && plan.Forbidden > 0 {
		return skill.RemedyLogIn.Errorf(skill.Forbidden,
			"no examples were generated, since your token may not save them")
	} else if len(plan.Skills) == 0 {
		return a.print(done, func() { a.printf("No skill needs examples.") })
	}
	agent, err := chooseAgent(opts.agent)
	if err != nil {
		return err
	}
	describePlan(a, plan, agent)
	if !opts.yes {
		if err := a.confirm("Go on?", "no examples were generated"); err != nil {
			return err
		}
	}
	err = plan.Run(ctx, agent, func(results []generate.Result) {
		done.Results = append(done.Results, results...)
		noteProgress(a, results, len(done.Results), len(plan.Skills))
	})
	return reportGeneration(a, done, err)
}

// chooseAgent prefers the agent that is named, and then the one that runs this program.
func chooseAgent(name string) (*generate.Agent, error) {
	if name != "" {
		return generate.FindAgent(generate.AgentNamed(name))
	}
	if calling := harness.Calling(); calling != nil && generate.AgentNamed(calling.Name) != nil {
		if agent, err := generate.FindAgent(generate.AgentNamed(calling.Name)); err == nil {
			return agent, nil
		}
	}
	return generate.FindAgent()
}

func noteLeftOut(a *app, plan *generate.Plan) {
	if plan.Unchanged > 0 {
		a.notef("Skipping %s with examples that are up to date; --force writes them again.",
			count(plan.Unchanged, "skill"))
	}
	if plan.Proposed > 0 {
		a.notef("Skipping %s with examples that you have proposed already.", count(plan.Proposed, "skill"))
	}
	if plan.Forbidden > 0 {
		a.notef("Skipping %s that you may not teach.", count(plan.Forbidden, "skill"))
	}
}

func describePlan(a *app, plan *generate.Plan, agent *generate.Agent) {
	a.preview("%s will write %d examples each for %s, in %s on your account. "+
		"Its model is sent the start of each skill.",
		agent.Name, generate.PerSkill, count(len(plan.Skills), "skill"), count(len(plan.Batches()), "call"))
	if plan.Reviewed > 0 {
		a.preview("The examples of %s will be proposed for review.", count(plan.Reviewed, "skill"))
	}
}

func noteProgress(a *app, results []generate.Result, done, total int) {
	var taught []string
	for _, r := range results {
		if r.Problem == "" {
			taught = append(taught, r.Skill)
		} else {
			a.notef("%s got no examples: %s.", r.Skill, r.Problem)
		}
	}
	a.notef("[%d/%d] %s", done, total, skill.ListNames(taught, len(taught)))
}

// reportGeneration says what was saved, even by a run that stopped early.
func reportGeneration(a *app, done generation, stopped error) error {
	saved := slices.DeleteFunc(slices.Clone(done.Results), func(r generate.Result) bool { return r.Problem != "" })
	proposed := slices.DeleteFunc(slices.Clone(saved), func(r generate.Result) bool { return r.Proposal == "" })
	if taught := len(saved) - len(proposed); taught > 0 {
		a.preview("Generated examples for %s. `skillgraph teach SKILL` lists them.", count(taught, "skill"))
	}
	if len(proposed) > 0 {
		a.preview("Proposed examples for %s. They count once a reviewer approves: skillgraph proposal approve %s",
			count(len(proposed), "skill"), proposed[0].Batch)
	}
	const resume = "Run the same command again to go on with the rest."
	if stopped != nil && len(saved) > 0 {
		return fmt.Errorf("%w\n%s", stopped, resume)
	} else if stopped != nil {
		return stopped
	}
	if err := a.print(done, func() {}); err != nil || len(saved) == len(done.Results) {
		return err
	}
	a.notef("%s got no examples. %s", count(len(done.Results)-len(saved), "skill"), resume)
	return errReported
}

// checkExamples tells of the scope's skills that would gain from generated examples. That is never a problem.
func checkExamples(ctx context.Context, a *app, c *client.Client) []check {
	c, err := a.inProject(c, "")
	if err != nil {
		return nil // checkScope reports it
	}
	plan, err := generate.NewPlan(ctx, c.Unpinned(), generate.Options{When: "IF_REVIEWED"})
	if err != nil || len(plan.Skills) == 0 {
		return nil
	}
	return []check{{"examples", true, fmt.Sprintf("more prompts would find %s after `skillgraph teach --generate`, "+
		"which has your agent write examples", count(len(plan.Skills), "skill"))}}
}
