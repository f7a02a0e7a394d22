package console

import (
	"html/template"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type filePage struct {
	*skillPage
	File     skill.File
	Download string
	// Picture is the address of one; empty for any other file.
	Picture string
	// Prose is set for Markdown, unless its source is asked for. Code is set for any other text that is not very long.
	// One in another encoding shows its stray bytes by their codes.
	Prose, Code                template.HTML
	IsText, IsLong, IsMarkdown bool
}

// Tree has the folders that the file lies in open.
func (p filePage) Tree() []*fileNode {
	tree := p.skillPage.Tree()
	nodes := tree
	for name := range strings.SplitSeq(p.File.Path, "/") {
		node := nodes[slices.IndexFunc(nodes, func(n *fileNode) bool { return n.Name == name })]
		node.Open, node.Current, nodes = true, node.Children == nil, node.Children
	}
	return tree
}

// pictureTypes has, by extension, the kinds that an img element shows. It runs no script, not even that of an SVG.
var pictureTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp",
	".avif": "image/avif", ".bmp": "image/bmp", ".ico": "image/x-icon", ".svg": "image/svg+xml",
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

// pictureAddress is empty for a file that is no picture.
func (p *skillPage) pictureAddress(f skill.File) string {
	if pictureTypes[extensionOf(f.Path)] == "" {
		return ""
	}
	return p.Address("/image/" + f.Path)
}

func showFile(v *visit) error {
	e, err := v.fetch()
	if err != nil {
		return err
	}
	page := filePage{skillPage: newSkillPage(v, e)}
	if page.File, err = e.File(v.r.PathValue("path")); err != nil {
		return err
	}
	page.Download = "/files" + strings.TrimPrefix(page.Address("/"+page.File.Path), "/skills")
	page.Picture = page.pictureAddress(page.File)
	page.IsLong = page.File.Size > skill.MaxDocumentBytes
	if !page.IsLong {
		file, err := v.File(v.r.Context(), e, page.File.Path)
		if err != nil {
			return err
		}
		page.showText(file.Data, v.form.Get("view") == "source")
	}
	return v.render(http.StatusOK, "file", page.File.Path+" of "+e.Name, page)
}

func (p *filePage) showText(data []byte, asSource bool) {
	p.IsText = !slices.Contains(data, 0)
	p.IsMarkdown = p.IsText && languages[strings.TrimPrefix(extensionOf(p.File.Path), ".")] == "markdown"
	switch {
	case p.IsMarkdown && !asSource:
		p.Prose = renderMarkdown(fenceFrontmatter(string(data)), p.skillPage, path.Dir(p.File.Path))
	case p.IsText:
		p.Code = newHighlighter().numbered(p.File.Path, string(data))
	}
}

// showPicture answers an img element. A browser that is sent to the address itself downloads the file.
func showPicture(v *visit) error {
	e, err := v.fetch()
	if err != nil {
		return err
	}
	file, err := gate.ReadFile(v.r.Context(), v.Session, e, v.r.PathValue("path"))
	if err != nil {
		return err
	}
	kind := pictureTypes[extensionOf(file.Path)]
	if kind == "" {
		return skill.Errorf(skill.NotFound, "%s is not a picture", skill.Quote(file.Path))
	}
	gate.WriteDownload(v.w, v.r, file.Path, kind, file.Data)
	return nil
}
