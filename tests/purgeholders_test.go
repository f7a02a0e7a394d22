package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// madeUpToken has the form of a GitHub token.
func madeUpToken(number int) string {
	return fmt.Sprintf("ghp_%s%06d", strings.Repeat("Qr7", 10), number)
}

func TestAPurgeNamesEveryHolderOfACredentialThatTheCallerSees(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		root, eve, key := s.User("root", skill.Admin), s.User("eve", skill.Reader), madeUpToken(1)
		id := root.Create("deploy", "Ship.", "One "+key)
		root.SetBody(id, "Two "+key)
		root.SetBody(id, "Three "+key)
		proposal := proposeEdit(eve, id, "Mine "+key).At("data.p.id")
		root.SetBody(id, "Clean, but for another: "+madeUpToken(2)+" "+strings.ToUpper(key))
		root.Create("summary", "Log in with "+key, "")
		importFile(root, "script", "COMMONS", "run.sh", "export KEY="+key)
		importFile(root, "windows", "COMMONS", "run.ps1",
			"\xff\xfe"+strings.Join(strings.Split(key, ""), "\x00")+"\x00")
		root.Must(`mutation($key: String!) { putRule(input: {id: "login", agent: "Ask.", cli: $key}) { id } }`,
			rig.Vars{"key": key})
		root.Create("ruled", "Ruled.", "<!-- rule: login -->\n")
		diary := eve.Create("diary", "Mine.", key, "layer", "PRIVATE")

		page := root.Get("/skills/" + id + "/purge?revision=1").Body
		assertContains(t, page, "a GitHub token", "revision 3 of deploy", `href="/proposals/`+proposal+`"`)
		assertLacks(t, page, key, "diary", "revision 1 of deploy")

		own := installLogin(t, eve).exits(1, "purge", diary)
		assertContains(t, own, `revisions 1, 2, 3 of "deploy"`, proposal)

		out := installLogin(t, root).must("purge", "deploy", "--revision", "1", "--yes")
		assertContains(t, out, `a GitHub token from SKILL.md stays stored, because revisions 2, 3 of "deploy"`, proposal,
			`"summary"`, `"script"`, `"windows"`, `"ruled"`)
		assertLacks(t, out, key, "diary", "may be more")

		bob := s.User("bob", skill.Reader)
		assertLacks(t, installLogin(t, bob).exits(1, "purge", bob.Create("guess", "d", key, "layer", "PRIVATE")),
			proposal, "diary")
	})
}

func TestAPurgeNamesEveryHolderOfAFileAndSaysWhenItsListIsCut(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	var skills []rig.Vars
	for i := range 202 {
		skills = append(skills, rig.Vars{
			"name": fmt.Sprint("s", i), "description": "d", "body": "",
			"files": []rig.Vars{{"path": "a.txt", "data": []byte("Shared.")}},
		})
	}
	d.server.Must(`mutation($s: [ImportSkillInput!]!) { importSkills(skills: $s) { version } }`, rig.Vars{"s": skills})
	for i, cut := range []bool{true, false} {
		out := d.must("purge", fmt.Sprint("s", i), "--yes")
		installSame(t, strings.Count(out, "a.txt stays stored"), 200)
		installSame(t, strings.Contains(out, "may be more"), cut)
	}

	var keys string
	for i := range 11 {
		keys += madeUpToken(i) + "\n"
	}
	assertContains(t, d.server.Get("/skills/"+d.server.Create("keys", "d", keys)+"/purge").Body, "may be more")
}
