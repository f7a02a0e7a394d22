package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type uploadPage struct {
	// Into is "private" or a collection's name, among Collections and Proposable.
	Into                    string
	Collections, Proposable []*skill.Collection
	Force                   bool

	// Uploaded is nil until files are sent. Done says that it is no preview. To is nil for the private layer.
	*registry.Uploaded
	Done bool
	To   *skill.Collection
	Rows []uploadRow
	// Changes counts the skills that are saved or proposed.
	Changes int
}

type uploadRow struct {
	registry.UploadedSkill
	Tree  []*fileNode
	Lines []diffLine
	// Link leads to the skill or its proposal, once there is one.
	Link string
}

func newUploadPage(v *visit) (*uploadPage, error) {
	if err := v.Require(skill.Reader); err != nil {
		return nil, err
	}
	return &uploadPage{
		Into: cmp.Or(v.form.Get("collection"), skill.PrivateName), Force: v.form.Has("force"),
		Collections: v.writable(), Proposable: v.proposable(),
	}, nil
}

func showUpload(v *visit) error {
	page, err := newUploadPage(v)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "upload", "Upload skills", page)
}

// receiveUpload says what an upload would do.
// The browser then sends the same files again, with the stamps of that preview.
func receiveUpload(v *visit) error {
	page, err := newUploadPage(v)
	if err != nil {
		return err
	}
	options := registry.UploadOptions{Force: page.Force, Note: v.form.Get("note"), Stamps: map[string]string{}}
	if page.Into == skill.PrivateName {
		options.Private = true
	} else if page.To, err = v.View().Collections().Named(page.Into); err != nil {
		return err
	} else {
		options.Collection = page.To.Name()
	}
	for _, field := range v.form["stamp"] {
		if slug, stamp, _ := strings.Cut(field, " "); v.form.Has("confirm") {
			options.Stamps[slug] = stamp
		}
	}
	if page.Done = len(options.Stamps) > 0; !page.Done {
		v.Expect(registry.Shown{}) // the form may still have the audience of an earlier preview
	}
	if len(v.uploads) == 0 && page.Done {
		return skill.Errorf(skill.Invalid, "choose the same files again, since the server keeps none from a preview")
	}
	if len(v.uploads) > 0 {
		if page.Uploaded, err = v.Upload(v.r.Context(), v.uploads, options); err != nil {
			return err
		}
		page.addRows(v)
	}
	if page.Done && len(page.Rows) == 1 && page.Changes == 1 {
		return v.done(page.Rows[0].Link)
	}
	v.notePosition()
	return v.render(http.StatusOK, "upload", "Upload skills", page)
}

func (p *uploadPage) addRows(v *visit) {
	location := skill.Location{Owner: v.User}
	if p.To != nil {
		location = p.To.Location()
	}
	for _, uploaded := range p.Skills {
		row := uploadRow{UploadedSkill: uploaded, Tree: fileTree(uploaded.Files, nil)}
		row.Lines = fileDiffLines(uploaded.Diff)
		if uploaded.Proposal != nil {
			row.Link = proposalPath(uploaded.Proposal.ID)
		} else if e := v.View().Holding(location, uploaded.Slug); e != nil {
			row.Link = skillPath(e.ID)
		}
		if uploaded.Changes() {
			p.Changes++
		}
		p.Rows = append(p.Rows, row)
	}
}

// OffersForce reports whether forcing the upload is chosen, or would change what becomes of a skill.
func (p *uploadPage) OffersForce() bool {
	return p.Force || slices.ContainsFunc(p.Rows, func(r uploadRow) bool {
		return r.Remedy != nil && r.Remedy.Kind == skill.RemedyForce
	})
}
