package console

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// target returns where a link may lead; empty if nowhere.
func (i inert) target(destination string) string {
	link, err := url.Parse(destination)
	switch {
	case err != nil:
		return ""
	case link.Scheme == "http" || link.Scheme == "https":
		return link.String()
	case link.Scheme != "" || link.Host != "":
		return ""
	}
	section := ""
	if link.Fragment != "" {
		section = "#" + url.PathEscape(anchorOf(link.Fragment))
	}
	if link.Path == "" {
		return section
	}
	if page := i.pageAt(link.Path); page != "" {
		return page + section
	}
	return ""
}

// pageAt returns the page of a bundled file, of the skill or of a sibling; empty if the path leads to none.
func (i inert) pageAt(place string) string {
	if file, found := i.fileAt(place); found {
		return i.skill.Address("/files/" + file.Path)
	}
	if path.Join(i.dir, place) == skill.DocumentName || path.Clean(place) == skill.DocumentName {
		return i.skill.Address("")
	}
	return i.siblingAt(path.Join(i.dir, place))
}

// fileAt looks beside the text, and then in the skill's folder, since authors write paths in both ways.
func (i inert) fileAt(place string) (_ skill.File, found bool) {
	file, err := i.skill.File(path.Join(i.dir, place))
	if err != nil && i.dir != "." {
		file, err = i.skill.File(path.Clean(place))
	}
	return file, err == nil
}

// picture returns the address of a bundled picture; empty for any other destination.
func (i inert) picture(destination string) string {
	link, err := url.Parse(destination)
	if err != nil || link.Scheme != "" || link.Host != "" {
		return ""
	}
	file, _ := i.fileAt(link.Path) // one that is missing is no picture
	return i.skill.pictureAddress(file)
}

// siblingAt returns the page of a skill that lies beside this one, or of its file; empty if the path leads to neither.
func (i inert) siblingAt(place string) string {
	levels, rest := skill.SplitUp(place)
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
