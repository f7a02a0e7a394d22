package tests

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// A teamLedger is what one writer got through of making a skill, proposing a change, approving that,
// and using the pinned first revision.
type teamLedger struct {
	rounds []teamRound
	// usesSent includes those whose answer was lost.
	usesSent int
}

type teamRound struct {
	skill, proposal string
	approved        bool
}

func (l *teamLedger) write(ctx context.Context, t *testing.T, f *fleet) {
	servers := f.callers
	step := 0
	ask := func(query string, variables rig.Vars) rig.Reply {
		step++
		reply := servers[step%len(servers)].Ask(query, variables)
		// Another replica may not have the skill yet.
		if !slices.Contains([]string{"", "UNAVAILABLE", "NOT_FOUND"}, reply.Code()) {
			t.Errorf("%s got %s", query, reply.Body)
		}
		return reply
	}
	for goesOn(ctx, f.pace) {
		var r teamRound
		r.skill = ask(`mutation($name: String!) { createSkill(input: {name: $name, description: "d", body: "First."}) { skill { id } } }`,
			rig.Vars{"name": fmt.Sprint("team-", step)}).At("data.createSkill.skill.id")
		if r.skill == "" {
			continue
		}
		proposed := ask(`mutation($id: ID!) { p: proposeEdit(id: $id, markdown: "Second.") { id digest } }`,
			rig.Vars{"id": r.skill})
		if r.proposal = proposed.At("data.p.id"); r.proposal != "" {
			r.approved = ask(`mutation { approveProposals(approvals: [`+approvalOf(proposed)+`]) { id } }`,
				nil).At("data.approveProposals.0.id") != ""
		}
		l.rounds, l.usesSent = append(l.rounds, r), l.usesSent+1
		ask(`mutation($id: ID!, $ref: String!) { recordUse(use: {agent: "pi", project: "shop"}, notePins: true,
			events: [{kind: FETCHED, skill: $ref}], scope: {pins: [{skill: $id, revision: 1}]}) }`,
			rig.Vars{"id": r.skill, "ref": r.skill})
	}
}

// check wants each approval whole or absent, each pin to hold, and no use counted twice. It returns a summary.
func (l *teamLedger) check(t *testing.T, servers []rig.Caller) string {
	approvals := 0
	for i, r := range l.rounds {
		c, state := servers[i%len(servers)], ""
		if r.proposal != "" {
			state = c.Must(`query($id: ID!) { proposal(id: $id) { state } }`,
				rig.Vars{"id": r.proposal}).At("data.proposal.state")
		}
		if r.approved {
			approvals++
			installSame(t, state, "APPROVED")
		}
		reply := c.Must(
			`query($id: ID!) { now: skill(id: $id) { body } pinned: skill(id: $id, scope: {pins: [{skill: $id, revision: 1}]}) { body } }`,
			rig.Vars{"id": r.skill},
		)
		newest := "First."
		if state == "APPROVED" {
			newest = "Second.\n"
		}
		expect(t, reply, "data.pinned.body", "First.", "data.now.body", newest)
	}
	counted, _ := strconv.Atoi(servers[0].Must(`{ usage { total { fetched } } }`, nil).At("data.usage.total.fetched"))
	if counted > l.usesSent {
		t.Errorf("%d uses were sent, and %d counted", l.usesSent, counted)
	}
	return fmt.Sprintf("%d approvals and %d pins held; %d of %d uses were counted", approvals, len(l.rounds), counted,
		l.usesSent)
}
