package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAProjectIsNamedOnlyToThoseWhoSeeAllThatItUses(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		ann, eve := s.User("ann", skill.Editor), s.User("eve", skill.Reader)
		ann.Must(
			`mutation { a: createCollection(name: "sec", input: {visibility: MEMBERS}) { name } b: createCollection(name: "web") { name } }`,
			nil,
		)
		kiln := ann.Create("kiln", "d", "")
		ann.Create("merger", "d", "", "collection", "sec")
		author := installLogin(t, ann)
		for folder, uses := range map[string]string{"takeover": "sec", "layoffs": "sec:merger", "shop": "web"} {
			dir := filepath.Join(t.TempDir(), folder)
			author.check(os.Mkdir(dir, 0o700))
			author.in(dir).must("use", uses)
			author.in(dir).must("pin", "kiln")
			author.in(dir).must("get", "kiln")
		}
		author.in(author.home).must("use", "web")
		author.in(author.home).must("get", "kiln")
		recordFetch(ann, "kiln", "scope-unknown")
		ann.SetBody(kiln, "Newer.")

		const report = `{ usage(skill: "kiln") { projects { key fetched } stalePins { project } } }`
		assertContains(t, ann.Must(report, nil).Body, "takeover", "layoffs", "shop", "scope-unknown")
		expect(t, eve.Must(report, nil),
			"data.usage.projects", `[{"fetched":3,"key":"(other)"},{"fetched":1,"key":""},{"fetched":1,"key":"shop"}]`,
			"data.usage.stalePins", `[{"project":"(other)"},{"project":"(other)"},{"project":"shop"}]`)
		out := eve.Get("/usage?skill=" + kiln).Body
		assertContains(t, out, "shop")
		assertLacks(t, out, "takeover", "layoffs")

		ann.Must(`mutation { updateCollection(name: "web", input: {visibility: MEMBERS}) { name } }`, nil)
		assertLacks(t, eve.Must(report, nil).Body, "shop")
	})
}
