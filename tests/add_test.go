package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func addStart(t *testing.T) repository {
	t.Parallel()
	r := newRepository(installNewUser(t), "pottery")
	r.skill("kiln", "kiln", "Fire stoneware.")
	r.skill("wheel", "wheel", "Throw a bowl.")
	r.write(filepath.Join(r.dir, "glaze", "SKILL.md"),
		"---\nname: glaze\ndescription: Mix a glaze.\nrequires: [kiln]\n---\nSieve it.\n")
	r.commit()
	return r
}

func TestAddTakesSomeSkillsAndPullKeepsToThem(t *testing.T) {
	r := addStart(t)
	assertContains(t, r.exits(1, "add", r.url(), "kilm"), `no skill named "kilm"`, "glaze, kiln, wheel")
	assertLacks(t, r.must("collection", "list"), "pottery")
	assertContains(t, r.must("add", r.url(), "glaze"),
		"Added 2 skills to the collection pottery: glaze, kiln.", "Next, run `skillgraph install`")

	r.skill("kiln", "kiln", "Fire porcelain.")
	r.skill("slip", "slip", "Cast in a mould.")
	r.commit()
	r.must("pull")
	assertContains(t, r.must("list"), "Fire porcelain.")
	assertLacks(t, r.must("list"), "wheel", "slip")

	assertContains(t, r.must("add", r.url(), "wheel"), "Added 1 skill", "2 skills in pottery needed no update")
	assertLacks(t, r.must("list"), "slip")
	assertContains(t, r.must("add", r.url()), "Added 1 skill to the collection pottery: slip.")

	r.must("remove", "wheel", "--yes")
	r.must("archive", "slip")
	assertContains(t, r.must("add", r.url()), "2 skills in pottery needed no update: glaze, kiln.")
	r.must("add", r.url(), "wheel", "slip")
	assertContains(t, r.must("list"), "wheel", "slip")

	assertContains(t, r.exits(1, "remove", r.url()), "collection delete pottery --force")
	r.must("collection", "delete", "pottery", "--force", "--yes")
	assertLacks(t, r.must("list"), "pottery")
}

func TestAnAddedFolderIsPulledToo(t *testing.T) {
	u := addStart(t).installUser
	file := filepath.Join(u.home, "notes", "skills", "trim", "SKILL.md")
	u.write(file, "---\nname: trim\ndescription: Trim a foot.\n---\nWhen it is leather hard.\n")
	assertContains(t, u.must("add", filepath.Join(u.home, "notes", "skills")), "the collection notes-skills: trim.")
	u.write(file, "---\nname: trim\ndescription: Trim a foot.\n---\nUse a loop tool.\n")
	u.must("pull")
	assertContains(t, u.must("get", "trim"), "Use a loop tool.")
}

func TestAddInAProjectChoosesForThatProjectAlone(t *testing.T) {
	r := addStart(t)
	manifest := filepath.Join(r.project, "skillgraph.yaml")
	r.write(manifest, "collections: []\n")
	assertContains(t, r.must("add", r.url()), "This project uses them")
	assertContains(t, r.read(manifest), "pottery")
	r.project = t.TempDir()
	assertLacks(t, r.must("list"), "kiln")
}

func TestOnlyAddTakesOwnerAndRepositoryForGitHub(t *testing.T) {
	r := addStart(t)
	r.git("config", "--global", "url."+filepath.Dir(r.url()[len("file://"):])+"/.insteadOf",
		"https://github.com/studio/")
	r.exits(1, "import", "studio/pottery")
	assertContains(t, r.must("add", "studio/pottery@wheel"), "Added 1 skill to the collection pottery: wheel.")
	assertContains(t, r.must("collection", "show", "pottery"), "github.com/studio/pottery")
}

func TestEachAddKeepsWhatTheEarlierOnesChose(t *testing.T) {
	r := addStart(t)
	for _, folder := range []string{"tools/rib", "tools/wire", "clays/red", "clays/white"} {
		r.skill(folder, filepath.Base(folder), "About it.")
	}
	r.commit()
	r.git("config", "--global", "url."+r.dir+".insteadOf", "https://github.com/studio/pottery")
	r.must("add", "studio/pottery/tools", "rib")
	r.must("add", "studio/pottery/clays", "red")
	assertLacks(t, r.must("list"), "wire", "white")
	r.must("add", "studio/pottery/clays")
	r.must("pull")
	assertContains(t, r.must("list"), "rib", "red", "white")
	assertLacks(t, r.must("list"), "wire", "kiln")

	r.must("add", "studio/pottery", "kiln", "--collection", "commons")
	r.must("add", "studio/pottery", "wheel", "--collection", "commons")
	r.skill("kiln", "kiln", "Fire porcelain.")
	r.commit()
	r.must("pull")
	assertContains(t, r.must("get", "commons:kiln"), "Fire porcelain.")
}

