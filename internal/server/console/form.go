package console

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const (
	// maxFormBytes holds the largest SKILL.md, percent-encoded.
	maxFormBytes = 4 * skill.MaxDocumentBytes
	// maxUploadFormBytes also holds the name and the headers of each file.
	maxUploadFormBytes = skillmd.MaxUploadBytes + 2<<20
)

var (
	errUnreadableForm = skill.Errorf(skill.Invalid, "the form could not be read")
	errLargeUpload    = skill.Errorf(skill.TooLarge,
		"an upload is at most 24 MiB and 10,000 files; upload less at once, or use `skillgraph import`")
)

func (v *visit) readForm() error {
	v.form = v.r.URL.Query()
	if v.r.Method != http.MethodPost {
		return nil
	}
	if kind, options, _ := mime.ParseMediaType(v.r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		return v.readUploads(options["boundary"])
	}
	if v.r.ContentLength < 0 || v.r.ContentLength > maxFormBytes {
		return skill.Errorf(skill.TooLarge, "the text is larger than the limit of 1 MiB")
	}
	body, err := gate.ReadBody(v.w, v.r, v.meter)
	if err != nil {
		return err
	}
	if v.form, err = url.ParseQuery(string(body)); err != nil {
		return errUnreadableForm
	}
	return nil
}

// readUploads reads a form that has files. Those of a stranger are not read.
func (v *visit) readUploads(boundary string) error {
	const maxFields = 1000
	v.form = url.Values{}
	if v.Session == nil || v.User == "" {
		return nil
	}
	if v.r.ContentLength > maxUploadFormBytes {
		return errLargeUpload
	}
	body, err := gate.ReadBody(v.w, v.r, v.meter)
	if err != nil {
		return err
	}
	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for range skillmd.MaxUploadEntries + maxFields {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errUnreadableForm
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return errUnreadableForm
		}
		// Part.FileName would drop the folders.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if name, isFile := disposition["filename"]; !isFile {
			v.form.Add(part.FormName(), string(data))
		} else if name != "" { // a field in which nothing was chosen has none
			v.uploads = append(v.uploads, skillmd.Upload{Path: name, Data: data})
		}
	}
	return errLargeUpload
}

func (v *visit) number(field string) int {
	n, _ := strconv.Atoi(v.form.Get(field)) // anything else reads as absent
	return n
}

// expectWhatWasShown has any write refuse unless the skill is at the revision in the field "newest",
// and the collection has the audience in the field "audience".
func (v *visit) expectWhatWasShown() {
	if v.Session == nil || v.r.Method != http.MethodPost {
		return
	}
	shown := registry.Shown{Collection: v.form.Get("collection"), Audience: v.form.Get("audience")}
	if v.form.Has("newest") {
		shown.SkillID, shown.Revision = v.r.PathValue("ref"), v.number("newest")
	}
	v.Expect(shown)
}

// errChanged refuses a form whose page no longer shows how things are.
func errChanged(what string) error {
	return skill.Errorf(skill.Conflict, "nothing was done, because %s changed after you saw it; reload the page", what)
}
