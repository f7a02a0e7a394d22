package tests

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const mcpKiln = `---
name: kiln
description: Fire pots.
not_for: Baking bread.
slash: fire
user_facing: true
tool_whitelist: [get_node]
license: MIT
metadata: {team: studio}
---
1. Load it.

   <!-- rule: saving -->
`

func mcpAuthor(t *testing.T) (mcpSession, func() rig.Reply) {
	registry := rig.Start(t, server.Config{})
	s := mcpOverHTTP(t, registry.Caller)
	assertContains(t, s.call("save_skill", rig.Vars{"markdown": mcpKiln}), "revision 1")
	id := registry.Must(`{ skill(name: "kiln") { id } }`, nil).At("data.skill.id")
	return s, func() rig.Reply {
		return registry.Must(
			`query($id: ID) { skill(id: $id) { name notFor slash userFacing toolWhitelist frontmatter body } }`,
			rig.Vars{"id": id},
		)
	}
}

func TestSavingTheDeliveredTextOverMCPLosesNothing(t *testing.T) {
	t.Parallel()
	s, stored := mcpAuthor(t)
	want := strings.Replace(stored().Body, "Load it.", "Load it slowly.", 1)
	_, delivered, _ := strings.Cut(s.call("get_skill", rig.Vars{"name": "kiln"}), "Description: Fire pots.\n\n")
	delivered, _, _ = strings.Cut(delivered, "=== END")
	edited := "---\nname: kiln\ndescription: Fire pots.\n---\n" +
		strings.Replace(delivered, "Load it.", "Load it slowly.", 1)
	out := s.call("save_skill", rig.Vars{"markdown": edited, "expected_revision": 1})
	assertContains(t, out, "revision 2")
	assertLacks(t, out, "is gone")
	installSame(t, stored().Body, want)

	assertContains(t, s.call("get_skill", rig.Vars{"name": "kiln", "source": true}), "not_for:",
		"<!-- rule: saving -->", "BEGIN SKILL")
	assertContains(t,
		s.call("save_skill", rig.Vars{"name": "kiln", "markdown": "---\nslash: ''\n---\nNew.", "expected_revision": 2}),
		"<!-- rule: saving --> is gone")
	assertContains(t, stored().Body, `"slash":null`, "Baking bread.")
	s.call("save_skill", rig.Vars{
		"name": "kiln", "markdown": "---\ndescription: Bare.\n---\nNew.", "expected_revision": 3, "exact": true,
	})
	assertContains(t, stored().Body, `"name":"kiln"`, `"notFor":null`, `"frontmatter":null`, `"userFacing":false`)
}

func TestARenameOverMCPNeverOverwritesAnotherSkill(t *testing.T) {
	t.Parallel()
	s, stored := mcpAuthor(t)
	s.call("save_skill", rig.Vars{"markdown": "---\nname: oven\ndescription: Bake.\n---\nKnead."})
	renamed := func(name string) string { return strings.Replace(mcpKiln, "name: kiln", "name: "+name, 1) }
	assertContains(t, s.call("save_skill", rig.Vars{"markdown": renamed("oven"), "expected_revision": 1}),
		"failed: CONFLICT", `looks like that of "kiln"`)
	assertContains(t,
		s.call("save_skill", rig.Vars{"markdown": renamed("oven"), "expected_revision": 1, "name": "kiln"}),
		"failed: CONFLICT", "clashes")
	assertContains(t, s.call("save_skill", rig.Vars{"markdown": renamed("furnace"), "expected_revision": 1}),
		"failed: NOT_FOUND", "present name")
	assertContains(t, s.call("get_skill", rig.Vars{"name": "oven"}), "Knead.", "revision=1")
	s.call("save_skill", rig.Vars{"markdown": renamed("furnace"), "expected_revision": 1, "name": "kiln"})
	expect(t, stored(), "data.skill.name", "furnace")
}

func TestMCPReadsAFileInAnEnvelopeWithoutHiddenCharactersAndInParts(t *testing.T) {
	t.Parallel()
	registry := rig.Start(t, server.Config{NoSeeds: true})
	long := strings.Repeat("釉", 20_000) + "."
	syncPublish(registry.Caller, "kiln", long, "odd.md", "a\x1b[31mb\u202ec\U000e0041", "long.md", long)
	s := mcpOverHTTP(t, registry.Caller)
	assertContains(t, s.call("read_skill_file", rig.Vars{"name": "kiln", "path": "odd.md"}), "BEGIN SKILL",
		"are left out", "\nabc\n")
	assertContains(t, s.call("get_skill", rig.Vars{"name": "kiln"})[:500], "may be cut", "read_skill_file")
	for _, path := range []string{"long.md", "SKILL.md"} {
		read := ""
		for next := []string{"", "0"}; next != nil; {
			offset, _ := strconv.Atoi(next[1])
			part := s.call("read_skill_file", rig.Vars{"name": "kiln", "path": path, "offset": offset})
			read += regexp.MustCompile(`釉+\.?`).FindString(part)
			if next = regexp.MustCompile(`the offset (\d+)`).FindStringSubmatch(part); len(part) > delivery.LongBytes {
				t.Errorf("a part has %d bytes", len(part))
			}
		}
		installSame(t, read, long)
	}
}
