package console

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"html/template"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// renderMarkdown renders a skill's text so that a person sees all that a model would,
// and the browser runs and loads none of it.
func renderMarkdown(text string, s *skillPage) template.HTML {
	const beforeDefaults = 100
	text = reveal(text)
	markdown := goldmark.New(
		goldmark.WithExtensions(wholeTables{}, extension.Strikethrough, extension.TaskList),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{s}, beforeDefaults))),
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

// inert renders HTML as text, images as links, and links only to the web, to headings and to bundled files.
// It shows what Markdown would not.
type inert struct{ skill *skillPage }

func (i inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindHTMLBlock, renderHTMLBlock)
	r.Register(ast.KindLinkReferenceDefinition, renderDefinition)
	r.Register(ast.KindFencedCodeBlock, renderFence)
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

// renderDefinition shows a link's definition, which is also how Markdown hides a comment.
func renderDefinition(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if d, ok := node.(*ast.LinkReferenceDefinition); ok && entering {
		line := fmt.Sprintf("[%s]: %s %s", d.Label, d.Destination, d.Title)
		fmt.Fprintf(w, "<pre class=\"markup\">%s</pre>\n", html.EscapeString(strings.TrimSpace(line)))
	}
	return ast.WalkSkipChildren, nil
}

func renderFence(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if fence, ok := node.(*ast.FencedCodeBlock); ok && entering {
		if fence.Info != nil {
			fmt.Fprintf(w, `<p class="fence">%s</p>`, util.EscapeHTML(fence.Info.Segment.Value(source)))
		}
		fmt.Fprintf(w, "<pre tabindex=\"0\"><code>%s</code></pre>\n", util.EscapeHTML(fence.Lines().Value(source)))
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

// target returns where a link may lead; empty if nowhere.
func (i inert) target(destination string) string {
	link, err := url.Parse(destination)
	switch {
	case err != nil:
	case link.Scheme == "http" || link.Scheme == "https":
		return link.String()
	case strings.HasPrefix(destination, "#"):
		return "#" + url.PathEscape(anchorOf(link.Fragment))
	case link.Scheme == "" && link.Host == "":
		if file, err := i.skill.File(path.Clean(link.Path)); err == nil {
			return i.skill.Address("/files/" + file.Path)
		}
		return i.siblingAt(link.Path)
	}
	return ""
}

// siblingAt returns the page of a skill that lies beside this one, or of its file; empty if the path leads to neither.
func (i inert) siblingAt(place string) string {
	levels, rest := skill.SplitUp(path.Clean(place))
	folder, inside, _ := strings.Cut(rest, "/")
	layout, _ := i.skill.Layout()
	slug := skill.Slug(cmp.Or(layout.Skills["../"+folder], folder))
	at := slices.IndexFunc(i.skill.References, func(r catalog.Reference) bool {
		return r.Skill != nil && r.Skill.Slug() == slug
	})
	if levels != 1 || at < 0 {
		return ""
	}
	sibling := &skillPage{Entry: i.skill.References[at].Skill}
	if inside == "" || inside == skill.DocumentName {
		return sibling.Address("")
	} else if file, err := sibling.File(inside); err == nil {
		return sibling.Address("/files/" + file.Path)
	}
	return ""
}
