package discovery

import (
	"archive/zip"
	"context"
	"io/fs"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// skillArchive returns a skill's folder as a zip.
func skillArchive(ctx context.Context, session *registry.Session, e *catalog.Entry) ([]byte, error) {
	load := registry.Loader(ctx, session)
	files, err := session.View().Delivery(e, skill.CLI).FolderFiles(delivery.Anywhere, load)
	if err != nil {
		return nil, err
	}
	return archive(session, files, load)
}

// archive returns the same bytes on every replica and release: its entries have no time, and no compressor's choices.
func archive(session *registry.Session, files []delivery.File, load delivery.Loader) ([]byte, error) {
	const firstDay = 1<<5 | 1 // 1 January 1980, the earliest that a zip can hold
	out := gate.Buffer{Meter: session.Meter}
	writer := zip.NewWriter(&out)
	for _, f := range files {
		loaded := []delivery.File{f}
		if err := load(loaded); err != nil {
			return nil, err
		}
		mode := fs.FileMode(0o644)
		if f.Executable {
			mode = 0o755
		}
		header := &zip.FileHeader{Name: f.Path, Method: zip.Store, ModifiedDate: firstDay}
		header.SetMode(mode)
		entry, err := writer.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(loaded[0].Data); err != nil {
			return nil, err
		}
		session.Meter.WorkWhenDue()
	}
	err := writer.Close()
	return out.Bytes(), err
}
