package registry

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// shipping returns one built-in of each kind, and any more skills, all with the given text.
func shipping(generation int, text string, more ...string) skill.Seeds {
	seeds := skill.Seeds{Generation: generation, Definitions: skill.Definitions{
		Tools:   []skill.Tool{{Name: "tool", Handler: "tool", CLICommand: text}},
		Rules:   []skill.Rule{{ID: "rule", CLI: text}},
		Schemas: []skill.EntitySchema{{Name: "schema", Description: text, Definition: "{}"}},
	}}
	for _, name := range append(more, "built-in") {
		seeds.Skills = append(seeds.Skills, sample(name, text))
	}
	return seeds
}

func seeded(t testing.TB, location string, seeds skill.Seeds) *Session {
	t.Helper()
	return must(start(t, location, Options{Options: replica.Options{LocalUser: true}, Seeds: seeds}).Authenticate(""))
}

// texts returns the text of each live built-in that shipping makes: skill, tool, rule and schema.
func texts(s *Session) []string {
	tool, _ := s.View().Definitions().Tool("tool")
	rule, _ := s.View().Definitions().Rule("rule")
	schema, _ := s.View().Definitions().Schema("schema")
	if tool.Archived {
		tool.CLICommand = ""
	}
	return []string{listing(s)["built-in"], tool.CLICommand, rule.CLI, schema.Description}
}

func TestUntouchedBuiltInsFollowTheShippedTextForwardOnly(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		position := seeded(t, location, shipping(1, "one")).registry.Health().Position
		same(t, seeded(t, location, shipping(1, "one")).registry.Health().Position, position)
		same(t, seeded(t, location, shipping(2, "one")).registry.Health().Position, position)
		same(t, texts(seeded(t, location, shipping(3, "three"))), []string{"three", "three", "three", "three"})

		older := seeded(t, location, shipping(2, "one", "dropped"))
		same(t, texts(older), []string{"three", "three", "three", "three"})
		same(t, older.View().Len(), 1)
		same(t, actions(t, older, "built-in"), "SEEDED SEEDED")
	})
}

func TestEditedBuiltInsStayAsTheirUserLeftThem(t *testing.T) {
	location, ctx := storetest.SQLite(t), t.Context()
	s := seeded(t, location, shipping(1, "one"))
	same(t, must(s.update(ctx, idOf(s, "built-in"), nil, withBody("mine"))).Skill.Origin, skill.BuiltInEdited)
	must(s.define(ctx, PutTool("tool", func(tool *skill.Tool) { tool.CLICommand = "mine" })))
	same(t, s.Definitions().PutRule(ctx, &skill.Rule{ID: "rule", CLI: "mine"}), nil)
	same(t, failure(s.define(ctx,
		PutSchema(skill.EntitySchema{Name: "schema", Description: "mine", Definition: "{}"}))), nil)
	same(t, texts(seeded(t, location, shipping(2, "two"))), []string{"mine", "mine", "mine", "mine"})
}

func TestRemovedAndRenamedBuiltInsDoNotComeBack(t *testing.T) {
	location, ctx := storetest.SQLite(t), t.Context()
	s := seeded(t, location, shipping(1, "one", "archived", "renamed"))
	must(s.remove(ctx, idOf(s, "built-in"), nil))
	must(s.do(ctx, skill.Archived, idOf(s, "archived")))
	must(s.update(ctx, idOf(s, "renamed"), nil, func(c *skill.Content) { c.Name = "mine" }))
	must(s.define(ctx, ArchiveTool("tool")))
	must(s.Definitions().DeleteRule(ctx, "rule"))
	must(s.define(ctx, DeleteSchema("schema")))
	for generation, text := range []string{"one", "two"} {
		s = seeded(t, location, shipping(generation+1, text, "archived", "renamed"))
		same(t, texts(s), []string{"", "", "", ""})
		same(t, listing(s), map[string]string{"mine": "one"})
	}
}

func TestANewBuiltInYieldsToAUsersSkillOfThatName(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		create(t, seeded(t, location, shipping(1, "one")), skill.Commons, sample("Taken", "mine"))
		same(t, listing(seeded(t, location, shipping(2, "two", "taken", "free"))), map[string]string{
			"Taken": "mine", "free": "two", "built-in": "two",
		})
	})
}

func TestResetBringsBackTheShippedTextAndItFollowsAgain(t *testing.T) {
	location, ctx := storetest.SQLite(t), t.Context()
	s := seeded(t, location, shipping(1, "one"))
	id := idOf(s, "built-in")
	must(s.update(ctx, id, nil, withBody("mine")))
	must(s.remove(ctx, id, nil))
	refused(t, failure(s.do(ctx, skill.Reset, create(t, s, skill.Commons, sample("own", "")))), skill.Invalid,
		"not a built-in")

	reset := must(seeded(t, location, shipping(2, "two")).do(ctx, skill.Reset, id)).Skill
	same(t, []any{reset.Body(), reset.Origin, reset.Live()}, []any{"two", skill.BuiltIn, true})
	same(t, listing(seeded(t, location, shipping(3, "three")))["built-in"], "three")
}

func TestResetClearsTheEditedMarkWhenAnEditWasShippedLater(t *testing.T) {
	location := storetest.SQLite(t)
	s := seeded(t, location, shipping(1, "one"))
	id := must(s.update(t.Context(), idOf(s, "built-in"), nil, withBody("two"))).Skill.ID
	same(t, must(seeded(t, location, shipping(2, "two")).do(t.Context(), skill.Reset, id)).Skill.Origin, skill.BuiltIn)
}

func TestSkippingSeedsLeavesTheDatabaseEmpty(t *testing.T) {
	same(t, start(t, storetest.SQLite(t), Options{Seeds: shipping(1, "one"), SkipSeeding: true}).Health().Position, 0)
}
