package client

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// MaxDownloadBytes is the most that one request for files asks for. Any one skill fits.
const MaxDownloadBytes = skill.MaxSkillBytes

// Loader returns Load as a delivery.Loader.
func (c *Client) Loader(ctx context.Context) delivery.Loader {
	return func(files []delivery.File) error { return c.Load(ctx, files) }
}

// Load downloads the bytes that the files of some lists lack, in few requests, and checks them against their digests.
func (c *Client) Load(ctx context.Context, lists ...[]delivery.File) error {
	blobs := map[string][]byte{}
	var next download
	for _, f := range slices.Concat(lists...) {
		if _, asked := blobs[f.Digest]; asked || f.Loaded() {
			continue
		}
		if !next.hasRoomFor(f) {
			if err := c.download(ctx, next.skills, blobs); err != nil {
				return err
			}
			next = download{}
		}
		blobs[f.Digest] = nil
		next.add(f)
	}
	if err := c.download(ctx, next.skills, blobs); err != nil {
		return err
	}

	for _, files := range lists {
		for i := range files {
			if files[i].Loaded() {
				continue
			}
			files[i].Data = blobs[files[i].Digest]
			if !files[i].Loaded() {
				// With this code, a watch tries again.
				message := files[i].Origin.Path + " changed in the registry or on its way here; try again"
				return &Error{Code: unavailable, Message: message}
			}
		}
	}
	return nil
}

// A download is one request for files, in the making.
type download struct {
	skills       []skill.FilesOf
	files, bytes int
}

func (d *download) hasRoomFor(f delivery.File) bool {
	hasRoomForSkill := len(d.skills) < skill.MaxSkillsOfFiles || d.indexOf(f.Origin) >= 0
	return hasRoomForSkill && d.files < skill.MaxFilesAtOnce && d.bytes+f.Size <= MaxDownloadBytes
}

func (d *download) indexOf(origin delivery.Origin) int {
	return slices.IndexFunc(d.skills, func(s skill.FilesOf) bool {
		return s.Skill == origin.Skill && s.Revision == origin.Revision
	})
}

func (d *download) add(f delivery.File) {
	at := d.indexOf(f.Origin)
	if at < 0 {
		at = len(d.skills)
		d.skills = append(d.skills, skill.FilesOf{Skill: f.Origin.Skill, Revision: f.Origin.Revision})
	}
	d.skills[at].Paths = append(d.skills[at].Paths, f.Origin.Path)
	d.files++
	d.bytes += f.Size
}

// download adds some skills' files to blobs, under the digests that they really have.
// If the server refuses the whole request, it asks skill by skill. A skill that is gone adds nothing.
func (c *Client) download(ctx context.Context, skills []skill.FilesOf, blobs map[string][]byte) error {
	if len(skills) > 1 {
		response, err := GetBundledFiles(ctx, c, skills)
		for _, f := range response.BundledFiles {
			blobs[skill.Digest(f.Data)] = f.Data
		}
		if err == nil || IsOutage(err) {
			return err
		}
	}
	for _, s := range skills {
		response, err := GetFiles(ctx, c, s.Skill, s.Paths, s.Revision)
		if err != nil && !HasCode(err, skill.NotFound) {
			return err
		}
		for _, f := range response.SkillFiles {
			blobs[skill.Digest(f.Data)] = f.Data
		}
	}
	return nil
}
