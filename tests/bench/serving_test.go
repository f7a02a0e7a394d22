package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// writeFolders writes copies of the skills, all but the first under new names,
// and returns their folder and their bytes.
func writeFolders(b *testing.B, skills []skill.Content, copies int) (dir string, size int) {
	dir = b.TempDir()
	for n := range copies {
		for i, content := range skills {
			if n > 0 {
				content.Name, content.Slash = fmt.Sprintf("%s-copy%d", content.Name, n), ""
			}
			folder, text := filepath.Join(dir, fmt.Sprint(n, "-", i)), skillmd.Format(&content)
			if err := cmp.Or(os.Mkdir(folder, 0o777),
				os.WriteFile(filepath.Join(folder, skill.DocumentName), text, 0o666)); err != nil {
				b.Fatal(err)
			}
			size += len(text)
		}
	}
	return dir, size
}

// runProgram runs a client command, with a home of its own and the given standard input.
func runProgram(b *testing.B, home, input string, args ...string) string {
	return runBinary(b, rig.Binary(b), home, input, args...)
}

func runBinary(b *testing.B, binary, home, input string, args ...string) string {
	var problems bytes.Buffer
	command := exec.Command(binary, args...)
	command.Env, command.Stdin, command.Stderr = []string{"HOME=" + home}, strings.NewReader(input), &problems
	out, err := command.Output()
	if err != nil {
		b.Fatalf("%v: %v\n%s", args, err, &problems)
	}
	return string(out)
}

func serveLibrary(b *testing.B, db string, flags ...string) *rig.Process {
	dir, _ := writeFolders(b, library(b, "library"), 1)
	s := rig.Spawn(b, db, flags...)
	runProgram(b, b.TempDir(), "", "import", dir, "--force", "--url", s.URL)
	return s
}

