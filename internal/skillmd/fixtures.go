package skillmd

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	fixtureName = lazy.Regexp(`(?i)^[._]*(?:test[-_]?data|(?:(?:test|e2e|eval)s?[-_]?)?fixtures?)_*$`)
	testsName   = lazy.Regexp(`(?i)^[._]*(?:tests?|e2e)_*$`)
)

// isFixtureFolder reports whether the skills below a folder are there for a program's tests.
func (t *Tree) isFixtureFolder(dir string) bool {
	if t.isNamedForTests() { // whoever names a folder of tests wants what it has
		return false
	}
	base := path.Base(dir)
	// In skills/test and plugins/test, that is the name of a subject.
	isSubject := slices.Contains([]string{"skills", "plugins"}, t.baseOf(path.Dir(dir)))
	if !fixtureName().MatchString(base) && (!testsName().MatchString(base) || isSubject) {
		return false
	}
	entries, _ := fs.ReadDir(t.files, dir) // the search reports one that cannot be read
	isPlugin := slices.ContainsFunc(entries,
		func(e fs.DirEntry) bool { return e.Name() == path.Dir(skill.PluginManifest) })
	return entries != nil && documentIn(entries) == "" && (!isPlugin || fixtureName().MatchString(base))
}

// isNamedForTests reports whether the root is itself a folder of tests, and not a whole repository of that name.
func (t *Tree) isNamedForTests() bool {
	if t.dir == "" || !fixtureName().MatchString(t.name) && !testsName().MatchString(t.name) {
		return false
	}
	return !t.isRepository()
}

func (t *Tree) isRepository() bool {
	_, err := fs.Lstat(t.disk, ".git")
	return err == nil
}

// passOverFixtures names the skills in a folder of fixtures.
func (t *Tree) passOverFixtures(dir string) {
	if names := t.skillsBelow(dir); len(names) > 0 {
		t.passOver(dir, "these look like test fixtures: "+skill.ListNames(names, len(names))+
			"; name this folder to import them")
	}
}

// skillsBelow returns the folders with a SKILL.md in or below one that is not searched, as paths from there.
func (t *Tree) skillsBelow(dir string) (names []string) {
	_ = fs.WalkDir(t.disk, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != dir && litter(entry.Name()) != "" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && isDocument(entry.Name()) {
			names = append(names, strings.TrimPrefix(path.Dir(name), dir+"/"))
		}
		return nil // what cannot be read holds nothing to name
	})
	return names
}
