package tests

import (
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestACutOffReplicaServesOnlyWhatIsForEveryoneUntilItsDatabaseIsBack(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	s := rig.Start(t, server.Config{DB: cluster.URL, NoSeeds: true, MaxStale: time.Second})
	bob, root := s.User("bob", skill.Editor), s.User("root", skill.Admin)
	bob.Must(
		`mutation { a: createCollection(name: "sec", input: {visibility: MEMBERS}) { name } b: createCollection(name: "web") { name } }`,
		nil,
	)
	merger := bob.Create("merger", "Quokka merger.", "Quokka.", "collection", "sec", "userFacing", true)
	diary := bob.Create("diary", "Quokka diary.", "Quokka.", "layer", "PRIVATE", "userFacing", true)
	bob.Create("deploy", "d", "", "collection", "web")
	bob.Create("kiln", "d", "")
	const fetch = `query($ref: String!) { findSkill(ref: $ref) { body } }`
	list := `{ skills(scope: {collections: ["sec", "web"], skills: ["sec:merger"], pins: [{skill: "` + merger +
		`", revision: 1}]}) { nodes { name } } }`
	all := bob.Must(list, nil).At("data.skills.nodes")
	assertContains(t, all, "merger", "diary")
	bob.Must(fetch, rig.Vars{"ref": merger}) // so that the cache of answers has it
	socket := bob.Subscribe(rig.Modern, rig.Changes)
	socket.Next()

	cluster.Stop("immediate")
	expect(t, socket.Next(), "payload.data.skillsChanged.removed", `["diary"]`)
	for _, c := range []rig.Caller{bob, root} {
		for _, ref := range []string{merger, "sec:merger", diary, "diary"} {
			expectCode(t, c.Ask(fetch, rig.Vars{"ref": ref}), "UNAVAILABLE")
		}
		rest := c.Must(list, nil)
		expect(t, rest, "data.skills.nodes", `[{"name":"deploy"},{"name":"kiln"}]`)
		assertContains(t, rest.At("extensions.scopeWarnings"), "lost its database")
		for _, path := range []string{
			"/?q=quokka", "/skills/" + merger, "/skills/" + diary, "/api/chat/commands?collections=sec",
		} {
			assertLacks(t, c.Get(path).Body, "Quokka")
		}
	}

	cluster.Start()
	expect(t, socket.Next(), "payload.data.skillsChanged.added", `["diary"]`)
	expect(t, bob.Must(list, nil), "data.skills.nodes", all)
}
