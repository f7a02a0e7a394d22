package mirror

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Copy is a fetched skill, and its place on disk.
type Copy struct {
	*client.Skill
	// Folder is nil if it could not be written, and Problem then says why.
	Folder  *skill.Folder
	Problem error
	// Outage is set if the server could not be asked. CheckedAt is then when it last confirmed the copy.
	Outage    error
	CheckedAt time.Time

	audience skill.Audience
	pinned   bool
}

// Delivery is the copy as its reader gets it.
func (c *Copy) Delivery() *skill.Delivery {
	d := c.Skill.Delivery(c.audience)
	if d.Folder = c.Folder; c.pinned {
		d.PinnedID = c.Id
	}
	if c.Outage != nil {
		d.Notes = append(d.Notes, c.Staleness())
	}
	if c.Problem != nil && d.NeedsFolder() {
		d.Notes = append(d.Notes, "Its files could not be put on disk: "+skill.OneLine(c.Problem.Error()))
	}
	if note := leftOut(c.Skill); note != "" {
		d.Notes = append(d.Notes, note)
	}
	return d
}

// Staleness says how old a copy is that was served in an outage.
func (c *Copy) Staleness() string {
	return "The registry cannot be reached, so this is the cached copy, last checked " + humanize.Time(c.CheckedAt) + "."
}

// File returns a bundled file from the copy's folder.
func (c *Copy) File(name string) (*client.FileContent, error) {
	content, err := c.Content()
	if err != nil || c.Folder == nil {
		return nil, cmp.Or(err, c.Problem)
	}
	file, err := content.File(name)
	if err != nil {
		return nil, err
	}
	layout, _ := content.Layout()
	data, intact := readIntact(filepath.Join(c.Folder.Dir, layout.Place(file.Path)), file)
	if !intact {
		return nil, cmp.Or(c.Outage, skill.Errorf(skill.NotFound, "%s cannot be written on this system", file.Path))
	}
	return &client.FileContent{Data: data, File: client.File{Path: file.Path, Size: file.Size, Digest: file.Digest, Executable: file.Executable}}, nil
}

// Shortlist shows matches. Only the best is put on disk.
func (c Cache) Shortlist(ctx context.Context, matches []client.Match) (string, error) {
	offers := make([]skill.Offer, len(matches))
	for i, m := range matches {
		if err := c.Client.CheckPin(&m.Skill, c.Audience); err != nil {
			return "", err
		}
		d := m.Skill.Delivery(c.Audience)
		if i == 0 {
			d = c.keepAndTrim(ctx, &m.Skill, Wanted{Ref: m.Skill.QualifiedName}).Delivery()
		} else if d.NeedsFolder() {
			d.Notes = append(d.Notes, "Its files are not on disk yet. To follow it, first "+d.HowToGet())
		}
		offers[i] = skill.Offer{Heading: skill.MatchHeading(i, len(matches), m.Skill.QualifiedName, m.Confidence), Delivery: d}
	}
	return skill.Shortlist(offers), nil
}

// Unfill puts placeholders back in a text that has the cache's paths in their place.
func (c Cache) Unfill(text string) string {
	for _, root := range c.roots() {
		tops := regexp.MustCompile(regexp.QuoteMeta(filepath.ToSlash(c.accountDir(root))) + `/[0-9a-f]{16}`)
		for _, top := range skill.Distinct(tops.FindAllString(text, -1)) {
			var t tree
			if readJSON(filepath.Join(top, manifestName), &t) == nil {
				folder := t.folder(top)
				text = strings.NewReplacer(folder.Dir, "${CLAUDE_SKILL_DIR}", folder.PluginRoot, "${CLAUDE_PLUGIN_ROOT}").Replace(text)
			}
		}
	}
	return text
}
