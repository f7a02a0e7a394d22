package skill

import (
	"slices"
	"testing"
)

func TestAPatternExcludesASkillHoweverItIsTyped(t *testing.T) {
	excludes := func(patterns ...string) bool {
		return Exclusions{}.Then(patterns...).Excludes([]string{"PDF Tools"}, []string{"skills/drafts/pdf"})
	}
	for _, pattern := range []string{
		"PDF Tools", "pdf-tools", "pdf", "PDF*", "drafts", "./skills/drafts/", "skills/*/pdf", `skills\drafts`,
		"**/drafts/**", "skills/drafts/pdf/SKILL.md", "/skills", "*",
	} {
		if !excludes(pattern) || excludes(pattern, "!"+pattern) || excludes(pattern, "!pdf") {
			t.Errorf("%q does not exclude the skill, or cannot be taken back", pattern)
		}
	}
	for _, pattern := range []string{"pd", "tools", "drafts/skills", "skills/pdf"} {
		if excludes(pattern) {
			t.Errorf("%q excludes the skill", pattern)
		}
	}
}

func TestACheckpointReplacesThoseInsideItsFolder(t *testing.T) {
	var all Checkpoints
	for _, c := range []Checkpoint{
		{URL: "https://h/a", Dir: "x/y", Commit: "1"}, {URL: "https://h/b", Commit: "2"},
		{URL: "https://h/a", Commit: "3"}, {URL: "git@h:a.git", Dir: "x", Commit: "4", Exclude: []string{"e"}},
	} {
		all, _ = all.With(c)
	}
	for dir, want := range map[string][]string{"": {"3", "4"}, "x/y": {"4"}, "z": {"3"}} {
		var got []string
		for _, c := range all.Overlapping(Source{URL: "https://h/a", Dir: dir}) {
			got = append(got, c.Commit)
			if len(c.Exclude) != 1 {
				t.Errorf("commit %s excludes %q", c.Commit, c.Exclude)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q follows %q, want %q", dir, got, want)
		}
	}
}
