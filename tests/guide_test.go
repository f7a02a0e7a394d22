package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// followGuides runs the sh blocks of some guides as one script, and returns its output with plain spaces.
// A bash block needs something that only the reader has, such as a certificate, and is not run.
func followGuides(t *testing.T, names ...string) string {
	u := newcomer(t, "BROWSER=true", "EDITOR=sed -i '$a Our own last step.'")
	u.check(os.MkdirAll(filepath.Dir(u.program), 0o700))
	u.check(os.Symlink(rig.Binary(t), u.program))
	u.check(os.MkdirAll(filepath.Join(u.home, ".claude"), 0o700))
	standInForGitHub(u)
	var script string
	for _, name := range names {
		guide := u.read(filepath.Join(rig.Root(), "docs", "guides", name))
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(guide, -1) {
			script += block[1]
		}
	}
	// A person is slower than a server's start.
	const await = "until curl -sf http://127.0.0.1:7411/readyz > /dev/null; do kill -0 $!; sleep 0.1; done\n"
	out := u.shell(0, strings.ReplaceAll(script, " &\n", " > /dev/null &\n"+await))
	t.Log(out)
	return strings.Join(strings.Fields(out), " ")
}

// standInForGitHub has git fetch the repositories that the guides name from folders.
func standInForGitHub(u *installUser) {
	github := u.TempDir()
	u.shell(0, "git config --global url."+github+"/.insteadOf https://github.com/")
	for name, skills := range map[string]map[string]string{
		"anthropics/skills": {"pdf": "Read, merge and fill in PDF forms.", "xlsx": "Work on spreadsheets."},
		"obra/superpowers": {
			"brainstorming": "Explore an idea.", "systematic-debugging": "Find a cause.",
			"writing-plans": "Write a plan.",
		},
	} {
		r := repository{u, filepath.Join(github, name)}
		for skill, description := range skills {
			r.skill("skills/"+skill, skill, description)
		}
		r.write(filepath.Join(r.dir, ".claude-plugin", "plugin.json"), `{"name": "`+filepath.Base(name)+`"}`)
		r.git("init", "--quiet")
		r.commit()
	}
}

func TestTheGuideForOnePersonWorks(t *testing.T) {
	if t.Parallel(); rig.Isolated(t) {
		assertContains(t, followGuides(t, "on-your-own.md"), "Added 2 skills to the collection anthropics-skills",
			"Added 2 skills to the collection superpowers", "Read, merge and fill in PDF forms.", "/invitation/",
			"Stopped your own registry")
	}
}

func TestTheGuidesForACompanyAndForTakingASkillBackWork(t *testing.T) {
	if t.Parallel(); rig.Isolated(t) {
		assertContains(t, followGuides(t, "company.md", "taking-back.md"), "+Our own last step.",
			"Watch the error rate", `Recalled revision 1 of "payments:deploy"`, "TOKEN dev 1",
			"Take a backup before step 1.")
	}
}

func TestTheGuideToWritingASkillWorks(t *testing.T) {
	if t.Parallel(); rig.Isolated(t) {
		assertContains(t, followGuides(t, "writing.md"), "Rotated orders.", "1. rotate-password (confidence",
			"+Our own last step.", "the script needs a host name")
	}
}

func TestTheGuideToTheAPIWorks(t *testing.T) {
	if t.Parallel(); rig.Isolated(t) {
		out := followGuides(t, "api-plugin.md")
		assertContains(t, out, `"command":"skillgraph archive"`, `{"name":"Writing a Spec"}`, "Input: uv vs poetry")
		assertLacks(t, out, `"errors"`)
	}
}

func TestTheGuideToOperatingWorks(t *testing.T) {
	if t.Parallel(); rig.Isolated(t) {
		assertContains(t, followGuides(t, "operating.md"), "skillgraph_database_up 1", "Disabled leaver", "Recovered")
	}
}
