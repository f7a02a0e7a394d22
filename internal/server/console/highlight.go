package console

import (
	"fmt"
	"html"
	"html/template"
	"path"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// languages has the name of a lexer for each extension, and for each word that may open a fence.
// It is a short list because a lexer stays in memory once it has been used.
var languages = map[string]string{
	"bash": "bash", "sh": "bash", "shell": "bash", "zsh": "bash", "c": "c", "h": "c", "cpp": "c++", "cc": "c++",
	"c++": "c++", "cs": "c#", "csharp": "c#", "css": "css", "scss": "scss", "diff": "diff", "patch": "diff",
	"dockerfile": "docker", "go": "go", "graphql": "graphql", "gql": "graphql", "hcl": "terraform", "tf": "terraform",
	"terraform": "terraform", "html": "html", "ini": "ini", "java": "java", "js": "javascript", "mjs": "javascript",
	"cjs": "javascript", "javascript": "javascript", "jsx": "react", "json": "json", "jsonc": "json", "kt": "kotlin",
	"kotlin": "kotlin", "lua": "lua", "makefile": "makefile", "md": "markdown", "mdx": "markdown",
	"markdown": "markdown", "php": "php", "ps1": "powershell", "powershell": "powershell", "py": "python",
	"python": "python", "r": "r", "rb": "ruby", "ruby": "ruby", "rs": "rust", "rust": "rust", "sql": "sql",
	"swift": "swift", "toml": "toml", "ts": "typescript", "tsx": "typescript", "typescript": "typescript",
	"xml": "xml", "xsd": "xml", "svg": "xml", "yaml": "yaml", "yml": "yaml",
}

// A highlighter colours the code of one text, until it has had its share of time. The rest stays plain.
type highlighter struct{ deadline time.Time }

func newHighlighter() highlighter { return highlighter{time.Now().Add(time.Second)} }

// code returns a fence's text as HTML.
func (h highlighter) code(language, text string) string {
	var out strings.Builder
	for _, token := range h.tokens(language, text) {
		writeToken(&out, token)
	}
	return out.String()
}

// numbered returns a file's text as HTML, with an element for each line unless those are very many.
func (h highlighter) numbered(name, text string) template.HTML {
	text = reveal(text)
	if strings.Count(text, "\n") > 4*maxLines {
		return template.HTML(html.EscapeString(text)) //nolint:gosec // escaped
	}
	language := strings.TrimPrefix(extensionOf(name), ".")
	if language == "" {
		language = path.Base(name)
	}
	var out strings.Builder
	number, inLine := 0, false
	for _, token := range h.tokens(language, text) {
		for part := range strings.Lines(token.Value) {
			if !inLine {
				number++
				fmt.Fprintf(&out, `<span class="line" id="L%d">`, number)
			}
			writeToken(&out, chroma.Token{Type: token.Type, Value: part})
			if inLine = !strings.HasSuffix(part, "\n"); !inLine {
				out.WriteString("</span>")
			}
		}
	}
	if inLine {
		out.WriteString("</span>")
	}
	return template.HTML(out.String()) //nolint:gosec // writeToken escapes
}

// tokens together are exactly the text, whatever a lexer makes of it.
func (h highlighter) tokens(language, text string) (tokens []chroma.Token) {
	const maxBytes = 128 << 10
	rest := text
	defer func() {
		_ = recover() // a lexer reports a failure by a panic
		tokens = append(tokens, chroma.Token{Type: chroma.Text, Value: rest})
	}()
	name := languages[strings.ToLower(language)]
	if name == "" || len(text) > maxBytes || time.Now().After(h.deadline) {
		return nil
	}
	all, err := lexers.Get(name).Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil
	}
	for token := range all {
		after, isNext := strings.CutPrefix(rest, token.Value)
		if !isNext || time.Now().After(h.deadline) {
			break
		}
		tokens, rest = append(tokens, token), after
	}
	return tokens
}

func writeToken(out *strings.Builder, token chroma.Token) {
	if class := classOf(token.Type); class != "" && token.Value != "" {
		fmt.Fprintf(out, `<span class="%s">%s</span>`, class, html.EscapeString(token.Value))
	} else {
		out.WriteString(html.EscapeString(token.Value))
	}
}

func classOf(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Comment):
		return "t-comment"
	case t.InCategory(chroma.Keyword), t == chroma.OperatorWord, t == chroma.GenericDeleted:
		return "t-keyword"
	case t.InSubCategory(chroma.LiteralString), t == chroma.GenericInserted:
		return "t-string"
	case t.InSubCategory(chroma.LiteralNumber), t.InSubCategory(chroma.NameVariable), t == chroma.NameAttribute:
		return "t-value"
	case t.InSubCategory(chroma.NameFunction), t.InSubCategory(chroma.NameBuiltin), t == chroma.NameTag,
		t == chroma.NameClass, t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return "t-name"
	}
	return ""
}
