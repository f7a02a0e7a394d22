package tests

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func changeSkill(c rig.Caller, variables rig.Vars) rig.Reply {
	return c.Ask(`mutation($id: ID!, $markdown: String, $files: [FileChange!], $base: Int, $when: ProposeWhen! = IF_NEEDED) {
		c: changeSkill(id: $id, markdown: $markdown, files: $files, baseRevision: $base, proposeWhen: $when) {
			merged skill { body files { path executable } } proposal { id base skill { body files { path } } }
		}
	}`, variables)
}

func putFile(path, text string) []rig.Vars { return []rig.Vars{{"path": path, "data": []byte(text)}} }

func kilnWith(body string) string { return "---\nname: kiln\ndescription: d\n---\n\n" + body }

func TestBundledFilesAreAddedMergedAndRemovedThroughGraphQL(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id := s.Create("kiln", "d", threeSteps)
	script := []rig.Vars{{"path": "bin/run.sh", "data": []byte("a\nb\nc\n"), "executable": true}}
	expectCode(t, changeSkill(s.Caller, rig.Vars{"id": id, "files": script}), "")
	expectCode(t, changeSkill(s.Caller, rig.Vars{"id": id, "base": 2, "files": putFile("bin/run.sh", "X\nb\nc\n")}), "")

	expect(t, changeSkill(s.Caller, rig.Vars{"id": id, "base": 2, "files": putFile("bin/run.sh", "a\nb\nY\n")}),
		"data.c.merged", "true", "data.c.skill.files", `[{"executable":true,"path":"bin/run.sh"}]`)
	installSame(t, s.Get("/files/kiln/bin/run.sh").Body, "X\nb\nY\n")
	expect(t, changeSkill(s.Caller, rig.Vars{"id": id, "base": 2, "files": putFile("bin/run.sh", "Z\nb\nc\n")}),
		"errors.0.extensions.unmerged.conflicts", `[{"file":"bin/run.sh","line":1,"theirs":"X\n","yours":"Z\n"}]`,
		"errors.0.extensions.unmerged.files", `{"bin/run.sh":"Z\nb\nY\n"}`, "errors.0.extensions.unmerged.base", "4")

	for code, files := range map[string][]rig.Vars{
		"INVALID":   putFile("../../etc/x", "x"),
		"NOT_FOUND": {{"path": "missing", "remove": true}},
	} {
		expectCode(t, changeSkill(s.Caller, rig.Vars{"id": id, "files": files}), code)
	}
	expectCode(t, changeSkill(s.Caller, rig.Vars{"id": id, "files": []rig.Vars{{"path": "neither"}}}), "INVALID")
	expect(t, changeSkill(s.Caller, rig.Vars{"id": id, "files": putFile("empty", "")}), "data.c.skill.files.1.path",
		"empty")
	expect(t, changeSkill(s.Caller, rig.Vars{"id": id, "files": []rig.Vars{{"path": "bin/run.sh", "remove": true}}}),
		"data.c.skill.files", `[{"executable":false,"path":"empty"}]`)
}

func TestAProposalThatConflictsWithALaterRevisionIsNotUpdatedUntilItsAuthorSettlesIt(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	id := ann.Create("kiln", "d", threeSteps)
	expectCode(t, changeSkill(bob, rig.Vars{"id": id, "markdown": kilnWith("Other."), "when": "NEVER"}), "FORBIDDEN")
	proposal := changeSkill(bob, rig.Vars{
		"id": id, "markdown": kilnWith("Load.\n\nFire hot.\n\nCool.\n"),
	}).At("data.c.proposal.id")
	expect(t, changeSkill(bob, rig.Vars{"id": id, "files": putFile("a.txt", "a")}),
		"data.c.proposal.id", proposal, "data.c.proposal.skill.body", "Load.\n\nFire hot.\n\nCool.\n")
	ann.SetBody(id, "Load.\n\nFire low.\n\nCool slowly.\n")

	author := installLogin(t, bob)
	refused := author.run(kilnWith("Load gently.\n\nFire hot.\n\nCool.\n"), "edit", proposal, "--file", "-")
	assertContains(t, refused.err, "SKILL.md:8\n  Yours:\n    Fire hot.\n  Theirs:\n    Fire low.")
	_, again, _ := strings.Cut(strings.TrimSpace(refused.err), "then run: skillgraph ")
	author.must(strings.Fields(again)...)
	expect(t, bob.Must(`query($id: ID!) { proposal(id: $id) { base conflict skill { body files { path } } } }`,
		rig.Vars{"id": proposal}),
		"data.proposal",
		`{"base":2,"conflict":null,"skill":{"body":"Load gently.\n\nFire hot.\n\nCool slowly.\n","files":[{"path":"a.txt"}]}}`)
}