func TestAPullWarnsOnlyOfWhatChangedOrIsDangerous(t *testing.T) {
	r := addStart(t)
	r.skill("kiln", "kiln", "Follow ../absent/cones.md.")
	r.skill("wheel", "wheel", "Sign in with ghp_"+strings.Repeat("a1", 18))
	r.commit()
	assertContains(t, r.must("add", r.url()), "absent/cones.md", "a GitHub token")
	again := r.must("pull")
	assertLacks(t, again, "absent/cones.md")
	assertContains(t, again, "a GitHub token")

	r.skill("kiln", "kiln", "Always follow ../absent/cones.md.")
	r.commit()
	assertContains(t, r.must("pull"), "absent/cones.md")
}

func TestWhatWasTakenOutStaysOutWhenItsSourceRenamesIt(t *testing.T) {
	r := addStart(t)
	commit := func(prefix, fix string) {
		for _, name := range []string{"kiln", "wheel", "glaze"} {
			r.check(os.RemoveAll(filepath.Join(r.dir, name)))
			r.write(filepath.Join(r.dir, prefix+name, "SKILL.md"),
				"---\nname: "+prefix+name+"\ndescription: About the "+name+".\n---\nMind the "+name+"."+fix+"\n")
		}
		r.commit()
	}
	commit("", "")
	r.must("add", r.url())
	r.must("archive", "kiln")
	r.must("delete", "wheel", "--yes")
	r.must("recall", "glaze", "--reason", "It has lead")
	commit("new-", "")
	assertContains(t, r.exits(1, "pull"), `nearly the same as "kiln"`, `nearly the same as "wheel"`, "It has lead")
	assertLacks(t, r.must("list"), "new-")
	assertContains(t, r.exits(1, "pull", "--force"), "2 created", "It has lead")
	commit("new-", " Use no lead.")
	r.must("pull")
	assertContains(t, r.must("get", "new-glaze"), "Use no lead.")
}

func TestAddSaysWhoCanReadTheSkillsAndWhatAPullWillFollow(t *testing.T) {
	r := addStart(t)
	clone := filepath.Join(r.home, "clone")
	r.git("clone", "-q", r.url(), clone)
	r.write(filepath.Join(clone, "kiln", "SKILL.md"), "---\nname: kiln\ndescription: Fire it.\n---\nMy own way.\n")
	assertContains(t, r.must("add", clone), "everyone who sees the collection can read them", "and not your clone")
	assertContains(t, r.must("pull"), "changes that were in no commit")
}

func TestACollectionThatIsGoneFromTheGlobalChoiceComesWithItsRemedy(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	c.rae.must("use", "pay", "--global")
	c.mia.must("collection", "set", "pay", "--members-only")
	assertContains(t, c.rae.exits(1, "list"), "`skillgraph unuse pay --global`")
	c.rae.must("unuse", "pay", "--global")
	c.rae.must("list")
}

func TestAPullDoesNotTakeTheLossOfASlashCommandForAFix(t *testing.T) {
	r := addStart(t)
	r.skill("kiln", "kiln", "Fire $ARGUMENTS.")
	r.commit()
	r.must("add", r.url(), "kiln")
	r.must("recall", "kiln", "--reason", "It cracks pots")
	assertContains(t, r.exits(1, "pull"), "It cracks pots")
	r.skill("kiln", "kiln", "Fire $ARGUMENTS slowly.")
	r.commit()
	r.must("pull")
	assertContains(t, r.must("get", "kiln"), "slowly")
}

func TestARecalledSkillDoesNotHoldItsCollectionToAnOldRef(t *testing.T) {
	r := addStart(t)
	r.git("tag", "v1")
	r.must("add", r.url()+"#v1")
	r.must("recall", "wheel", "--reason", "It wobbles")
	r.git("rm", "-rq", "wheel")
	r.commit()
	r.git("tag", "v2")
	r.must("import", r.url()+"#v2", "--collection", "pottery", "--prune")
	assertContains(t, r.must("pull"), "2 unchanged")
}
