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
