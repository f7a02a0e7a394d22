package console

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// showFiles offers to add, replace, rename and remove the bundled files of a skill or of a proposal.
func showFiles(v *visit) error {
	e, err := v.fetch()
	if err != nil {
		return err
	}
	if _, err := v.RouteOf(e.Skill, skill.Updated, access.IfNeeded); err != nil {
		return err
	}
	if open := ownProposal(v, e); open != nil {
		e = open
	}
	return v.render(http.StatusOK, "files", "Files of "+e.Name, newSkillPage(v, e))
}

func changeFiles(v *visit) error {
	if err := v.Require(skill.Reader); err != nil {
		return err
	}
	edits, err := fileEdits(v)
	if err != nil {
		return err
	}
	change := registry.Change{
		ID: v.r.PathValue("ref"), Action: skill.Updated, Edit: registry.Edit{Files: edits}, Review: access.IfNeeded,
		KeepProposal: true,
	}
	if v.form.Has("version") {
		change.Expected = new(v.number("version"))
	}
	result, err := v.Submit(v.r.Context(), change)
	if err != nil {
		return err
	}
	next := skillPath(change.ID) + "/files"
	if result.Proposal != nil {
		next = skillPath(result.Proposal.ID) + "/files"
	}
	if slices.ContainsFunc(edits, func(e registry.FileEdit) bool { return len(skillmd.Secrets(e.Data)) > 0 }) {
		next += "?notice=credential"
	}
	return v.done(next)
}

// fileEdits reads what the form asks for.
func fileEdits(v *visit) (edits []registry.FileEdit, _ error) {
	file := v.form.Get("path")
	switch action := v.form.Get("action"); {
	case action == "remove":
		return []registry.FileEdit{{Path: file, Remove: true}}, nil
	case action == "rename" && file != "":
		to := strings.TrimSpace(v.form.Get("to"))
		edit := registry.FileEdit{From: file, Path: to, Executable: new(v.form.Has("executable"))}
		if to == file {
			return []registry.FileEdit{edit}, nil
		}
		return []registry.FileEdit{edit}, skillmd.Upload{Path: to}.Check()
	case len(v.uploads) == 0:
		return nil, skill.Errorf(skill.Invalid, "choose a file first")
	case action == "replace":
		edit, err := registry.UploadedFile(skillmd.Upload{Path: file, Data: v.uploads[0].Data}, true)
		return []registry.FileEdit{edit}, err
	}
	for _, upload := range v.uploads {
		upload.Path = path.Join(strings.Trim(v.form.Get("folder"), "/ "), upload.Path)
		edit, err := registry.UploadedFile(upload, false)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return edits, nil
}
