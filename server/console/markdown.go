package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// renderMarkdown renders a skill's text so that a person sees all that a model would, and the browser runs and loads none of it.
func renderMarkdown(text string, s *skillPage) template.HTML {
	const beforeDefaults = 100
	text = reveal(text)
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{s}, beforeDefaults))),
	)
	var out boundedHTML
	if !skillmd.IsQuickToParse([]byte(text)) || markdown.Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + html.EscapeString(text) + "</pre>") //nolint:gosec // escaped
	}
	return template.HTML(out.text.String()) //nolint:gosec // goldmark escapes text, and inert all the rest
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
func reveal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if skill.IsHidden(r) && r != '\r' {
			fmt.Fprintf(&out, "⟨%U⟩", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// inert renders HTML as text, images as links, and links only to the web and to bundled files.
type inert struct{ skill *skillPage }

func (i inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHTMLBlock, renderHTMLBlock)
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
		fmt.Fprintf(w, "<pre class=\"markup\">%s</pre>\n", util.EscapeHTML(text))
	}
	return ast.WalkContinue, nil
}

func renderRawHTML(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if raw, ok := node.(*ast.RawHTML); ok && entering {
		_, _ = w.Write(util.EscapeHTML(raw.Segments.Value(source)))
	}
	return ast.WalkSkipChildren, nil
}

func (i inert) renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if _, err := w.Write(nil); err != nil {
		return ast.WalkStop, err
	}
	var destination, label string
	switch link := node.(type) {
	case *ast.Link:
		destination = string(link.Destination)
	case *ast.Image:
		destination, label = string(link.Destination), "Image: "
	case *ast.AutoLink:
		destination, label = string(link.URL(source)), string(link.Label(source))
	}
	switch target := i.target(destination); {
	case entering && target != "":
		fmt.Fprintf(w, `<a href="%s" rel="noreferrer nofollow">%s`, html.EscapeString(target), html.EscapeString(label))
	case entering:
		fmt.Fprint(w, html.EscapeString(label))
	case target != "":
		fmt.Fprint(w, "</a>")
	case destination != label && !strings.HasPrefix(destination, "#"):
		fmt.Fprintf(w, " (<code>%s</code>)", html.EscapeString(destination))
	}
	return ast.WalkContinue, nil
}

// target returns where a link may lead; empty if nowhere.
func (i inert) target(destination string) string {
	link, err := url.Parse(destination)
	switch {
	case err != nil:
	case link.Scheme == "http" || link.Scheme == "https":
		return link.String()
	case link.Scheme == "" && link.Host == "":
		if file, err := i.skill.File(path.Clean(link.Path)); err == nil {
			return fileURL(i.skill, file.Path)
		}
	}
	return ""
}

// fileURL names the revision only for an earlier one, which must not lead to today's file.
func fileURL(page *skillPage, file string) string {
	link := url.URL{Path: "/files/" + page.ID + "/" + file}
	if page.Earlier {
		link.RawQuery = fmt.Sprint("revision=", page.Number)
	}
	return link.String()
}

func indented(value skill.JSON) string {
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(value), "", "  ") // it is canonical JSON
	return text.String()
}
