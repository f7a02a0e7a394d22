package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// readText reads a project that has one file. It returns nil if that is refused, which must be with a line.
func readText(t *testing.T, dir, name, text string) *Project {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := read(dir)
	if finding, ok := errors.AsType[skillmd.Finding](err); err != nil && (!ok || finding.Line < 1) {
		t.Fatalf("refused without a line: %#v", err)
	}
	return p
}

// An edit of a manifest is refused, or changes just what it was asked to.
func FuzzManifest(f *testing.F) {
	for _, seed := range []string{
		"", "collections: [a, b] # ours\nskills:\n  - a:x\n  - 'b:y'\ncommons: no\n", "{collections: a}",
		"\ufeffexclude: x\r\ncollections:\r\n- a\r\nmin_confidence: 0,4\r\n...\r\n", "collections: [\n  a, # one\n]\nname: |\n  n\n",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		before := readText(t, dir, ManifestName, text)
		if before == nil {
			return
		}
		want := slices.DeleteFunc(before.Manifest.Names(skill.InCollections), func(name string) bool {
			return name == "a"
		})
		m := readText(t, dir, ManifestName, text).Manifest
		added, err := m.Add(skill.InCollections, "added")
		if err != nil || !added {
			return
		}
		if _, err := m.Remove(skill.InCollections, func(name string) bool { return name == "a" }); err != nil {
			return
		}
		after := readText(t, dir, ManifestName, m.text)
		if after == nil || !slices.Equal(after.Manifest.Names(skill.InCollections), append(want, "added")) ||
			!slices.Equal(after.Manifest.Names(skill.InSkills), before.Manifest.Names(skill.InSkills)) ||
			after.Manifest.Commons() != before.Manifest.Commons() {
			t.Fatalf("%q became %q", text, m.text)
		}
	})
}

// A lock that is read is written back with the same pins, and splitting a conflict never panics.
func FuzzLock(f *testing.F) {
	const pin = "  - name: a:b\n    id: sk_1\n    revision: 2\n    digest: d\n"
	for _, seed := range []string{
		"complete: true\npins:\n" + pin, "pins: [{name: '1', id: x, revision: 1, digest: \"\\n\"}]",
		"pins:\n<<<<<<< ours\n" + pin + "||||||| base\n=======\n" + pin + ">>>>>>> theirs\n",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		before := readText(t, dir, LockName, text)
		if before == nil {
			return
		}
		written := before.Lock.format()
		after := readText(t, dir, LockName, written)
		isSame := func(a, b Pin) bool { return a.inScope() == b.inScope() }
		if after == nil || after.Lock.Complete != before.Lock.Complete ||
			!slices.EqualFunc(after.Lock.Pins, before.Lock.Pins, isSame) {
			t.Fatalf("%q was written as %q", text, written)
		}
	})
}
