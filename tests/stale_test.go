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
	s := rig.Start(t, server.Config{DB: cluster.URL, NoSeeds: true})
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
	whole := bob.Version()
	s.Stop()

	// On a slow machine this replica may withhold skills for a moment before the outage too.
	s = rig.Start(t, server.Config{DB: cluster.URL, NoSeeds: true, MaxStale: time.Second})
	bob.URL, root.URL = s.URL, s.URL
	rig.Eventually(t, "the cache of answers to have the skill", func() bool {
		return bob.Ask(fetch, rig.Vars{"ref": merger}).Code() == ""
	})
	socket := bob.Subscribe(rig.Modern, rig.Changes)
	for reply := socket.Next(); reply.At(event+".version") != whole; reply = socket.Next() {
		if reply.Status != 0 {
			t.Fatalf("the socket closed: %+v", reply)
		}
	}

	cluster.Stop("immediate")
	expect(t, socket.Next(), event+".removed", `["diary"]`)
	rig.Eventually(t, "the replica to withhold skills", func() bool { return bob.Version() != whole })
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
	rig.Eventually(t, "the whole list", func() bool { return bob.Must(list, nil).At("data.skills.nodes") == all })
}