// againstBare reports the server's throughput as a share of a bare handler's that writes the same answers.
func againstBare(b *testing.B, s *rig.Process, body func(n int64) []byte) {
	var answers []string
	for n := range int64(500) {
		answers = append(answers, s.Send("POST", "/graphql", string(body(n))).Body)
	}
	bare := spawnBare(b, answers)
	own, base, ratio := alternate(rounds, func() float64 { return throughput(b, s.URL, body) }, func() float64 {
		return throughput(b, bare.URL, body)
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(own, "req/s")
	b.ReportMetric(base, "bare-req/s")
	b.ReportMetric(ratio, "of-bare")
}

// A load makes the body of each request, given a number that never repeats.
type load struct {
	name string
	body func(n int64) []byte
}

func loads(b *testing.B) []load {
	const fetch = `query($name: String) { skill(name: $name) { name instructions toolCommands { tool command } } }`
	const match = `query($task: String!) { skillMatch(task: $task, first: 3) { skill { name } } }`
	distance := func(c skill.Content) int { return max(len(c.Body)-8<<10, 8<<10-len(c.Body)) }
	skills := slices.SortedFunc(slices.Values(library(b, "library")), func(a, b skill.Content) int {
		return distance(a) - distance(b)
	})
	var fetches, uncached, matches []string
	for _, c := range skills[:500] {
		fetches = append(fetches, rig.Request(fetch, rig.Vars{"name": c.Name}))
		uncached = append(uncached, rig.Request(fetch, rig.Vars{"name": c.Name, "unused": "NUMBER"}))
	}
	for _, prompt := range requests(b, "prompts") {
		matches = append(matches, rig.Request(match, rig.Vars{"task": prompt.Query + " NUMBER"}))
	}
	return []load{
		{"version", inTurn([]string{rig.Request(`{ skills { version } }`, nil)})},
		{"fetch", inTurn(fetches)}, {"uncached-fetch", inTurn(uncached)}, {"match", inTurn(matches)},
	}
}

// inTurn goes round some bodies, and puts the request's number in place of NUMBER.
func inTurn(bodies []string) func(n int64) []byte {
	return func(n int64) []byte {
		before, after, numbered := strings.Cut(bodies[int(n)%len(bodies)], "NUMBER")
		if !numbered {
			return []byte(before)
		}
		return append(strconv.AppendInt([]byte(before), 1e9+n, 10), after...)
	}
}

func BenchmarkHTTP(b *testing.B) {
	s := serveLibrary(b, storetest.SQLite(b))
	for _, l := range loads(b) {
		b.Run(l.name, func(b *testing.B) { againstBare(b, s, l.body) })
	}
}

func BenchmarkHook(b *testing.B) {
	s, home, prompts := serveLibrary(b, storetest.SQLite(b)), b.TempDir(), requests(b, "prompts")
	for _, event := range []string{"SessionStart", "UserPromptSubmit"} {
		b.Run(event, func(b *testing.B) {
			n, answered := 0, 0
			hook, _, ratio := alternate(200, func() float64 {
				defer rig.AwaitPrefetch(b, home) // as it ends long before a person's next prompt
				n++
				input := fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "prompt": %q}`, event,
					prompts[n].Query)
				return milliseconds(func() {
					answered += min(1, len(runProgram(b, home, input, "hook", "claude-code", "--url", s.URL)))
				})
			}, func() float64 { return milliseconds(func() { runProgram(b, home, "", "version") }) })
			if answered < n/2 {
				b.Errorf("the hook answered %d of %d times", answered, n)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(hook, "ms")
			b.ReportMetric(ratio, "x-version")
		})
	}
}

// BenchmarkHookMeaning runs the hook at the same prompts against a server with the model, and one without.
func BenchmarkHookMeaning(b *testing.B) {
	if *embeddingsModel == "" || *embeddingsURL != "" {
		b.Skip("this needs a model: pass -embeddings-model all-MiniLM-L6-v2")
	}
	dir, _ := writeFolders(b, library(b, "platform-library"), 1)
	plain := rig.Spawn(b, storetest.SQLite(b))
	withModel := rig.Spawn(b, storetest.SQLite(b), "--embeddings-model", *embeddingsModel)
	for _, s := range []*rig.Process{plain, withModel} {
		runProgram(b, b.TempDir(), "", "import", dir, "--force", "--url", s.URL)
	}
	rig.Eventually(b, "the skills to be embedded", func() bool {
		var status struct {
			Data struct {
				Status struct{ Embeddings struct{ Embedded, Total int } }
			}
		}
		answer := withModel.Send("POST", "/graphql", rig.Request(`{ status { embeddings { embedded total } } }`, nil))
		e := &status.Data.Status.Embeddings
		return json.Unmarshal([]byte(answer.Body), &status) == nil && e.Total > 0 && e.Embedded == e.Total
	})
	sets := map[string][]request{"typed": typedPrompts(b, "platform"), "long": requests(b, "tasks")}
	for name, prompts := range sets {
		b.Run(name, func(b *testing.B) {
			hook := func(s *rig.Process) func() float64 {
				home, n := b.TempDir(), 0
				b.Cleanup(func() { rig.AwaitPrefetch(b, home) })
				return func() float64 {
					n++
					input, _ := json.Marshal(map[string]string{
						"hook_event_name": "UserPromptSubmit", "session_id": "s",
						"prompt": fmt.Sprint(prompts[n%len(prompts)].Query, " ", n), // no answer comes from a cache
					})
					return milliseconds(func() {
						runProgram(b, home, string(input), "hook", "claude-code", "--url", s.URL)
					})
				}
			}
			with, without, ratio := alternate(200, hook(withModel), hook(plain))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(with, "ms")
			b.ReportMetric(without, "ms-without")
			b.ReportMetric(ratio, "times-as-long")
		})
	}
}

// BenchmarkHookCounting runs the hook on the same prompts with use counted, and with that turned off.
func BenchmarkHookCounting(b *testing.B) {
	s, prompts := serveLibrary(b, storetest.SQLite(b)), requests(b, "prompts")
	hook := func(home string) func() float64 {
		n := 0
		return func() float64 {
			n++
			input := fmt.Sprintf(`{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": %q}`,
				prompts[n].Query)
			defer rig.AwaitPrefetch(b, home)
			return milliseconds(func() { runProgram(b, home, input, "hook", "claude-code", "--url", s.URL) })
		}
	}
	counted, uncounted := b.TempDir(), b.TempDir()
	runProgram(b, uncounted, "", "usage", "--off")
	_, _, ratio := alternate(300, hook(counted), hook(uncounted))
	if s.Metric(`skillgraph_skill_uses_total{kind="suggested"}`) == 0 {
		b.Error("nothing was counted")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio, "x-uncounted")
}
