package store

import (
	"encoding/json"
	"slices"

	"github.com/skillgraph/skillgraph/ent"
	"github.com/skillgraph/skillgraph/ent/blob"
	"github.com/skillgraph/skillgraph/ent/content"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Content returns the content with an id.
func (r *Reader) Content(id skill.ContentID) (*skill.Content, error) {
	row, err := r.ent.Content.Query().Where(content.ID(string(id))).WithFiles().Only(r.ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	c, err := toContent(row)
	if err != nil {
		return nil, err
	}
	return &c, r.loaded(c.TextBytes())
}

// Blob returns the bytes of a file.
func (r *Reader) Blob(f skill.File) ([]byte, error) {
	if err := r.loaded(f.Size); err != nil {
		return nil, err
	}
	row, err := r.ent.Blob.Get(r.ctx, f.Digest)
	if ent.IsNotFound(err) {
		return nil, skill.Errorf(skill.NotFound, "the file has just been purged")
	} else if err != nil {
		return nil, err
	}
	return row.Data, nil
}

// putBlobs stores the bytes of some files, unless they are stored. It passes over blobs that no file has.
func (tx *Tx) putBlobs(files []skill.File, blobs map[string][]byte) error {
	for _, f := range files {
		digest := f.Digest
		data, given := blobs[digest]
		if !given {
			continue
		}
		exists, err := tx.ent.Blob.Query().Where(blob.ID(digest)).Exist(tx.ctx)
		if err != nil {
			return err
		} else if exists {
			continue
		}
		if data == nil {
			data = []byte{} // nil would be NULL
		}
		if err := tx.ent.Blob.Create().SetID(digest).SetData(data).Exec(tx.ctx); err != nil {
			return err
		}
	}
	return nil
}

// PutContent stores a normalized content under its id, unless it is there. That shows it to nobody: Publish does.
// blobs holds the bytes of those of its files that may be new.
func (tx *Tx) PutContent(id skill.ContentID, c *skill.Content, blobs map[string][]byte) error {
	exists, err := tx.ent.Content.Query().Where(content.ID(string(id))).Exist(tx.ctx)
	if err != nil || exists {
		return err
	}
	if err := tx.ent.Content.Create().SetID(string(id)).SetHeader(headerOf(c)).SetBody(c.Body).
		Exec(tx.ctx); err != nil {
		return err
	}
	if err := tx.putBlobs(c.Files, blobs); err != nil {
		return err
	}
	if err := tx.putFiles(id, c.Files); err != nil {
		return err
	}
	return tx.putReferences(id, c.Declared())
}

func headerOf(c *skill.Content) string {
	header := *c
	header.Body, header.Files = "", nil
	data, _ := json.Marshal(header) // of plain values
	return string(data)
}

func (tx *Tx) putFiles(id skill.ContentID, files []skill.File) error {
	return tx.ent.File.MapCreateBulk(files, func(create *ent.FileCreate, i int) {
		f := files[i]
		create.SetID(partID(id, i)).SetContentID(string(id)).SetBlobID(f.Digest)
		create.SetPath(f.Path).SetSize(f.Size).SetExecutable(f.Executable)
	}).Exec(tx.ctx)
}

func (tx *Tx) putReferences(id skill.ContentID, references []skill.Reference) error {
	names := make([]string, len(references))
	for i, r := range references {
		names[i] = symbolOf(r)
	}
	if err := tx.putSymbols(slices.Compact(slices.Sorted(slices.Values(names)))...); err != nil {
		return err
	}
	return tx.ent.Reference.MapCreateBulk(references, func(create *ent.ReferenceCreate, i int) {
		create.SetID(partID(id, i)).SetContentID(string(id)).SetSymbolID(names[i]).SetRequired(references[i].Required)
	}).Exec(tx.ctx)
}
