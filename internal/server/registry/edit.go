package registry

import (
	"cmp"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Edit is a change to a skill's content. What it does not give stays as it is.
type Edit struct {
	// Markdown is a whole SKILL.md.
	Markdown *string
	// Fields sets some fields of SKILL.md.
	Fields func(*skill.Content)
	Files  []FileEdit
}

// FileEdit adds, replaces, renames or removes one bundled file.
type FileEdit struct {
	Path string
	Data []byte
	// From, unless it is empty, is the file that moves to Path with its bytes, in place of Data. It may be Path itself.
	From string
	// New refuses the edit if Path is taken.
	New bool
	// Executable is nil to keep the run bit as it is.
	Executable *bool
	Remove     bool
}

func (e Edit) blobs() map[string][]byte {
	blobs := map[string][]byte{}
	for _, f := range e.Files {
		if !f.Remove && f.From == "" {
			blobs[skill.Digest(f.Data)] = f.Data
		}
	}
	return blobs
}

// over returns a content with the edit made. document is its Markdown, parsed.
func (e Edit) over(old *skill.Content, document *parsedDocument) (*skill.Content, error) {
	content := *old
	if document != nil {
		parsed, err := document.named(old.Name)
		if err != nil {
			return nil, err
		}
		content = parsed
		content.KeepFiles(old)
	}
	if e.Fields != nil {
		e.Fields(&content)
	}
	if len(e.Files) > skill.MaxFiles {
		return nil, skill.Errorf(skill.TooLarge, "a skill has at most %d files", skill.MaxFiles)
	}
	content.Files = slices.Clone(content.Files)
	for _, f := range e.Files {
		if err := f.apply(&content); err != nil {
			return nil, err
		}
	}
	content.Normalize()
	return &content, nil
}

func (e FileEdit) apply(c *skill.Content) error {
	indexOf := func(path string) int {
		return slices.IndexFunc(c.Files, func(f skill.File) bool { return f.Path == path })
	}
	source := cmp.Or(e.From, e.Path)
	at := indexOf(source)
	switch {
	case at < 0 && (e.Remove || e.From != ""):
		return skill.Errorf(skill.NotFound, "skill %q has no file %s", c.Name, skill.Quote(source))
	case (e.New || source != e.Path) && indexOf(e.Path) >= 0:
		return skill.Errorf(skill.Conflict, "skill %q has a file %s already; replace that one, or choose another name",
			c.Name, skill.Quote(e.Path))
	case e.Remove:
		c.Files = slices.Delete(c.Files, at, at+1)
		return nil
	case at < 0:
		at = len(c.Files)
		c.Files = append(c.Files, skill.File{})
	}
	f := &c.Files[at]
	f.Path = e.Path
	if e.From == "" {
		f.Digest = skill.Digest(e.Data)
		f.Size = len(e.Data)
	}
	f.Executable = *cmp.Or(e.Executable, &f.Executable)
	return nil
}

// A parsedDocument is a SKILL.md that was parsed before the write, since that may be slow.
type parsedDocument struct {
	markdown []byte
	// fallback is the name that the text was given, in case it has none.
	fallback string
	document *skillmd.Document
	invalid  error
}

// parseDocument takes the name of the skill that the text is likely to replace, which may be nil.
func parseDocument(markdown string, likely *catalog.Entry) *parsedDocument {
	d := &parsedDocument{markdown: []byte(markdown), fallback: "unnamed"}
	if likely != nil {
		d.fallback = likely.Name
	}
	d.document, d.invalid = skillmd.Parse(d.markdown, d.fallback)
	return d
}

// named returns the text's content. If the text has no name, it gets this one.
func (d *parsedDocument) named(name string) (skill.Content, error) {
	document := d.document
	err := d.invalid
	if err == nil && document.Name == d.fallback && name != d.fallback {
		document, err = skillmd.Parse(d.markdown, name)
	}
	if err != nil {
		return skill.Content{}, err
	}
	return document.Content, document.CheckSource()
}
