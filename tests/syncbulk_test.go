package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestThreeHundredSkillsWithFilesTakeAtMostTenRequests(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("collection", "create", "team")
	var names []string
	var skills []rig.Vars
	for i := range 300 {
		name := fmt.Sprint("s", i)
		files := []rig.Vars{{"path": "a.md", "data": []byte(name)}, {"path": "b.md", "data": []byte(name + name)}}
		names = append(names, name)
		skills = append(skills, rig.Vars{"name": name, "description": "A skill.", "body": "Go.", "files": files})
	}
	d.server.Must(`mutation($s: [ImportSkillInput!]!) { importSkills(skills: $s, collection: "team") { version } }`,
		rig.Vars{"s": skills})
	d.must("use", "team")
	d.must("pin", "s7", "s8")

	asks := d.operations()
	for _, args := range [][]string{
		{"sync", "all"},
		append([]string{"sync", "chosen"}, names...),
		{"sync", "all", "--check"},
		{"export", "exported", "--collection", "team"},
	} {
		if operations := asks(args...); len(operations) >= 10 { // one more reports the pins
			t.Errorf("%q asked for %q", args[:2], operations)
		}
		for _, name := range names {
			installSame(t, d.read(d.at(args[1]+"/"+name+"/b.md")), name+name)
		}
	}
}

func TestSyncPassesOverASkillThatLeavesWhileItRuns(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	syncPublish(d.server.Caller, "wheel", "Spin.")
	url := d.mock(func(operation, answer string) string {
		if operation == "ListSkills" {
			d.run("", "delete", "wheel", "--yes")
		}
		return answer
	})
	assertContains(t, d.must("sync", ".", "--url", url), "1 folder, 1 created")
}

func TestExportMendsARunBitWhenForced(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("export", ".")
	d.check(os.Chmod(d.at("kiln/scripts/fire.sh"), 0o644))
	assertContains(t, d.exits(1, "export", "."), "--force")
	for range 2 {
		assertContains(t, d.must("export", ".", "--force"), "1 updated")
		for path := range d.files(d.project) {
			info, err := os.Stat(d.at(path))
			d.check(err)
			installSame(t, info.Mode()&0o100 != 0, strings.HasSuffix(path, ".sh"))
		}
		d.check(os.Chmod(d.at("kiln/notes.md"), 0o755))
	}
}