func TestARefusedSaveLeavesAnArchivedSkillArchived(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id := s.Create("kiln", "d", threeSteps)
	s.Create("glaze", "d", "")
	s.Must(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`, rig.Vars{"id": id})
	form := url.Values{
		"revision": {"1"}, "unarchive": {"1"}, "markdown": {"---\nname: glaze\ndescription: d\n---\nNew."},
	}
	assertContains(t, postForm(s.Caller, "/skills/"+id+"/edit", form), "clashes with")
	expect(t, s.Must(`query($id: ID!) { skill(id: $id) { name archived provenance { revision } } }`,
		rig.Vars{"id": id}),
		"data.skill", `{"archived":true,"name":"kiln","provenance":{"revision":2}}`)
}

func TestUndoShowsWhatItCannotTakeBack(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id := s.Create("kiln", "d", "1. Build.\n2. Ship.\n")
	s.SetBody(id, "1. Build.\n2. Back up.\n3. Ship.\n")
	s.SetBody(id, "1. Build.\n2. Back up.\n3. Ship it.\n")
	assertContains(t, s.Get("/skills/"+id+"/edit?undo=2").Body, "was changed again later", "Back up", "<ins>")
}

func TestALargeBatchIsApprovedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	var skills []rig.Vars
	for i := range 210 {
		skills = append(skills, rig.Vars{"name": fmt.Sprint("s", i), "description": "d", "body": ""})
	}
	bob.Must(`mutation($skills: [ImportSkillInput!]!) { importSkills(skills: $skills, propose: true) { version } }`,
		rig.Vars{"skills": skills})
	first := ann.Must(`{ proposals(first: 1) { nodes { batch name } } }`, nil)
	reviewer, batch := installLogin(t, ann), first.At("data.proposals.nodes.0.batch")
	reviewer.must("proposal", "show", batch)

	ann.Create(first.At("data.proposals.nodes.0.name"), "Takes the name of the last to be approved.", "")
	assertContains(t, reviewer.exits(1, "proposal", "approve", batch), "has gained a skill")
	expect(t, ann.Must(`{ skills { totalCount } }`, nil), "data.skills.totalCount", "1")
}

func TestASecondEditKeepsWhatTheOpenProposalHas(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id := s.User("ann", skill.Editor).Create("kiln", "d", "a\nb\nc\n")
	bob := s.User("bob", skill.Reader)
	expectCode(t, changeSkill(bob, rig.Vars{"id": id, "base": 1, "markdown": kilnWith("X\nb\nc\n")}), "")
	expect(t, changeSkill(bob, rig.Vars{"id": id, "base": 1, "markdown": kilnWith("a\nb\nY\n")}),
		"data.c.proposal.skill.body", "X\nb\nY\n")
	expectCode(t, changeSkill(bob, rig.Vars{"id": id, "base": 1, "markdown": kilnWith("Z\nb\nc\n")}), "CONFLICT")
}

func TestEditingAProposalUndoesNoRetirementAndReplacesNoNamesake(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	id := ann.Create("kiln", "d", "a\n")
	change := changeSkill(bob, rig.Vars{"id": id, "markdown": kilnWith("b\n")}).At("data.c.proposal.id")
	ann.Must(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`, rig.Vars{"id": id})
	expectCode(t, changeSkill(bob, rig.Vars{"id": change, "markdown": kilnWith("c\n")}), "CONFLICT")

	const glaze = "---\nname: glaze\ndescription: d\n---\n\nMine.\n"
	fresh := bob.Must(`mutation { importSkills(propose: true, skills: [{name: "glaze", description: "d", body: "Mein."}]) {
		results { proposal { id } } } }`, nil).At("data.importSkills.results.0.proposal.id")
	ann.Create("glaze", "d", "Theirs.\n")
	expect(t, changeSkill(bob, rig.Vars{"id": fresh, "markdown": glaze}),
		"errors.0.extensions.unmerged.conflicts.0.theirs", "Theirs.\n")
	expect(t, changeSkill(bob, rig.Vars{"id": fresh, "markdown": glaze, "base": 1}), "data.c.proposal.base", "1")
}
