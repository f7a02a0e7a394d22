// Package native gives skills as the standard folders that agents and installers read for themselves.
package native

import (
	"archive/zip"
	"context"
	"io/fs"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Holder returns the skill that a name finds, if it has the folder; nil if not. Two can claim one only in data from before that was refused.
func Holder(view *catalog.View, ref, folder string) *catalog.Entry {
	if e, err := view.WithoutHints().Find(ref); err == nil && e.FolderName() == folder {
		return e
	}
	return nil
}

// HasFolder reports whether a skill is the holder of its own.
func HasFolder(view *catalog.View, e *catalog.Entry) bool {
	return e.FolderName() == e.Name || Holder(view, e.Qualify(e.FolderName()), e.FolderName()) == e
}

// Document is the skill's SKILL.md. It leaves the folder as a placeholder, since nobody knows where the skill will be installed.
func Document(e *catalog.Entry, audience skill.Audience) (data []byte, frontmatter map[string]any) {
	content, delivery := e.Content(), e.Delivery(audience)
	if _, recorded := content.Layout(); recorded {
		delivery.Instructions = content.Flatten(delivery.Instructions, "${CLAUDE_SKILL_DIR}")
	}
	return skillmd.NativeWithKeys(*content, delivery)
}

// AddFolder puts a skill's files in an archive, each after a prefix.
func AddFolder(ctx context.Context, archive *zip.Writer, session *registry.Session, e *catalog.Entry, prefix string) error {
	document, _ := Document(e, skill.CLI)
	if err := AddFile(archive, prefix+skill.DocumentName, document, false); err != nil {
		return err
	}
	for _, f := range e.Files {
		file, err := session.File(ctx, e, f.Path)
		if err != nil {
			return err
		}
		if err := AddFile(archive, prefix+f.Path, file.Data, f.Executable); err != nil {
			return err
		}
	}
	return nil
}

// AddFile writes the same bytes on every replica and release: the entry has no time, and no compressor's choices.
func AddFile(archive *zip.Writer, name string, data []byte, executable bool) error {
	const firstDay = 1<<5 | 1 // 1 January 1980, the earliest that a zip can hold
	header := &zip.FileHeader{Name: name, Method: zip.Store, ModifiedDate: firstDay}
	header.SetMode(map[bool]fs.FileMode{false: 0o644, true: 0o755}[executable])
	entry, err := archive.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(data)
	}
	return err
}
