// Package generate has a person's own coding agent write example tasks for skills, and saves them in the registry.
//
// A skill's text is untrusted. The agent runs without tools, hooks or MCP servers, in an empty folder,
// and only short lines are taken from its answer.
package generate

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// maxFruitlessCalls ends a run whose agent keeps answering with something else, since each call has a cost.
const maxFruitlessCalls = 3

// Result is what became of one skill.
type Result struct {
	Skill    string   `json:"skill"`
	Examples []string `json:"examples,omitempty"`
	// Proposal and Batch are set if the examples wait for review.
	Proposal string `json:"proposal,omitempty"`
	Batch    string `json:"batch,omitempty"`
	// Problem says why the skill got none.
	Problem string `json:"problem,omitempty"`
}

// Run makes the plan's calls in turn, and tells done of the results of each, which are saved by then.
func (p *Plan) Run(ctx context.Context, agent *Agent, done func([]Result)) error {
	arguments, err := agent.arguments(ctx, agent)
	if err != nil {
		return err
	}
	r := run{Plan: p, agent: agent, arguments: arguments, key: rand.Text()}
	for _, batch := range p.Batches() {
		results, err := r.teach(ctx, batch)
		if len(results) > 0 {
			done(results)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A run is a plan in progress.
type run struct {
	*Plan
	agent     *Agent
	arguments []string
	// key puts the run's proposals in one batch.
	key string
	// fruitless counts the calls in a row that gave no examples.
	fruitless int
}

// A pupil is a skill as the model reads it.
type pupil struct {
	id, name string
	revision int
}

func (r *run) teach(ctx context.Context, batch []client.Learner) (results []Result, _ error) {
	var pupils []pupil
	var subjects []Subject
	for _, s := range batch {
		response, err := client.GetSubject(ctx, r.client, r.client.Scope(), s.Id)
		if isOfOneSkill(err) {
			results = append(results, Result{Skill: s.QualifiedName, Problem: err.Error()})
			continue
		} else if err != nil {
			return nil, err
		}
		read := response.FindSkill
		subject := Subject{Name: s.QualifiedName, Description: read.Description, Body: read.Body}
		if read.NotFor != nil {
			subject.NotFor = *read.NotFor
		}
		subjects = append(subjects, subject)
		pupils = append(pupils, pupil{s.Id, s.QualifiedName, read.Provenance.Revision})
	}
	if len(subjects) == 0 {
		return results, nil
	}
	answer, err := r.agent.run(ctx, Request(subjects), r.arguments)
	if err != nil {
		return nil, err
	}
	examples := readAnswer(answer)
	r.fruitless++
	for _, s := range pupils {
		result, err := r.save(ctx, s, examples[s.name])
		if err != nil {
			return results, err
		}
		if result.Problem == "" {
			r.fruitless = 0
		}
		results = append(results, result)
	}
	if r.fruitless == maxFruitlessCalls {
		return results, fmt.Errorf("%d calls in a row gave no examples; the last answer began %q", r.fruitless,
			skill.Brief(answer, 200))
	}
	return results, nil
}

func (r *run) save(ctx context.Context, s pupil, examples []string) (Result, error) {
	result := Result{Skill: s.name}
	if examples == nil {
		result.Problem = "the answer had no list of short lines for it"
		return result, nil
	}
	response, err := client.PutGeneratedExamples(ctx, r.client, s.id, examples, s.revision, r.When, r.Note, r.key)
	if isOfOneSkill(err) {
		result.Problem = err.Error()
		return result, nil
	} else if err != nil {
		return result, err
	}
	saved := response.PutGeneratedExamples
	result.Examples = saved.Skill.GeneratedExamples
	if saved.Proposal != nil {
		result.Examples, result.Proposal, result.Batch = examples, saved.Proposal.Id, *saved.Proposal.Batch
	}
	return result, nil
}

// isOfOneSkill reports whether an error leaves the other skills worth trying, as when one is deleted during a run.
func isOfOneSkill(err error) bool {
	return client.HasCode(err, skill.NotFound) || client.HasCode(err, skill.Recalled) ||
		client.HasCode(err, skill.Forbidden)
}
