package skillmd

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// A Secret is a credential, as one would look for it in other texts.
type Secret struct {
	// Kind is what it looks like, such as "a GitHub token".
	Kind string
	// Text must never be shown.
	Text string
}

// Secrets returns the credentials that lint finds in a file or a text, up to maxDangers of each kind.
func Secrets(data []byte) (secrets []Secret) {
	text, isText := scannable(data)
	for _, c := range credentials() {
		if !isText || !c.mayBeIn(text) {
			continue
		}
		for _, at := range c.pattern.FindAllStringIndex(text, maxDangers) {
			found := text[at[0]:at[1]]
			if c.kind == privateKey {
				found = lineOfKey(text[at[1]:])
			}
			if found != "" && looksReal(found) {
				secrets = append(secrets, Secret{c.kind, strings.Clone(found)})
			}
		}
	}
	return secrets
}

var base64Line = lazy.Regexp(`[A-Za-z0-9+/]{40,}`)

// lineOfKey returns the middle line of the key that a text starts with; empty if it has none.
// The first lines are alike in all keys of a type, and the whole key differs by how it is indented or quoted.
func lineOfKey(text string) string {
	const longestKey, usualLine = 16 << 10, 64
	key, _, _ := strings.Cut(text[:min(len(text), longestKey)], "-----")
	lines := base64Line().FindAllString(strings.ReplaceAll(key, `\n`, "\n"), -1)
	if lines == nil {
		return ""
	}
	line := lines[len(lines)/2]
	extra := max(0, len(line)-usualLine)
	return line[extra/2 : len(line)-extra/2]
}
