package tests

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// writeManySkills writes enough for four requests, and returns the name of each by its number.
func writeManySkills(d syncDesk) (count int, name func(int) string) {
	count, name = 1510, func(i int) string { return fmt.Sprintf("pot-%04d", i) }
	for i := range count {
		d.write(d.at("many/"+name(i)+"/SKILL.md"), "---\nname: "+name(i)+"\ndescription: A pot.\n---\nThrow it.\n")
	}
	return count, name
}

func TestALongImportReportsEverySkillInOrderAndTheLastVersion(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	count, name := writeManySkills(d)
	report := rig.Reply{Body: d.must("import", "many", "--json")}
	for _, i := range []int{0, 499, 500, 1000, count - 1} {
		installSame(t, report.At(fmt.Sprint("results.", i, ".name")), name(i))
		assertContains(t, report.At(fmt.Sprint("results.", i, ".file")), name(i))
	}
	installSame(t, report.At("version"), d.server.Must(`{ skills { version } }`, nil).At("data.skills.version"))
}

func TestALongImportSendsNothingAfterARequestFailsAndReportsWhatWentBefore(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	writeManySkills(d)
	var requests atomic.Int32
	url := d.mock(func(operation, answer string) string {
		if operation == "ImportSkills" && requests.Add(1) == 2 {
			return `{"errors": [{"message": "the disk is full", "extensions": {"code": "INTERNAL"}}]}`
		}
		return answer
	})
	assertContains(t, d.exits(1, "import", "many", "--url", url), "stopped after 500 skills", "the disk is full")
	installSame(t, requests.Load(), int32(2))
}
