package console

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// renderMarkdown renders a skill's text so that a person sees all that a model would,
// and the browser runs and loads none of it but its bundled pictures. dir is the folder that its links start from.
func renderMarkdown(text string, s *skillPage, dir string) template.HTML {
	const beforeDefaults = 100
	text = reveal(text)
	markdown := goldmark.New(
		goldmark.WithExtensions(wholeTables{}, extension.Strikethrough, extension.TaskList),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(
			renderer.WithNodeRenderers(util.Prioritized(inert{s, dir, newHighlighter()}, beforeDefaults))),
	)
	anchors := parser.WithContext(parser.NewContext(parser.WithIDs(headingIDs{})))
	var out boundedHTML
	if !skillmd.IsQuickToParse([]byte(text)) || markdown.Convert([]byte(text), &out, anchors) != nil {
		return template.HTML("<pre>" + html.EscapeString(text) + "</pre>") //nolint:gosec // escaped
	}
	return template.HTML(reveal(out.text.String())) //nolint:gosec // goldmark escapes text, and inert all the rest; an entity may stand for a hidden character
}

// boundedHTML fails past a size, which a long link that is used many times can reach.
type boundedHTML struct{ text strings.Builder }

func (b *boundedHTML) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > 8*skill.MaxDocumentBytes {
		return 0, bytes.ErrTooLarge
	}
	return b.text.Write(p)
}

// reveal spells out the characters that a model reads and a person would not see.
func reveal(text string) string { return skillmd.Reveal(text, "⟨", "⟩") }

// inert renders HTML as text, images as links unless they are bundled,
// and links only to the web, to headings and to bundled files.
// It shows what Markdown would not.
type inert struct {
	skill       *skillPage
	dir         string
	highlighter highlighter
}

func (i inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHTMLBlock, renderHTMLBlock)
	r.Register(ast.KindLinkReferenceDefinition, renderDefinition)
	r.Register(ast.KindFencedCodeBlock, i.renderFence)
	r.Register(ast.KindRawHTML, renderRawHTML)
	r.Register(ast.KindLink, i.renderLink)
	r.Register(ast.KindImage, i.renderLink)
	r.Register(ast.KindAutoLink, i.renderLink)
}

func renderHTMLBlock(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if block, ok := node.(*ast.HTMLBlock); ok && entering {
		text := block.Lines().Value(source)
		if block.HasClosure() {
			text = append(bytes.Clone(text), block.ClosureLine.Value(source)...)
		}
		fmt.Fprintf(w, "%s<pre class=\"markup\">%s</pre>\n", anchorsIn(text), util.EscapeHTML(text))
	}
	return ast.WalkContinue, nil
}

// renderDefinition shows a link's definition, which is also how Markdown hides a comment.
func renderDefinition(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if d, ok := node.(*ast.LinkReferenceDefinition); ok && entering {
		line := fmt.Sprintf("[%s]: %s %s", d.Label, d.Destination, d.Title)
		fmt.Fprintf(w, "<pre class=\"markup\">%s</pre>\n", html.EscapeString(strings.TrimSpace(line)))
	}
	return ast.WalkSkipChildren, nil
}

func (i inert) renderFence(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if fence, ok := node.(*ast.FencedCodeBlock); ok && entering {
		if fence.Info != nil {
			fmt.Fprintf(w, `<p class="fence">%s</p>`, util.EscapeHTML(fence.Info.Segment.Value(source)))
		}
		code := i.highlighter.code(string(fence.Language(source)), string(fence.Lines().Value(source)))
		fmt.Fprintf(w, "<pre><code>%s</code></pre>\n", code)
	}
	return ast.WalkContinue, nil
}

func renderRawHTML(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if raw, ok := node.(*ast.RawHTML); ok && entering {
		text := raw.Segments.Value(source)
		fmt.Fprintf(w, "%s%s", anchorsIn(text), util.EscapeHTML(text))
	}
	return ast.WalkSkipChildren, nil
}

func (i inert) renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if _, err := w.Write(nil); err != nil {
		return ast.WalkStop, err
	}
	var destination, label, title string
	switch link := node.(type) {
	case *ast.Link:
		destination, title = string(link.Destination), string(link.Title)
	case *ast.Image:
		destination, title, label = string(link.Destination), string(link.Title), "Image: "
	case *ast.AutoLink:
		destination, label = string(link.URL(source)), string(link.Label(source))
	}
	target := i.target(destination)
	if entering {
		if target != "" {
			fmt.Fprintf(w, `<a href="%s" rel="noreferrer nofollow">`, html.EscapeString(target))
		}
		if picture := i.picture(destination); picture != "" && node.Kind() == ast.KindImage {
			fmt.Fprintf(w, `<img src="%s" alt="" loading="lazy">`, html.EscapeString(picture))
		}
		fmt.Fprint(w, html.EscapeString(label))
		return ast.WalkContinue, nil
	}
	if target != "" {
		fmt.Fprint(w, "</a>")
	}
	if text, ok := node.FirstChild().(*ast.Text); destination == label ||
		ok && string(text.Value(source)) == destination {
		destination = ""
	}
	if unseen := strings.TrimSpace(destination + " " + title); unseen != "" {
		fmt.Fprintf(w, ` <small class="muted">(%s)</small>`, html.EscapeString(unseen))
	}
	return ast.WalkContinue, nil
}
