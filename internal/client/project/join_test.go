package project

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var merges = flag.Int("merges", 60, "how many random merges the test of joins makes")

func entry(name string, revision int) string {
	return fmt.Sprintf("  - name: %s\n    id: sk_%[1]s\n    revision: %d\n    digest: sha256:%[1]s%[2]d\n", name, revision)
}

func withLock(t *testing.T, text string) (dir string) {
	dir = t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, LockName), []byte(text), 0o600))
	return dir
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noEdit(*Project) error { return nil }

func TestALockThatWasMergedBadlyIsAnErrorWithItsLine(t *testing.T) {
	a, b := entry("a", 1), entry("b", 1)
	for text, want := range map[string]string{
		"pins:\n" + a + "    revision: 2\n":                         ":6: revision is also given on line 4",
		"pins:\n" + a + strings.Replace(b, "  - name: b\n", "", 1):  ":6: id is also given on line 3",
		"pins:\n" + a + strings.Replace(b, "sk_b", "sk_a", 1):       ":6: the skill sk_a is also pinned on line 2",
		"pins:\n" + a + strings.Replace(b, "name: b", "name: a", 1): `:6: "a" is also pinned on line 2`,
		"pins:\n" + a + "pins:\n" + b:                               ":6: pins is also given on line 1",
		"complete: true\ncomplete: false\npins:\n" + a:              ":2: complete is also given on line 1",
		"complete: mostly\npins:\n" + a:                             ":1: complete is",
		"pins:\n" + a + "  - name: b\n    id: sk_b\n":               ":6: a pin needs",
		"pins:\n" + a + "=======\n" + b:                             ":6: one of git's conflict markers",
		"pins:\n" + a + ">>>>>>> topic":                             ":6: one of git's conflict markers",
		"pins:\n<<<<<<< HEAD\n" + a + "=======\n" + b:               ":2: one of git's conflict markers",
		"pins:\n<<<<<<< HEAD\n" + a + b + ">>>>>>> topic\n":         ":11: one of git's conflict markers",
	} {
		dir := withLock(t, text)
		_, reading := read(dir)
		_, editing := Edit(t.Context(), dir, noEdit)
		for _, err := range []error{reading, editing} {
			if err == nil || !strings.Contains(err.Error(), LockName+want) {
				t.Errorf("%s\ngave %v, want %s", text, err, want)
			}
		}
	}
}

func TestASideWithHalfAnEntryIsNotJoined(t *testing.T) {
	dir := withLock(t, "pins:\n<<<<<<< HEAD\n"+entry("a", 1)+"=======\n  - name: b\n>>>>>>> topic\n")
	if _, err := Edit(t.Context(), dir, noEdit); err == nil || !strings.Contains(err.Error(), ":8: a pin needs") {
		t.Errorf("got %v", err)
	}
}

func TestConflictMarkersInAManifestAreNamed(t *testing.T) {
	for _, text := range []string{
		"skills:\n<<<<<<< HEAD\n  - a\n=======\n  - b\n>>>>>>> topic\n", "skills: [a,\n=======\n b]\n",
		"name: a\n>>>>>>> fix: b\n",
	} {
		if _, err := open(t, text); err == nil || !strings.Contains(err.Error(), ":2: it has git's conflict markers") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestWithoutABaseAJoinKeepsEveryPinAndOneSkillOfEachName(t *testing.T) {
	other := strings.Replace(entry("c", 5), "sk_c", "sk_other", 1)
	dir := withLock(t, "pins:\n<<<<<<< HEAD\n"+entry("a", 2)+entry("c", 1)+"=======\n"+entry("a", 3)+entry("b", 1)+
		other+">>>>>>> topic\n")
	p, err := Edit(t.Context(), dir, noEdit)
	check(t, err)
	if diff := cmp.Diff(pinSet{"a": 3, "b": 1, "c": 1}, pinsIn(t, dir)); diff != "" {
		t.Error(diff)
	}
	for _, want := range []string{"no longer has their base", "revision 3, the higher", "the other side has sk_other"} {
		if said := fmt.Sprint(p.Joined); !strings.Contains(said, want) {
			t.Errorf("%q is missing from %s", want, said)
		}
	}
}

// A pinSet has the revision of each pinned name. The key `sealed` stands for a complete lock.
type pinSet map[string]int

const sealed = "(complete)"

func (s pinSet) text(lineBreak string) string {
	l := &Lock{Complete: s[sealed] > 0}
	for name, revision := range s {
		if name != sealed {
			digest := fmt.Sprint("sha256:", name, revision)
			l.Pins = append(l.Pins, Pin{Name: name, ID: "sk_" + name, Revision: revision, Digest: digest})
		}
	}
	return strings.ReplaceAll(l.format(), "\n", lineBreak)
}

// pinsIn reads a lock, and checks that each pin has the id and the digest that belong to it.
func pinsIn(t *testing.T, dir string) pinSet {
	t.Helper()
	p, err := read(dir)
	check(t, err)
	set := pinSet{}
	if p.Lock.Complete {
		set[sealed] = 1
	}
	for _, pin := range p.Lock.Pins {
		set[pin.Name] = pin.Revision
		if pin.ID != "sk_"+pin.Name || pin.Digest != fmt.Sprint("sha256:", pin.Name, pin.Revision) {
			t.Errorf("a pin is made of several: %+v", pin)
		}
	}
	return set
}

// edited returns the set after some pins were added, moved and dropped.
func (s pinSet) edited(random *rand.Rand, edits int) pinSet {
	s = maps.Clone(s)
	for range edits {
		switch name := string(rune('a' + random.IntN(7))); random.IntN(8) {
		case 0:
			s[sealed] = 1
		case 1, 2, 3:
			delete(s, name)
		default:
			s[name] = 1 + random.IntN(3)
		}
	}
	return s
}

// joined is the rule: a removal holds, a change on one side holds, and otherwise the higher revision wins.
func joined(base, ours, theirs pinSet) pinSet {
	want := pinSet{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs))) {
		switch b, o, t := base[name], ours[name], theirs[name]; {
		case b > 0 && min(o, t) == 0:
		case o == b:
			want[name] = t
		case t == b:
			want[name] = o
		default:
			want[name] = max(o, t)
		}
	}
	return want
}

