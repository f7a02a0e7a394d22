package console

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v3/lexers"
)

func TestHighlightingKeepsEveryCharacterAsText(t *testing.T) {
	const text = "#!/bin/sh\r\nif x = \"<b>&amp;\" /* open\n\n\t```go\n'é' <script> 12"
	spans := regexp.MustCompile(`</?span[^>]*>`)
	for language := range languages {
		bare := spans.ReplaceAllString(string(newHighlighter().numbered("a."+language, text)), "")
		if strings.Contains(bare, "<") || html.UnescapeString(bare) != text {
			t.Errorf("%s gives %q", language, bare)
		}
		if lexers.Get(languages[language]) == nil {
			t.Errorf("%s has no lexer", language)
		}
	}
}
