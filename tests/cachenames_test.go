package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestEveryNameOfACachedSkillLeadsToItsNewestCopy(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	id := rig.Reply{Body: d.must("get", "kiln", "--json")}.At("id")
	syncPublish(d.server.Caller, "kiln", "Hotter.")
	d.write(d.at("skillgraph.yaml"), "skills: [kiln]\n")
	d.must("get", id)
	d.server.Stop()
	for _, ref := range []string{"kiln", "commons:kiln", id} {
		assertContains(t, d.must("get", ref, "--no-project"), "Hotter.")
	}
}

func TestTheHookDropsADeletedSkillWhoseNameStartsLikeAnID(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "sk-learn", "Old text.")
	d.must("get", "sk-learn")
	d.must("delete", "sk-learn", "--yes")
	d.hookSays("SessionStart", "source", "startup")
	rig.AwaitPrefetch(t, d.home)
	installSame(t, d.holding("Old text."), nil)
}

func TestTheHookListsNamesThatAreSafeInACommand(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "Walrus $(echo hi) notes", "Write them.")
	assertContains(t, d.hookSays("SessionStart", "source", "startup"), "- walrus-echo-hi-notes: ")
	assertContains(t, d.hookSays("UserPromptSubmit", "prompt", "about the walrus notes"), "- walrus-echo-hi-notes: ")
	assertContains(t, d.must("get", "walrus-echo-hi-notes"), "Write them.")
}

// In a cache of the first release, each name and id is a file with a tree, and a manifest does not list its skills.
func TestACacheOfTheFirstReleaseIsServedAndEvicted(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("collection", "create", "team")
	d.must("move", "kiln", "team")
	id := rig.Reply{Body: d.must("get", "team:kiln", "--json")}.At("id")
	top := filepath.Join(d.folder("team:kiln"), "..", "..")
	manifest, names := filepath.Join(top, ".skillgraph-tree.json"), filepath.Join(top, "..", "names")
	d.write(manifest, regexp.MustCompile(`,"skills":\[.*\]`).ReplaceAllString(d.read(manifest), ""))
	d.check(os.RemoveAll(names))
	for _, key := range []string{"team+kiln", skill.Slug(id)} {
		d.write(filepath.Join(names, "cli", key), filepath.Base(top))
	}

	config := server.Config{NoSeeds: true, DB: d.server.DB, Addr: strings.TrimPrefix(d.server.URL, "http://")}
	d.server.Stop()
	assertContains(t, d.must("get", "team:kiln")+d.must("get", id), "Hot.", "cached copy")
	rig.Start(t, config)
	d.must("collection", "delete", "team", "--force", "--yes")
	d.must("collection", "list")
	installSame(t, d.holding("Hot."), nil)
}
