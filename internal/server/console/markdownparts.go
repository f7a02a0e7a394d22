package console

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// headingIDs gives headings the anchors that GitHub does, after a prefix that keeps them apart from the page's own ids.
type headingIDs map[string]int

var notInAnchor = lazy.Regexp(`\]\([^)]*\)|[^\pL\pN _-]`)

func anchorOf(heading string) string {
	return "section-" +
		strings.ReplaceAll(notInAnchor().ReplaceAllString(strings.ToLower(strings.TrimSpace(heading)), ""), " ", "-")
}

var namedElement = lazy.Regexp(`(?i)<\w+ [^<>]*?\b(?:id|name)=["']([^"'<>]+)["']`)

// anchorsIn returns an anchor for each element of some HTML that a link to a section may lead to.
func anchorsIn(markup []byte) string {
	var anchors strings.Builder
	for _, found := range namedElement().FindAllSubmatch(markup, -1) {
		fmt.Fprintf(&anchors, `<span id="%s"></span>`, anchorOf(string(found[1]))) // which has no special character
	}
	return anchors.String()
}

var frontmatter = lazy.Regexp(`(?s)^\x{feff}?---\r?\n(\w[^\n]*:.*?\n)---\r?\n`)

// fenceFrontmatter makes a bundled file's frontmatter a block of code. Markdown would take it for a heading.
func fenceFrontmatter(text string) string {
	const fence = "~~~~~~~~"
	found := frontmatter().FindStringSubmatch(text)
	if found == nil {
		return strings.TrimPrefix(text, "\ufeff")
	}
	return fence + "yaml\n" + found[1] + fence + "\n" + text[len(found[0]):]
}

func (ids headingIDs) Generate(heading []byte, _ ast.NodeKind) []byte {
	id := anchorOf(string(heading))
	ids[id]++
	if ids[id] > 1 {
		id = fmt.Sprint(id, "-", ids[id]-1)
	}
	return []byte(id)
}

func (headingIDs) Put([]byte) {}

// wholeTables is goldmark's tables, but for one that has a row with more cells than its header.
// Those would be dropped, so it stays as text.
type wholeTables struct{}

func (t wholeTables) Extend(m goldmark.Markdown) {
	const afterDefinitions, asDefault = 200, 500
	m.Parser().AddOptions(
		parser.WithParagraphTransformers(util.Prioritized(t, afterDefinitions)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
	table := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	m.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(table, asDefault)))
}

var delimiterRow = lazy.Regexp(`^[\s|:]*-[\s|:-]*$`)

func (wholeTables) Transform(paragraph *ast.Paragraph, reader text.Reader, context parser.Context) {
	columns := 0
	for _, segment := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		// In goldmark's own steps.
		row := string(util.TrimRightSpace(util.TrimLeftSpace(segment.Value(reader.Source()))))
		inner := strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|")
		cells := 1 + strings.Count(inner, "|") - strings.Count(inner, `\|`)
		if delimiterRow().MatchString(row) && (columns == 0 || cells < columns) {
			columns = cells
		} else if columns > 0 && cells > columns {
			paragraph.SetAttributeString("class", []byte("markup"))
			return
		}
	}
	extension.NewTableParagraphTransformer().Transform(paragraph, reader, context)
}
