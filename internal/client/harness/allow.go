package harness

import (
	"fmt"
	"slices"
	"strings"
)

var (
	// cacheCommands change nothing in the registry, and write only to Skillgraph's cache.
	cacheCommands = []string{"get", "match", "list", "path"}
	// readCommands add one that stays in a sandbox, since its --output makes a file. It reads from the cache there.
	readCommands = append(slices.Clip(cacheCommands), "file")
)

// An AllowList is a list in a harness's settings, and the rules that it gets.
type AllowList struct {
	Section, Name string
	Rules         []string
}

func rulesFor(form string, commands ...string) (rules []string) {
	for _, command := range commands {
		rules = append(rules, fmt.Sprintf(form, command))
	}
	return rules
}

func quotedList(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }
