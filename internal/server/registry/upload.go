package registry

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const maxUploadedSkills = 200

// UploadOptions say where an upload goes, and whether it is only tried.
type UploadOptions struct {
	Target
	Force bool
	Note  string
	// Stamps has, by slug, those that a preview gave. Only those skills are stored, and only if they are as they were.
	// With none, nothing is stored: the result is that preview.
	Stamps map[string]string
}

// Uploaded is what an upload did, or would do.
type Uploaded struct {
	Skills []UploadedSkill
	// Warnings are those that are about no one skill.
	Warnings []skillmd.Finding
	// Proposes says that its changes wait for review.
	Proposes bool
}

// UploadedSkill is the fate of one skill of an upload.
type UploadedSkill struct {
	ImportResult
	// Path is that of its SKILL.md in the upload.
	Path, Slug, Description string
	Files                   []skill.File
	Warnings                []skillmd.Finding
	// Diff is what it would change in the skill that it replaces. Only a preview has one, and only while it has room.
	Diff string
}

// Upload reads the files that someone chose in a browser as an import reads a folder or a zip, and imports
// the skills in them. Where the caller may not write, it proposes them.
func (s *Session) Upload(ctx context.Context, files []skillmd.Upload, options UploadOptions) (*Uploaded, error) {
	u := upload{session: s, stamps: options.Stamps, options: ImportOptions{
		Target: options.Target, Force: options.Force, Note: options.Note, DryRun: len(options.Stamps) == 0,
		Batch: rand.Text(),
	}}
	route, err := s.ImportRoute(ctx, u.options)
	if skill.Is(err, skill.Forbidden) && !options.Private {
		u.options.Propose = true
		route, err = s.ImportRoute(ctx, u.options)
	}
	if err != nil {
		return nil, err
	}
	u.result.Proposes = route == access.Propose
	candidates, err := u.read(files)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if err := u.add(ctx, c); err != nil {
			return nil, err
		}
	}
	if err := u.flush(ctx); err != nil {
		return nil, err
	}
	return &u.result, u.warnOfOwnProposals(ctx)
}

// An upload is one in progress.
type upload struct {
	session *Session
	options ImportOptions
	stamps  map[string]string
	result  Uploaded
	// waiting are the skills that were read and are not imported yet, and rows has the result of each so far.
	waiting []Incoming
	rows    []UploadedSkill
	// These count the bytes of those that wait, the most that have waited at once, and those of all skills.
	waitingBytes, reservedBytes, totalBytes int
	// comparedBytes counts what has been read for diffs.
	comparedBytes int
}

// read finds the skills, and parses each SKILL.md. Of several with one name, it returns one or none.
func (u *upload) read(files []skillmd.Upload) (accepted []skillmd.Candidate, _ error) {
	folders, err := u.find(files)
	if err != nil {
		return nil, err
	}
	var slugs []string
	bySlug := map[string][]skillmd.Candidate{}
	for _, folder := range folders {
		document, warnings, err := folder.ReadToPublish()
		if err != nil {
			u.refuse(folder.Path(), err)
			continue
		} else if document == nil {
			u.result.Warnings = append(u.result.Warnings, warnings...)
			continue
		}
		if err := u.session.Meter.Grow(len(document.Body)); err != nil {
			return nil, err
		}
		slugs = append(slugs, document.Slug())
		bySlug[document.Slug()] = append(bySlug[document.Slug()], skillmd.Candidate{Folder: folder, Document: document})
	}
	for _, slug := range skill.Distinct(slugs) {
		clashes := skillmd.Clashes(bySlug[slug])
		if len(clashes) == 0 || !clashes[0].Severe {
			accepted = append(accepted, bySlug[slug][0])
			u.result.Warnings = append(u.result.Warnings, clashes...)
			continue
		}
		for _, clash := range clashes {
			u.refuse(clash.File, clash)
		}
	}
	return accepted, nil
}

func (u *upload) find(files []skillmd.Upload) (folders []*skillmd.Folder, _ error) {
	trees, err := skillmd.OpenUploads(files)
	if err != nil {
		return nil, err
	}
	for _, tree := range trees {
		folders = append(folders, tree.Folders...)
		u.result.Warnings = append(u.result.Warnings, tree.Skipped...)
		for _, refusal := range tree.Refused {
			u.refuse(refusal.File, refusal)
		}
		if len(tree.Folders)+len(tree.Refused) == 0 {
			u.refuse(tree.Show("."), skill.Errorf(skill.Invalid, "%s", skillmd.WhyNoSkill(tree.Skipped)))
		} else if tree.IsPlugin() {
			u.result.Warnings = append(u.result.Warnings, skillmd.Finding{
				File:    tree.Show("."),
				Message: "it is a plugin, and only its skills are read; `skillgraph import --by-plugin` takes it whole",
			})
		}
	}
	if len(folders) > maxUploadedSkills {
		return nil, skill.Errorf(skill.TooLarge,
			"the upload has %d skills, and the limit is %d; upload fewer at once, or use `skillgraph import`",
			len(folders), maxUploadedSkills)
	}
	return folders, nil
}

func (u *upload) refuse(path string, err error) {
	refusal := ImportResult{Outcome: Refused, Code: skill.AsError(err).Code, Message: skill.AsError(err).Message}
	if finding, ok := errors.AsType[skillmd.Finding](err); ok && finding.File == path && finding.Line == 0 {
		refusal.Message = finding.Message
	}
	u.result.Skills = append(u.result.Skills, UploadedSkill{ImportResult: refusal, Path: path})
}

// add bundles a skill, and imports those that wait once they are many, so that few are in memory at once.
func (u *upload) add(ctx context.Context, c skillmd.Candidate) error {
	if !u.options.DryRun && u.stamps[c.Slug()] == "" {
		return nil // the preview did not offer it
	}
	bundle, warnings, err := c.Bundle()
	if err != nil {
		u.refuse(c.Folder.Path(), err)
		return u.session.Meter.Check()
	}
	u.waiting = append(u.waiting, Incoming{Bundle: bundle, Stamp: u.stamps[c.Slug()]})
	u.rows = append(u.rows, UploadedSkill{
		Path: c.Folder.Path(), Slug: c.Slug(), Description: c.Description, Files: bundle.Files,
		Warnings: slices.Concat(c.Warnings, warnings),
	})
	u.waitingBytes += bundle.Bytes()
	if u.totalBytes += bundle.Bytes(); u.totalBytes > skillmd.MaxUnpackedBytes {
		return skill.Errorf(skill.TooLarge, "the skills are larger than 128 MiB together; upload fewer at once")
	}
	if more := u.waitingBytes - u.reservedBytes; more > 0 {
		u.reservedBytes = u.waitingBytes
		if err := u.session.Meter.Reserve(int64(more)); err != nil {
			return err
		}
	}
	if u.waitingBytes < importBytes {
		return nil
	}
	return u.flush(ctx)
}

func (u *upload) flush(ctx context.Context) error {
	if len(u.waiting) == 0 {
		return nil
	}
	imported, err := u.session.Import(ctx, u.waiting, u.options)
	if err != nil {
		return err
	}
	for i, row := range u.rows {
		row.ImportResult = imported.Results[i]
		if u.options.DryRun && row.Changes() {
			if row.Diff, err = u.diff(ctx, row.Over, u.waiting[i].Bundle); err != nil {
				return err
			}
		}
		u.result.Skills = append(u.result.Skills, row)
	}
	u.waiting, u.rows, u.waitingBytes = nil, nil, 0
	return nil
}

// Changes reports whether the skill is saved or proposed.
func (r ImportResult) Changes() bool { return r.Outcome != Refused && r.Outcome != Unchanged }

// UploadedFile returns the edit that bundles an uploaded file, if an import would bundle it.
// replaces says that the skill has a file at that path.
func UploadedFile(file skillmd.Upload, replaces bool) (FileEdit, error) {
	edit := FileEdit{Path: strings.TrimSpace(file.Path), Data: file.Data, New: !replaces}
	if !replaces {
		edit.Executable = new(file.Executable())
	}
	return edit, file.Check()
}
