package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const collections, scopes, pins = 50, 200, 200

// serveCollections deals the library out among collections,
// and restarts the server so that its memory is that of a start.
func serveCollections(b *testing.B) *rig.Process {
	skills, db, home := library(b, "library"), storetest.SQLite(b), b.TempDir()
	s := rig.Spawn(b, db)
	for i, some := range slices.Collect(slices.Chunk(skills, len(skills)/collections+1)) {
		dir, _ := writeFolders(b, some, 1)
		runProgram(b, home, "", "collection", "create", fmt.Sprint("team-", i), "--url", s.URL)
		runProgram(b, home, "", "import", dir, "--collection", fmt.Sprint("team-", i), "--url", s.URL)
	}
	s.Kill()
	return rig.Spawn(b, db)
}

// scopedMatches returns requests in scopes that each have some collections.
func scopedMatches(b *testing.B, perScope int) func(n int64) []byte {
	const match = `query($task: String!, $scope: Scope) { skillMatch(task: $task, first: 3, scope: $scope) { skill { name } } }`
	var bodies []string
	for i, prompt := range requests(b, "prompts") {
		var names []string
		for _, n := range rand.New(rand.NewPCG(uint64(i%scopes), 0)).Perm(collections)[:perScope] {
			names = append(names, fmt.Sprint("team-", n))
		}
		bodies = append(bodies,
			rig.Request(match, rig.Vars{"task": prompt.Query + " NUMBER", "scope": rig.Vars{"collections": names}}))
	}
	return inTurn(bodies)
}

// BenchmarkScopes compares the library in 50 collections, under 200 scopes, with the same in the commons.
func BenchmarkScopes(b *testing.B) {
	db := storetest.SQLite(b)
	serveLibrary(b, db).Kill()
	flat, split, unscoped := rig.Spawn(b, db), serveCollections(b), loads(b)[3].body
	for _, perScope := range []int{3, 10, collections} {
		b.Run(fmt.Sprint(perScope, "-collections"), func(b *testing.B) {
			scoped := scopedMatches(b, perScope)
			rate, _, ratio := alternate(rounds, func() float64 { return throughput(b, split.URL, scoped) },
				func() float64 { return throughput(b, flat.URL, unscoped) })
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "req/s")
			b.ReportMetric(ratio, "of-unscoped")
			b.ReportMetric(residentMB(split.Caller), "MB")
			b.ReportMetric(residentMB(split.Caller)/residentMB(flat.Caller), "x-memory")
		})
	}
}

// BenchmarkPins compares the hook in two projects of one scope, of which one has 200 pins.
// Half of those skills have been edited since.
func BenchmarkPins(b *testing.B) {
	s, home, prompts := serveCollections(b), b.TempDir(), requests(b, "prompts")
	live, pinned := b.TempDir(), b.TempDir()
	list := s.Must(
		`{ skills(first: 200, scope: {collections: ["team-0", "team-1", "team-2"], commons: false}) { nodes { id } } }`,
		nil,
	)
	var ids []string
	for i := range pins {
		ids = append(ids, list.At(fmt.Sprint("data.skills.nodes.", i, ".id")))
	}
	for dir, commands := range map[string][][]string{live: nil, pinned: {append([]string{"pin"}, ids...)}} {
		b.Chdir(dir)
		for _, command := range append([][]string{{"use", "team-0", "team-1", "team-2"}}, commands...) {
			runProgram(b, home, "", append(command, "--url", s.URL)...)
		}
	}
	for _, id := range ids[:pins/2] {
		s.SetBody(id, "Edited.")
	}
	for _, event := range []string{"SessionStart", "UserPromptSubmit"} {
		b.Run(event, func(b *testing.B) {
			hook := func(dir string) func() float64 {
				n := 0
				return func() float64 {
					defer rig.AwaitPrefetch(b, home)
					n++
					input := fmt.Sprintf(`{"hook_event_name": %q, "session_id": %q, "cwd": %[2]q, "prompt": %q}`, event,
						dir, prompts[n].Query)
					return milliseconds(func() { runProgram(b, home, input, "hook", "claude-code", "--url", s.URL) })
				}
			}
			with, _, ratio := alternate(200, hook(pinned), hook(live))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(with, "ms")
			b.ReportMetric(ratio, "x-unpinned")
		})
	}
}
