package tests

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestRecoveringKeepsEachStricterSettingAndListsIt(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		config := server.Config{DB: db, NoSeeds: true}
		s := rig.Start(t, config)
		root, bob, cy := s.User("root", skill.Admin), s.User("bob", skill.Editor), s.User("cy", skill.Editor)
		admin := installLogin(t, root)
		run := func(lines ...string) {
			for _, line := range lines {
				admin.must(strings.Fields(line)...)
			}
		}
		run("collection create sec --members-only", "collection add sec bob", "collection add sec cy --maintainer",
			"collection create pay", "collection create opened --members-only",
			"user set bob --link old-subject --issuer https://id.example.com", "webhook add http://127.0.0.1:1/hook")
		root.Create("merger", "d", "", "collection", "sec")
		root.Create("bands", "d", "", "collection", "pay")
		root.Create("slip", "d", "")
		hook := root.Must(`{ webhooks { id } }`, nil).At("data.webhooks.0.id")
		run("backup friday.db --db " + db)

		run("collection remove sec bob", "collection add sec cy", "move slip sec", "user set cy --role reader",
			"collection set pay --members-only --review", "collection set opened --members-only=false",
			"collection set commons --review", "user set bob --link=", "webhook remove "+hook)
		s.Stop()
		out := admin.must("recover", "friday.db", "--db", db)
		assertContains(t, out, "bob is no member of the collection sec", "cy is no maintainer of the collection sec",
			"the collection pay is members-only, and has review on", "the commons has review on", "has the reader role",
			"bob does not sign in as old-subject", hook+" to http://127.0.0.1:1 is removed",
			`"slip" had been moved to the members-only collection sec`)
		assertLacks(t, out, "opened")

		url := rig.Start(t, config).URL
		root.URL, bob.URL, cy.URL = url, url, url
		for _, ref := range []string{"sec:merger", "pay:bands"} {
			expectCode(t, bob.Ask(`query($ref: String!) { findSkill(ref: $ref) { id } }`, rig.Vars{"ref": ref}),
				"NOT_FOUND")
		}
		expect(t, cy.Must(`{ viewer { role } collection(name: "sec") { members { user maintainer } } }`, nil),
			"data.viewer.role", "READER", "data.collection.members.0", `{"maintainer":false,"user":"cy"}`)
		expect(t, root.Must(`{ collections { name visibility review } webhooks { id } users { identity { subject } } }`,
			nil),
			"data.collections.0.review", "true", "data.collections.1.visibility", "MEMBERS",
			"data.collections.2.review", "true",
			"data.webhooks", "[]", "data.users.0.identity", "")
	})
}
