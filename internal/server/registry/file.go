package registry

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// FileContent is a bundled file with its bytes.
type FileContent struct {
	skill.File
	Data []byte
}

// File returns a file of a skill that the session has fetched.
func (s *Session) File(ctx context.Context, e *catalog.Entry, path string) (*FileContent, error) {
	files, err := s.Files(ctx, e, []string{path})
	if err != nil {
		return nil, err
	}
	return &files[0], nil
}

// Files returns some files of a skill that the session has fetched; all of them if paths is nil.
func (s *Session) Files(ctx context.Context, e *catalog.Entry, paths []string) ([]FileContent, error) {
	files, err := s.readFiles(ctx, e, paths)
	if len(files) > 0 && err == nil {
		s.trail.Delivered(e.Skill)
	}
	return files, err
}

func (s *Session) readFiles(ctx context.Context, e *catalog.Entry, paths []string) ([]FileContent, error) {
	files, err := chooseFiles(e, paths)
	if err != nil {
		return nil, err
	}
	return replica.Read(ctx, s.Session, func(db *store.Reader) ([]FileContent, error) {
		for i := range files {
			if files[i].Data, err = db.Blob(files[i].File); err != nil {
				return nil, err
			}
		}
		return files, nil
	})
}

func chooseFiles(e *catalog.Entry, paths []string) (files []FileContent, _ error) {
	if err := catalog.CheckCount(len(paths), skill.MaxFiles); err != nil {
		return nil, err
	}
	if paths == nil {
		for _, f := range e.Files {
			files = append(files, FileContent{File: f})
		}
	}
	for _, path := range paths {
		f, err := e.File(path)
		if err != nil {
			return nil, err
		}
		files = append(files, FileContent{File: f})
	}
	return files, nil
}

// Loader reads the files of skills that the session's view has.
// That is no delivery yet, since they may be read only for a digest.
func Loader(ctx context.Context, session *Session) delivery.Loader {
	view := session.View()
	return func(files []delivery.File) error {
		for i, f := range files {
			if f.Loaded() {
				continue
			}
			e, err := view.ByID(f.Origin.Skill)
			if err != nil {
				return err
			}
			read, err := session.readFiles(ctx, e, []string{f.Origin.Path})
			if err != nil {
				return err
			}
			files[i].Data = read[0].Data
		}
		return nil
	}
}
