package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

type filePage struct {
	*skillPage
	File skill.File
	// Text is empty for a binary file, and for a very long one.
	// One in another encoding shows its stray bytes by their codes.
	Text, Download string
	IsText, IsLong bool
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
	page.IsLong = page.File.Size > skill.MaxDocumentBytes
	if !page.IsLong {
		file, err := v.File(v.r.Context(), e, page.File.Path)
		if err != nil {
			return err
		}
		page.IsText = !slices.Contains(file.Data, 0)
		if page.IsText {
			page.Text = string(file.Data)
		}
	}
	return v.render(http.StatusOK, "file", page.File.Path+" of "+e.Name, page)
}
