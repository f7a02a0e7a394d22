package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

var helpRow = regexp.MustCompile(`(?m)^  (\w+)  +[A-Z]`)

func helpRows(text string) (names []string) {
	for _, row := range helpRow.FindAllStringSubmatch(text, -1) {
		names = append(names, row[1])
	}
	return names
}

func TestTheHelpShowsAFewCommandsAndLeadsToEveryOtherWithItsExamples(t *testing.T) {
	t.Parallel()
	u := installLoggedOut(t)
	first, topics, _ := strings.Cut(u.must("--help"), "help TOPIC")
	if shown := helpRows(first); len(shown) < 10 || len(shown) > 16 {
		t.Errorf("the first page shows %d commands: %v", len(shown), shown)
	}
	var pages string
	for _, topic := range helpRows(topics) {
		pages += u.must("help", topic)
	}
	for _, heading := range regexp.MustCompile("(?m)^## `skillgraph((?: [a-z]+\\b)+)[ `]").
		FindAllStringSubmatch(u.must("reference"), -1) {
		words := strings.Fields(heading[1])
		assertContains(t, pages, "\n  "+words[0]+" ")
		help := u.must(append(words, "--help")...)
		found := regexp.MustCompile(`(?m)^  (?:.*[ (])?skillgraph(`+heading[1]+`\b[^|<)\n]*)`).
			FindAllStringSubmatch(help[strings.Index(help, "Examples:")+1:], -1)
		if !strings.Contains(help, "Examples:") || found == nil {
			t.Errorf("%s has no example", heading[1])
		}
		for _, example := range found {
			args, err := shellquote.Split(example[1])
			u.check(err)
			u.must(append(args, "--help")...) // a flag that does not exist would fail
		}
	}
}

func TestCommandsAnswerToTheVerbsThatPeopleGuess(t *testing.T) {
	t.Parallel()
	u := installNewUser(t)
	u.write(u.project+"/kiln/SKILL.md", "---\nname: kiln\ndescription: Fire glazed stoneware.\n---\nCone six.\n")
	u.must("collection", "create", "studio")
	u.must("import", "kiln")
	assertContains(t, u.must("show", "kiln"), "Cone six.")
	assertContains(t, u.must("search", "fire stoneware"), "Cone six.")
	assertContains(t, u.must("collection", "get", "studio"), "studio")
	assertContains(t, u.exits(2, "collection", "remove", "studio"), "collection remove NAME USER")
	assertContains(t, u.exits(1, "remove", "studio"), "`skillgraph collection delete studio --force`")
	assertContains(t, u.must("remove", "kiln", "--yes"), `Deleted "kiln"`)
}
