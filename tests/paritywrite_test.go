package tests

import (
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A writeSurface makes the same changes as the others, in its own way. Each returns all that its user is told.
type writeSurface struct {
	// edit saves a SKILL.md that began from a revision.
	edit    func(t *testing.T, c rig.Caller, id string, base int, markdown string) string
	teach   func(t *testing.T, c rig.Caller, id, task string) string
	archive func(t *testing.T, c rig.Caller, id string) string
}

func postForm(c rig.Caller, path string, form url.Values) string {
	return c.Send("POST", path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded").Body
}

// runAs runs a command with a caller's token, and a home of its own.
func runAs(t *testing.T, c rig.Caller, input string, args ...string) string {
	u := &installUser{T: t, program: rig.Binary(t), home: t.TempDir(), project: t.TempDir()}
	u.env = []string{"HOME=" + u.home, "SKILLGRAPH_URL=" + c.URL, "SKILLGRAPH_TOKEN=" + c.Token, rig.PatientProgram}
	r := u.run(input, args...)
	return r.out + r.err
}

var writeSurfaces = map[string]writeSurface{
	"CLI": {
		edit: func(t *testing.T, c rig.Caller, id string, base int, markdown string) string {
			return runAs(t, c, markdown, "edit", id, "--file", "-", "--base", strconv.Itoa(base))
		},
		teach:   func(t *testing.T, c rig.Caller, id, task string) string { return runAs(t, c, "", "teach", id, task) },
		archive: func(t *testing.T, c rig.Caller, id string) string { return runAs(t, c, "", "archive", id) },
	},
	"GraphQL": {
		edit: func(_ *testing.T, c rig.Caller, id string, base int, markdown string) string {
			return c.Ask(`mutation($id: ID!, $base: Int, $text: String) { changeSkill(id: $id, baseRevision: $base, markdown: $text) { merged } }`,
				rig.Vars{"id": id, "base": base, "text": markdown}).Body
		},
		teach: func(_ *testing.T, c rig.Caller, id, task string) string {
			return c.Ask(`mutation($id: ID!, $add: [String!]) { teachSkill(id: $id, add: $add, proposeWhen: IF_NEEDED) { skill { id } } }`,
				rig.Vars{"id": id, "add": []string{task}}).Body
		},
		archive: func(_ *testing.T, c rig.Caller, id string) string {
			return c.Ask(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`, rig.Vars{"id": id}).Body
		},
	},
	"MCP": {
		edit: func(t *testing.T, c rig.Caller, id string, base int, markdown string) string {
			return mcpOverHTTP(t, c).call("save_skill", rig.Vars{
				"name": id, "expected_revision": base, "markdown": markdown,
			})
		},
		teach: func(t *testing.T, c rig.Caller, id, task string) string {
			return mcpOverHTTP(t, c).call("teach_skill", rig.Vars{"name": id, "add": []string{task}})
		},
		archive: func(t *testing.T, c rig.Caller, id string) string {
			return mcpOverHTTP(t, c).call("archive_skill", rig.Vars{"name": id})
		},
	},
	"console": {
		edit: func(_ *testing.T, c rig.Caller, id string, base int, markdown string) string {
			return postForm(c, "/skills/"+id+"/edit", url.Values{
				"revision": {strconv.Itoa(base)}, "markdown": {markdown},
			})
		},
		teach: func(_ *testing.T, c rig.Caller, id, task string) string {
			return postForm(c, "/skills/"+id+"/teach", url.Values{"add": {task}})
		},
		archive: func(_ *testing.T, c rig.Caller, id string) string {
			return postForm(c, "/skills/"+id+"/archive", url.Values{"confirm": {"1"}})
		},
	},
}

// A parityCase is one skill at revision 2, which changed its last step, and one person who tries to change it.
type parityCase struct {
	*testing.T
	admin, person rig.Caller
	surface       writeSurface
	id, name      string
}

func (c parityCase) edit(base int, body string) string {
	return c.surface.edit(c.T, c.person, c.id, base, "---\nname: "+c.name+"\ndescription: d\n---\n\n"+body)
}

// outcome says whether something is in the skill, in a proposal, or nowhere.
func (c parityCase) outcome(inSkill, inProposal string) string {
	now := c.admin.Must(`query($id: ID!) {
		skill(id: $id) { body examples archived }
		proposals(skill: $id) { nodes { skill { body } review { diff } } }
	}`, rig.Vars{"id": c.id})
	switch {
	case strings.Contains(now.At("data.skill"), inSkill):
		return "written"
	case strings.Contains(now.At("data.proposals.nodes.0"), inProposal):
		return "proposed"
	}
	return "refused"
}

func TestTheSameChangeHasTheSameOutcomeOnEverySurface(t *testing.T) {
	t.Parallel()
	// These are the outcomes in the commons, in a team's collection, and in one under review.
	for role, outcomes := range map[string][3]string{
		"read-only":  {"refused", "refused", "refused"},
		"reader":     {"proposed", "proposed", "proposed"},
		"editor":     {"written", "proposed", "proposed"},
		"maintainer": {"written", "written", "proposed"},
		"admin":      {"written", "written", "proposed"},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			s := rig.Start(t, server.Config{NoSeeds: true})
			admin := s.User("root", skill.Admin)
			person := newToken(admin, `user: "pat", `+map[string]string{
				"read-only": "role: ADMIN, readOnly: true", "reader": "role: READER",
				"editor": "role: EDITOR", "maintainer": "role: EDITOR", "admin": "role: ADMIN",
			}[role])
			for i, collection := range []string{"commons", "team", "reviewed"} {
				if i > 0 {
					admin.Must(`mutation($name: String!, $is: Boolean!) {
						createCollection(name: $name) { name }
						addMember(collection: $name, user: "pat", maintainer: $is) { name }
					}`, rig.Vars{"name": collection, "is": role == "maintainer"})
				}
				var cases []parityCase
				for name, surface := range writeSurfaces {
					c := parityCase{T: t, admin: admin, person: person, surface: surface, name: collection + "-" + name}
					c.id = admin.Create(c.name, "d", threeSteps, "collection", collection)
					admin.SetBody(c.id, "Load.\n\nFire.\n\nCool slowly.\n")
					cases = append(cases, c)
				}
				setReview(admin, collection, collection == "reviewed")
				for _, c := range cases {
					c.tryEachChange(outcomes[i])
				}
			}
		})
	}
}

func (c parityCase) tryEachChange(want string) {
	check := func(change, told, got, want string) {
		if got != want {
			c.Errorf("%s: %s was %s, want %s\n%.2000s", c.name, change, got, want, told)
		}
	}
	told := c.edit(1, "Load.\n\nFire.\n\nCool quickly.\n")
	check("a conflicting edit", told, c.outcome("quickly", "quickly"), "refused")
	if want != "refused" {
		assertContains(c.T, told, "conflicts with revision 2", "quickly", "slowly")
	}

	const merged = `Load gently.\n\nFire.\n\nCool slowly.`
	told = c.edit(1, "Load gently.\n\nFire.\n\nCool.\n")
	check("a stale edit", told, c.outcome(merged, merged), want)

	told = c.surface.teach(c.T, c.person, c.id, "bake the clay")
	check("an example", told, c.outcome("bake the clay", "bake the clay"), want)

	// No surface turns an archiving into a proposal unasked.
	told = c.surface.archive(c.T, c.person, c.id)
	check("archiving", told, c.outcome(`"archived":true`, "-Fire."), strings.Replace(want, "proposed", "refused", 1))
	if !strings.Contains(c.name, "CLI") {
		assertLacks(c.T, told, "`skillgraph ", " --")
	}
}
