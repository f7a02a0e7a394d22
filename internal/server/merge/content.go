package merge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// maxLines bounds the three texts of one file together, since comparing takes hundreds of bytes for each line.
const maxLines = 50_000

// Contents merges versions of one skill, and gathers the conflicts of all its merges.
type Contents struct {
	// Blobs has the bytes of the files that are not stored yet, by digest. A merged file is added to it.
	Blobs map[string][]byte
	// Stored reads any other file.
	Stored    func(skill.File) ([]byte, error)
	Conflicts []skill.MergeConflict
}

// Merge brings into mine what theirs changed in base: in SKILL.md and in each bundled file.
// base is nil if it is not known, and every difference is then a conflict. In a conflict the result has my side.
func (m *Contents) Merge(base, mine, theirs *skill.Content) (*skill.Content, error) {
	merged := m.document(base, mine, theirs)
	merged.Files = nil
	for _, path := range pathsOf(mine, theirs) {
		file, err := m.file(path, base, fileAt(mine, path), fileAt(theirs, path))
		if err != nil {
			return nil, err
		}
		if file.Path != "" {
			merged.Files = append(merged.Files, file)
		}
	}
	return &merged, nil
}

func (m *Contents) document(base, mine, theirs *skill.Content) skill.Content {
	baseText := ""
	myText := string(skillmd.Format(mine))
	theirText := string(skillmd.Format(theirs))
	if base != nil {
		baseText = string(skillmd.Format(base))
	}
	switch text := m.text(skill.DocumentName, baseText, myText, theirText); text {
	case myText:
		return *mine
	case theirText:
		return *theirs
	default:
		document, err := skillmd.Parse([]byte(text), mine.Name)
		if err == nil && len(document.Warnings) <= warningsOf(myText)+warningsOf(theirText) {
			return document.Content
		}
	}
	// Each side's lines were fine apart, but together they are not a frontmatter that means what both meant.
	m.note(skill.DocumentName, conflictOf(0, linesOf(myText), linesOf(theirText)))
	return *mine
}

func warningsOf(text string) int {
	document, err := skillmd.Parse([]byte(text), "")
	if err != nil {
		return 0
	}
	return len(document.Warnings)
}

func (m *Contents) text(path, base, mine, theirs string) string {
	if only, ok := choose(base, mine, theirs); ok {
		return only
	}
	if strings.Count(base, "\n")+strings.Count(mine, "\n")+strings.Count(theirs, "\n") > maxLines {
		const tooLong = "changed, and too long to merge"
		m.note(path, skill.MergeConflict{Yours: tooLong, Theirs: tooLong})
		return mine
	}
	merged, conflicts := Text(base, mine, theirs)
	m.note(path, conflicts...)
	return merged
}

func (m *Contents) note(path string, conflicts ...skill.MergeConflict) {
	for _, c := range conflicts {
		c.File = path
		m.Conflicts = append(m.Conflicts, c)
	}
}

// file merges one path. The zero File is one that does not exist.
func (m *Contents) file(path string, from *skill.Content, mine, theirs skill.File) (skill.File, error) {
	base := skill.File{Path: path, Digest: "unknown"}
	if from != nil {
		base = fileAt(from, path)
	}
	if only, ok := choose(base, mine, theirs); ok {
		return only, nil
	}
	if mine.Path == "" || theirs.Path == "" {
		m.note(path, skill.MergeConflict{Yours: describe(mine), Theirs: describe(theirs)})
		return mine, nil
	}
	merged := mine
	merged.Executable, _ = choose(base.Executable, mine.Executable, theirs.Executable)
	if digest, ok := choose(base.Digest, mine.Digest, theirs.Digest); ok {
		if digest == theirs.Digest {
			merged.Digest, merged.Size = digest, theirs.Size
		}
		return merged, nil
	}
	texts, err := m.texts(base, mine, theirs)
	if err != nil {
		return merged, err
	}
	if texts == nil {
		m.note(path, skill.MergeConflict{Yours: describe(mine), Theirs: describe(theirs)})
		return merged, nil
	}
	data := []byte(m.text(path, texts[0], texts[1], texts[2]))
	merged.Digest = skill.Digest(data)
	merged.Size = len(data)
	m.Blobs[merged.Digest] = data
	return merged, nil
}

// texts reads some files. It returns nil unless each is text of a size that is merged.
func (m *Contents) texts(files ...skill.File) (texts []string, _ error) {
	for _, f := range files {
		if f.Size > skill.MaxDocumentBytes {
			return nil, nil
		}
		data, err := m.Read(f)
		if err != nil || !skill.IsText(string(data)) {
			return nil, err
		}
		texts = append(texts, string(data))
	}
	return texts, nil
}

// Read returns the bytes of a file, stored or not.
func (m *Contents) Read(f skill.File) ([]byte, error) {
	if data, known := m.Blobs[f.Digest]; known || f.Size == 0 {
		return data, nil
	}
	return m.Stored(f)
}

func describe(f skill.File) string {
	if f.Path == "" {
		return "removed"
	}
	return fmt.Sprintf("changed, to %d bytes", f.Size)
}

func pathsOf(a, b *skill.Content) (paths []string) {
	for _, f := range slices.Concat(a.Files, b.Files) {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func fileAt(c *skill.Content, path string) skill.File {
	if at := slices.IndexFunc(c.Files, func(f skill.File) bool { return f.Path == path }); at >= 0 {
		return c.Files[at]
	}
	return skill.File{}
}
