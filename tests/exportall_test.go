package tests

import (
	"path/filepath"
	"testing"
)

func TestAnExportOfAllCollectionsIsImportedBackWhereItWas(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	u.must("collection", "create", "pay", "--members-only", "--description", "Money.")
	u.must("collection", "create", "tests")
	u.must("collection", "create", "empty")
	u.must("collection", "set", "tests", "--required")
	for name, flags := range map[string][]string{
		"commons": nil, "pay": {"--collection", "pay"}, "tests": {"--collection", "tests"}, "private": {"--private"},
	} {
		u.write(filepath.Join(u.project, name, "go/SKILL.md"), "---\nname: go\ndescription: Go.\n---\nOf "+name+".")
		u.write(filepath.Join(u.project, name, "go/notes.md"), name)
		u.must(append([]string{"import", name}, flags...)...)
	}
	u.must("use", "pay")
	out := filepath.Join(t.TempDir(), "out")
	assertContains(t, u.must("export", out, "--all-collections"), "4 folders, 4 created")
	assertContains(t, u.must("export", out, "--all-collections"), "4 unchanged")
	assertContains(t, u.must("import", out), "0 created, 0 updated, 4 unchanged")
	assertContains(t, u.must("lint", out), "4 skills checked: 0 errors")
	assertContains(t, u.exits(2, "export", out, "go", "--all-collections"), "name none")

	other := installNewUser(t)
	assertContains(t, other.exits(1, "import", filepath.Dir(out)), "an export of several collections", "0 created")
	assertContains(t, other.must("import", out, "--dry-run"), "the collection pay", "4 created")
	assertLacks(t, other.must("collection", "list"), "pay")
	assertContains(t, other.must("import", out), "the collection empty", "4 created")
	other.must("export", "again", "--all-collections")
	installSame(t, other.files(filepath.Join(other.project, "again")), u.files(out))
	for _, name := range []string{"commons", "pay", "tests", "private"} {
		installSame(t, other.read(filepath.Join(other.project, "again", name, "go/notes.md")), name)
	}

	open := installNewUser(t)
	open.must("collection", "create", "pay")
	assertContains(t, open.exits(1, "import", out), "only members could read these skills", "3 created")
}