// A checkout is a repository whose lock lies in a folder below its root.
type checkout struct {
	*testing.T
	root, dir string
}

func (c checkout) git(args ...string) error {
	command := exec.Command("git", args...)
	command.Dir = c.root
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args, err, out)
	}
	return nil
}

// commit leaves out the lock if its text is empty.
func (c checkout) commit(message, text string) {
	check(c.T, os.MkdirAll(c.dir, 0o700))
	if text != "" {
		check(c.T, os.WriteFile(filepath.Join(c.dir, LockName), []byte(text), 0o600))
	}
	check(c.T, c.git("add", "-A"))
	check(c.T, c.git("commit", "--allow-empty", "-m", message))
}

// diverge makes the branches main and topic, and leaves main checked out.
func diverge(t *testing.T, base, ours, theirs string) checkout {
	c := checkout{T: t, root: t.TempDir()}
	c.dir = filepath.Join(c.root, "api")
	check(t, c.git("init", "--template=", "-b", "main"))
	c.commit("base", base)
	check(t, c.git("checkout", "-b", "topic"))
	c.commit("theirs", theirs)
	check(t, c.git("checkout", "main"))
	c.commit("ours", ours)
	return c
}

func TestAJoinFollowsOneRuleAfterAnyMergeOrRebase(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() {
		t.Skip("this needs git")
	}
	for _, variable := range []string{"AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"} {
		t.Setenv("GIT_"+variable, "test")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	conflicts := 0
	for seed := range *merges {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if mergeAtRandom(t, rand.New(rand.NewPCG(uint64(seed), 0))) {
				conflicts++
			}
		})
	}
	if conflicts < *merges/3 {
		t.Errorf("only %d of %d merges had a conflict", conflicts, *merges)
	}
}

func mergeAtRandom(t *testing.T, random *rand.Rand) (conflicted bool) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	verb, style, lineBreak := pick("merge", "rebase"), pick("merge", "diff3", "zdiff3"), pick("\n", "\r\n")
	base, baseText := pinSet{}, ""
	if random.IntN(6) > 0 {
		base = base.edited(random, 12)
		baseText = base.text(lineBreak)
	}
	ours, theirs := base.edited(random, 4), base.edited(random, 4)
	c := diverge(t, baseText, ours.text(lineBreak), theirs.text(lineBreak))
	conflicted = c.git("-c", "merge.conflictStyle="+style, verb, "topic") != nil
	if conflicted {
		if _, err := read(c.dir); err == nil || !strings.Contains(err.Error(), "`skillgraph pin`") {
			t.Fatalf("reading the conflict gave %v", err)
		}
		if style != "merge" && random.IntN(2) == 0 {
			check(t, c.git("add", "-A")) // only the markers have the base now
		}
		_, err := Edit(t.Context(), c.dir, noEdit)
		check(t, err)
	}
	want := joined(base, ours, theirs)
	if diff := cmp.Diff(want, pinsIn(t, c.dir)); diff != "" {
		t.Fatalf("%s in the style %s of base %v, ours %v, theirs %v: %s", verb, style, base, ours, theirs, diff)
	}
	if text, _ := os.ReadFile(filepath.Join(c.dir, LockName)); len(want) > 0 && string(text) != want.text(lineBreak) {
		t.Errorf("the lock is laid out as %q", text)
	}
	return conflicted
}
