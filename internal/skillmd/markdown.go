package skillmd

import (
	"cmp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var (
	// unfencedKeys finds a first paragraph that is frontmatter without its fences.
	unfencedKeys = lazy.Regexp(`(?i)\A(?:[ \t]*(?:#.*)?\n)*((?:name|description):(?:.+\n?)+)`)
	taggedKey    = lazy.Regexp(`<(name|description)>([^<]+)</`)
	// notProse matches a paragraph of badges and images, and a table.
	notProse = lazy.Regexp(`^(?:\[?!\[|\|)`)
	loneTag  = lazy.Regexp(`^\\?</?[\w-]+>$`)
	// boldLine is a heading in all but syntax; boldLabel starts a field such as "**Version:** 2".
	boldLine  = lazy.Regexp(`^\*\*[^*]*[^*.。!]\*\*$`)
	boldLabel = lazy.Regexp(`^\*\*[^*]+(?::\*\*|\*\*:)`)
)

// unfencedHeader finds the name and description of a file that states them without frontmatter.
// The body keeps them too.
func unfencedHeader(text string) map[string]entry {
	text = text[:min(len(text), skill.MaxFrontmatterBytes)]
	var entries []entry
	if m := unfencedKeys().FindStringSubmatchIndex(text); m != nil {
		// If it is no header, it is prose.
		entries, _ = new(Document).readEntries(text[m[2]:m[3]], lineAt(text, m[2]), 0)
	} else if strings.HasPrefix(strings.TrimSpace(text), "<") {
		for _, m := range taggedKey().FindAllStringSubmatch(text, 2) {
			entries = append(entries, entry{key: m[1], value: m[2], line: 1})
		}
	}
	header := map[string]entry{}
	for _, e := range entries {
		if key := canonicalKey(e.key); key == keyName || key == keyDescription {
			header[key] = e
		}
	}
	return header
}

// walkMarkdown visits each node of a Markdown text, in order, until visit returns false.
func walkMarkdown(source []byte, visit func(ast.Node) bool) {
	if !IsQuickToParse(source) {
		return
	}
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)),
		func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && !visit(node) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		}) // the walker returns no error
}

// firstParagraph returns body's first paragraph or list item of prose, on one line; failing that, its first heading.
func firstParagraph(body string) string {
	const enough = 16 << 10
	source := []byte(strings.ToValidUTF8(body[:min(len(body), enough)], ""))
	var paragraph, heading string
	walkMarkdown(source, func(node ast.Node) bool {
		switch node.Kind() {
		case ast.KindHeading:
			heading = cmp.Or(heading, blockText(node, source))
		case ast.KindFencedCodeBlock: // what follows speaks of the code, so the title says more
			return heading == ""
		case ast.KindParagraph, ast.KindTextBlock:
			if prose := blockText(node, source); boldLine().MatchString(prose) {
				heading = cmp.Or(heading, strings.Trim(prose, "*"))
			} else if !notProse().MatchString(prose) && !isFields(node, source) && !introducesCode(node, prose) {
				paragraph = prose
			}
		}
		return paragraph == ""
	})
	return cmp.Or(paragraph, heading)
}

// introducesCode reports whether a block is only a few words that label the code after it.
func introducesCode(block ast.Node, prose string) bool {
	const fewWords = 30
	next := block.NextSibling()
	return next != nil && next.Kind() == ast.KindFencedCodeBlock && strings.HasSuffix(prose, ":") &&
		len(prose) < fewWords
}

// isFields reports whether a block is labelled facts, one to a line or to a list item, and so says nothing of purpose.
func isFields(block ast.Node, source []byte) bool {
	lines := block.Lines().Sliced(0, block.Lines().Len())
	for _, line := range lines {
		if !boldLabel().Match(line.Value(source)) {
			return false
		}
	}
	return len(lines) > 1 || block.Parent().Kind() == ast.KindListItem
}

func blockText(block ast.Node, source []byte) string {
	var lines []string
	for _, segment := range block.Lines().Sliced(0, block.Lines().Len()) {
		if line := strings.TrimSpace(string(segment.Value(source))); !loneTag().MatchString(line) {
			lines = append(lines, line)
		}
	}
	return skill.OneLine(strings.Join(lines, " "))
}
