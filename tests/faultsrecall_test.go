package tests

import (
	"context"
	"fmt"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// A recallLedger has the skills whose recall was acknowledged.
type recallLedger struct {
	skills []string
	// refusals counts the answers of replicas that had reached a recall.
	refusals int
}

// Neither the skill, nor its old revision, nor a pin may deliver the text.
const everyWayToASkill = `query($id: ID!) {
	now: skill(id: $id) { body }
	old: skill(id: $id, revision: 1) { body }
	pinned: skill(id: $id, scope: {pins: [{skill: $id, revision: 1}]}) { body }
}`

// write makes skills and recalls them. After each recall it asks every replica for the skill, once that is current.
func (l *recallLedger) write(ctx context.Context, t *testing.T, f *fleet) {
	servers := f.callers
	for i := 0; goesOn(ctx, f.pace); i++ {
		c := servers[i%len(servers)]
		id := c.Ask(`mutation($name: String!, $body: String!) {
			createSkill(input: {name: $name, description: "d", body: $body}) { skill { id } } }`,
			rig.Vars{"name": fmt.Sprint("bad-", i),
				"body": fmt.Sprint("Dangerous ", i)}).At("data.createSkill.skill.id")
		if id == "" {
			continue
		}
		recalled := c.Ask(`mutation($id: ID!) { recallSkill(id: $id, reason: "r") { version } }`, rig.Vars{"id": id})
		if recalled.At("data.recallSkill.version") == "" {
			continue
		}
		l.skills = append(l.skills, id)
		for _, replica := range servers {
			reply := replica.Ask(everyWayToASkill, rig.Vars{"id": id},
				"Skillgraph-Position", recalled.At("extensions.position"))
			assertLacks(t, reply.Body, "Dangerous")
			if reply.Code() == "RECALLED" {
				l.refusals++
			}
		}
	}
}

// check wants every replica to refuse every recalled skill. It returns a summary.
func (l *recallLedger) check(t *testing.T, servers []rig.Caller) string {
	for _, id := range l.skills {
		for _, replica := range servers {
			reply := replica.Ask(everyWayToASkill, rig.Vars{"id": id})
			assertLacks(t, reply.Body, "Dangerous")
			expectCode(t, reply, "RECALLED")
		}
	}
	return fmt.Sprintf("%d recalls held, and current replicas refused %d fetches just after one", len(l.skills), l.refusals)
}
