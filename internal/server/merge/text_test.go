package merge

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestTextMergesChangesThatLieApartAndReturnsTheOthers(t *testing.T) {
	lines := func(letters string) (text string) {
		for _, letter := range letters {
			text += string(letter) + "\n"
		}
		return text
	}
	conflict := func(line int, yours, theirs string) []skill.MergeConflict {
		return []skill.MergeConflict{{Line: line, Yours: lines(yours), Theirs: lines(theirs)}}
	}
	for _, c := range []struct {
		mine, theirs, want string
		conflicts          []skill.MergeConflict
	}{
		{"Xbcde", "abcdY", "XbcdY", nil},
		{"acde", "abcdeY", "acdeY", nil},
		{"XbcdZ", "Xbcde", "XbcdZ", nil},
		{"Xbcde", "YbcdZ", "XbcdZ", conflict(1, "X", "Y")},
		{"aXcde", "abYde", "aXcde", conflict(2, "Xc", "bY")},
		{"abcdeX", "abcdeY", "abcdeX", conflict(6, "X", "Y")},
		{"ae", "abYde", "ae", conflict(2, "", "bYd")},
		{"abcPXQde", "ZabcPYQde", "ZabcPXQde", conflict(6, "X", "Y")},
	} {
		got, conflicts := Text(lines("abcde"), lines(c.mine), lines(c.theirs))
		if got != lines(c.want) || !cmp.Equal(conflicts, c.conflicts) {
			t.Errorf("%+v gave %q and %+v", c, got, conflicts)
		}
	}
}

func TestAStepThatIsInsertedBesideATypoIsNeverLost(t *testing.T) {
	const base = "1. Build.\n2. Test.\n3. Ship.\n4. Anounce.\n"
	const renumbered = "1. Build.\n2. Take a backup.\n3. Test.\n4. Ship.\n5. Anounce.\n"
	_, conflicts := Text(base, strings.Replace(base, "Anounce", "Announce", 1), renumbered)
	if len(conflicts) != 1 || !strings.Contains(conflicts[0].Theirs, "Take a backup") ||
		!strings.Contains(conflicts[0].Yours, "Announce") {
		t.Errorf("got %+v", conflicts)
	}
}

func TestTextKeepsLineEndingsAndALastLineWithoutOne(t *testing.T) {
	got, conflicts := Text("a\r\nb\r\nc", "X\r\nb\r\nc", "a\r\nb\r\nY")
	if got != "X\r\nb\r\nY" || conflicts != nil {
		t.Errorf("got %q and %+v", got, conflicts)
	}
}

// editor makes random versions of a text. Each line that it writes is new, but for the blank ones.
type editor struct {
	*rand.Rand
	written int
	blanks  bool
}

func (e *editor) line() string {
	if e.blanks && e.IntN(3) == 0 {
		return "\n"
	}
	e.written++
	return fmt.Sprintln("line", e.written)
}

// edit changes about one line in rarity.
func (e *editor) edit(text string, rarity int) (edited string) {
	for line := range strings.Lines(text) {
		switch e.IntN(3 * rarity) {
		case 0:
		case 1:
			edited += e.line()
		case 2:
			edited += line + e.line() + e.line()
		default:
			edited += line
		}
	}
	return edited
}

// versions makes a base and two edits of it, which now and then share some changes. Every tenth base is long.
func versions(seed uint64, blanks bool) (base, mine, theirs string) {
	e := &editor{Rand: rand.New(rand.NewPCG(seed, 0)), blanks: blanks}
	length, rarity := 1+e.IntN(25), 8
	if seed%10 == 0 {
		length, rarity = 1500, 400
	}
	for range length {
		base += e.line()
	}
	shared := base
	if seed%3 == 0 {
		shared = e.edit(base, 10)
	}
	return base, e.edit(shared, rarity), e.edit(shared, rarity)
}

// With repeated lines a change can be placed in several ways, and git's choice is not the only right one.
// So the texts here have none, and the next test has them.
func TestTextAgreesWithGitMergeFile(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this test needs git")
	}
	dir, outcomes := t.TempDir(), map[bool]int{}
	for seed := range uint64(400) {
		base, mine, theirs := versions(seed, false)
		for name, text := range map[string]string{"base": base, "mine": mine, "theirs": theirs} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		git := func(flags ...string) (string, bool) {
			command := exec.Command("git",
				slices.Concat([]string{"merge-file", "-p"}, flags, []string{"mine", "base", "theirs"})...)
			command.Dir = dir
			out, err := command.Output()
			return string(out), err == nil
		}
		want, clean := git()
		if !clean {
			want, _ = git("--ours")
		}
		got, conflicts := Text(base, mine, theirs)
		// git joins conflicts that lie close together, and with them the other side's changes in between.
		if clean != (conflicts == nil) || got != want && len(conflicts) < 2 {
			t.Fatalf("seed %d: git's merge is clean: %t, and ours has %+v\n%s", seed, clean, conflicts,
				cmp.Diff(want, got))
		}
		outcomes[clean]++
	}
	if outcomes[true] < 100 || outcomes[false] < 50 {
		t.Errorf("the seeds give too few of each kind: %v", outcomes)
	}
}

func TestNoChangeIsLostOrUndoneWithoutAConflictThatShowsIt(t *testing.T) {
	for seed := range uint64(1000) {
		base, mine, theirs := versions(seed, true)
		merged, conflicts := Text(base, mine, theirs)
		shown := ""
		for _, c := range conflicts {
			shown += c.Yours + c.Theirs
		}
		inBase, inMine, inTheirs := singles(linesOf(base)), singles(linesOf(mine)), singles(linesOf(theirs))
		inMerged, inShown := singles(linesOf(merged)), singles(linesOf(shown))
		for line := range strings.Lines(base + mine + theirs) {
			has := func(lines map[string]int) bool { _, ok := lines[line]; return ok }
			want, _ := choose(has(inBase), has(inMine), has(inTheirs))
			// As in git, a line that both sides added can come twice, if blank lines let its place be read in two ways.
			addedByBoth := has(inMine) && has(inTheirs) && !has(inBase)
			doubled := inMerged[line] < 0 && !addedByBoth
			if line != "\n" && (has(inMerged) != want && !has(inShown) || doubled) {
				t.Fatalf("seed %d: %q is wrong in\n%s\nwith %+v", seed, line, merged, conflicts)
			}
		}
	}
}
