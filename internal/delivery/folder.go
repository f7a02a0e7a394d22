package delivery

import (
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const (
	// Anywhere is the folder of a skill that is yet to be installed, by a program that is not known.
	Anywhere = ""
	// skillDirVariable is what Claude Code replaces with a skill's folder.
	skillDirVariable = "${CLAUDE_SKILL_DIR}"
)

// Document returns the SKILL.md that an agent loads by itself from a folder of skills, and its frontmatter.
// dir is the path that stands for the skill's folder in it, or Anywhere.
func (d *Delivery) Document(dir string) (document []byte, frontmatter map[string]any) {
	instructions := d.Instructions
	if dir != Anywhere {
		instructions = d.Flatten(instructions, dir)
	} else if _, recorded := d.Layout(); recorded { // other placeholders are left for the agent that knows them
		instructions = d.Flatten(instructions, skillDirVariable)
	}
	for _, notice := range (reading{Delivery: d, form: installed, dir: dir}).notices() {
		instructions += "\n" + notice + "\n"
	}
	if len(d.Standing) > 0 {
		instructions = paragraphs(strings.Join(d.Standing, "\n"), instructions)
	}
	content := d.Content
	content.UserOnly = d.Unlisted() // which is how an agent keeps a skill of its own from its model
	return skillmd.Native(content, d.withSections(instructions))
}

// PortableDocuments returns the forms of the SKILL.md that name no folder: that of an index, and that of a plugin.
func (d *Delivery) PortableDocuments() [][]byte {
	inIndex, _ := d.Document(Anywhere)
	inPlugin, _ := d.Document(skillDirVariable)
	return [][]byte{inIndex, inPlugin}
}

// FolderFiles returns the files of the skill's folder in a folder of skills. dir is as for Document.
// load is called only for a file that has to be checked or rewritten.
func (d *Delivery) FolderFiles(dir string, load Loader) ([]File, error) {
	document, _ := d.Document(dir)
	files := append([]File{NewFile(skill.DocumentName, document)}, d.bundled()...)
	if at := slices.IndexFunc(files, func(f File) bool { return isManifest(f.Path) }); at >= 0 {
		isPlugin, err := makesPlugin(files, at, load)
		if err != nil {
			return nil, err
		}
		if isPlugin { // its parts would be installed with the skill
			files = slices.Delete(files, at, at+1)
		}
	}
	if !d.Unlisted() {
		return files, nil
	}
	// Codex takes that setting from a file of its own, which the skill may have already.
	at := slices.IndexFunc(files, func(f File) bool { return f.Path == skillmd.CodexSettings })
	if at < 0 {
		return append(files, NewFile(skillmd.CodexSettings, skillmd.ForbidImplicitUse(nil))), nil
	}
	if err := load(files[at : at+1]); err != nil {
		return nil, err
	}
	files[at] = NewFile(skillmd.CodexSettings, skillmd.ForbidImplicitUse(files[at].Data))
	return files, nil
}

// SourceFiles returns the skill's folder as its author wrote it, which an import reads back unchanged.
func (d *Delivery) SourceFiles() []File {
	files := d.bundled()
	content := d.Content
	content.Files = Listing(files)
	files = append(files, NewFile(skill.DocumentName, skillmd.Export(&content)))
	taken := slices.ContainsFunc(files, func(f File) bool { return Overlap(f.Path, skill.ExamplesName) })
	if len(d.Examples) > 0 && !taken {
		files = append(files, NewFile(skill.ExamplesName, skillmd.FormatExamples(d.Teaching)))
	}
	return files
}
