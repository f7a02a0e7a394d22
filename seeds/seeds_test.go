package seeds

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// generations holds the hash of the built-ins at each generation, from the first. Add to it; never edit it.
var generations = []string{
	"b7cf49048d0dba68926431a5e6233b55", "3c08e2446b586e4ded913808571f2026", "8fcdffad514a743c8b99e8b7f4501257",
	"688f988a3ca76d1bf9ea5de7825e780f", "50d47e518919b5a0d1971da71660423f", "bccc0a396a594b085717e1f190b2fd5a",
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load returns the built-ins, and what a caller sees of a registry that holds only them.
func load(t *testing.T) (skill.Seeds, *catalog.View) {
	t.Helper()
	seeds, err := Load()
	check(t, err)
	delta := skill.Delta{Definitions: seeds.Definitions}
	for _, content := range seeds.Skills {
		revision := skill.Revision{Content: content, ContentID: content.Identify(), Rules: seeds.Rules}
		delta.Skills = append(delta.Skills, skill.Skill{ID: "sk_" + content.Slug(), Revision: revision})
	}
	return seeds, catalog.Empty().Advance(delta).View(skill.Viewer{})
}

func TestTheGenerationRisesWithEveryChangeToABuiltIn(t *testing.T) {
	seeds, _ := load(t)
	var prints []string
	for _, s := range seeds.Skills {
		prints = append(prints, s.Identify().Fingerprint())
	}
	for _, tool := range seeds.Tools {
		prints = append(prints, tool.Fingerprint())
	}
	for _, rule := range seeds.Rules {
		check(t, rule.Validate())
		prints = append(prints, rule.Fingerprint())
	}
	for _, schema := range seeds.Schemas {
		check(t, schema.Validate())
		prints = append(prints, schema.Fingerprint())
	}
	slices.Sort(prints)
	if hash := skill.HashOf(prints...).String(); len(generations) != Generation || generations[Generation-1] != hash {
		t.Errorf("the built-ins changed: raise Generation to %d and append %q to generations", len(generations)+1, hash)
	}
}

func TestEveryToolRuleAndSchemaThatABuiltInNamesIsShipped(t *testing.T) {
	toolName := regexp.MustCompile(`\b[a-z]+(?:_[a-z]+)+\b`)
	frontmatterKeys := []string{"not_for", "user_facing"}
	_, view := load(t)
	for e := range view.Skills() {
		text := e.Instructions(skill.Agent) + e.Instructions(skill.CLI)
		for _, name := range append(toolName.FindAllString(text, -1), e.ListedTools()...) {
			delivered := slices.ContainsFunc(e.ToolCommands, func(c skill.ToolCommand) bool { return c.Tool == name })
			if !delivered && !slices.Contains(frontmatterKeys, name) {
				t.Errorf("%s names %s, and gets no command for it", e.Name, name)
			}
		}
		if missing := skill.RuleIDs(text); missing != nil || len(e.Schemas) != len(e.AppliesTo) {
			t.Errorf("%s lacks the rules %q or a schema among %q", e.Name, missing, e.AppliesTo)
		}
	}
}

func TestEachToolHasItsCommand(t *testing.T) {
	want := map[string]string{"route_clarify": ""}
	for program, commands := range map[string]map[string]string{
		"skillgraph": {
			"search_skills": "match", "get_skill": "get", "list_skills": "list", "read_skill_file": "file",
			"save_skill": "import", "archive_skill": "archive", "delete_skill": "delete", "get_skill_graph": "graph",
			"propose_skill": "propose", "get_proposal": "proposal show", "get_skill_usage": "usage",
			"report_skill": "report",
			"teach_skill":  "teach", "deprecate_skill": "deprecate", "recall_skill": "recall",
		},
		"nodespace": {
			"search_nodes": "query", "resolve_query": "query", "search_semantic": "search",
			"get_node": "node get", "create_node": "node create", "update_node": "node update",
			"delete_node":        "node delete",
			"update_task_status": "node set-status", "create_schema": "schema create", "update_schema": "schema update",
			"create_relationship": "relationship create", "get_related_nodes": "relationship get",
			"create_nodes_from_markdown": "import file",
			"list_conflicts":             "conflicts list", "get_conflict": "conflicts show",
			"dismiss_conflict":        "conflicts dismiss",
			"adopt_existing_conflict": "conflicts adopt", "merge_conflict": "conflicts merge",
			"get_workflow_state": "playbook get-workflow-state",
		},
	} {
		for tool, command := range commands {
			want[tool] = program + " " + command
		}
	}
	seeds, _ := load(t)
	got := map[string]string{}
	for _, tool := range seeds.Tools {
		got[tool.Name] = tool.CLICommand
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOwnToolsAreSkillgraphsAndDescribeTheirParameters(t *testing.T) {
	tools, err := OwnTools()
	if err != nil || len(tools) != 15 {
		t.Fatalf("got %d tools and %v", len(tools), err)
	}
	for _, tool := range tools {
		if !strings.HasPrefix(tool.CLICommand, "skillgraph ") || tool.ParameterSchema.Object()["type"] != "object" {
			t.Errorf("got %+v", tool)
		}
	}
}

func TestTheMenuOffersResearchAndReleaseNotes(t *testing.T) {
	_, view := load(t)
	menu, err := view.Chat().SlashCommands(nil)
	if err != nil || len(menu) != 2 || menu[0].Name != "release-notes" || menu[1].Name != "research" {
		t.Errorf("got %+v and %v", menu, err)
	}
}

func TestBuiltInsAreReadWithoutAFindingAndBundleNoFiles(t *testing.T) {
	check(t, fs.WalkDir(files, "skills", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if entry.Name() != skill.DocumentName {
			return fmt.Errorf("%s would not be seeded", name)
		}
		data, err := files.ReadFile(name)
		check(t, err)
		document, err := skillmd.Parse(data, "")
		check(t, err)
		if findings := document.Lint(nil); len(findings) > 0 {
			t.Errorf("%s: %v", name, findings)
		}
		return nil
	}))
}

func TestEachBuiltInReadsAsItsGoldenForBothAudiences(t *testing.T) {
	_, view := load(t)
	for e := range view.Skills() {
		for _, audience := range []skill.Audience{skill.Agent, skill.CLI} {
			golden := filepath.Join("testdata", e.Slug()+"."+strings.ToLower(string(audience))+".golden")
			got := view.Delivery(e, audience).Procedure()
			if *update {
				check(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			want, err := os.ReadFile(golden)
			check(t, err)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s differs; if that is meant, run go test ./seeds -update\n%s", golden, diff)
			}
		}
	}
}
