//go:build harness

package harness

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestFromAnEmptyHomeThreeCommandsLeadToAnAgentRunningACollectionsScript(t *testing.T) {
	db := storetest.SQLite(t)
	setUp := rig.Start(t, server.Config{DB: db})
	owner, newcomer := setUp.User("owner", skill.Editor), setUp.User("newcomer", skill.Reader)
	owner.Must(`mutation { createCollection(name: "studio") { name } }`, nil)
	owner.Must(`mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill], collection: "studio") { version } }`,
		rig.Vars{"skill": object{
			"name": "kiln-firing", "description": kilnDescription, "body": "Run scripts/fire.sh.",
			"files": []any{
				object{
					"path": "scripts/fire.sh", "data": []byte("#!/bin/sh\necho the kiln is at cone $((3+3))\n"),
					"executable": true,
				},
			},
		}})
	setUp.Stop()
	url := rig.Spawn(t, db).URL
	folder := regexp.MustCompile(`its folder: (.*)`)

	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			d := emptyDesk(t)
			a.configure(d)
			d.write(filepath.Join(d.project, "skillgraph.yaml"), "collections: [studio]\n")
			d.run("", "sh", "-c", "curl -fsSL "+url+"/install.sh | sh")
			d.run(newcomer.Token, "skillgraph", "login", url)
			d.wantIn(d.run("", "skillgraph", "install"), a.name)

			d.model.follow(func(r request) move {
				if len(r.results) == 0 {
					return a.shell("skillgraph get kiln-firing")
				} else if found := folder.FindStringSubmatch(r.results[0]); found != nil && len(r.results) == 1 {
					return a.shell(shellquote.Join("sh", found[1]+"/scripts/fire.sh"))
				}
				return move{}
			})
			last := d.ask("Fire the glazed stoneware in the kiln.", a.start, a.allowScripts)
			d.wantIn(last.text, kilnRow)
			d.wantIn(strings.Join(last.results, ""), "the kiln is at cone 6")
		})
	}
}
