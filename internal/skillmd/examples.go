package skillmd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const examplesHeading = "# Tasks that should find this skill, one to a line.\n"

// FormatExamples writes the file that an import reads a skill's examples from.
func FormatExamples(examples []string) []byte {
	text := examplesHeading
	for _, task := range examples {
		if strings.HasPrefix(task, "# ") || strings.HasPrefix(task, "- ") || strings.HasPrefix(task, "* ") ||
			task == "#" {
			task = "- " + task
		}
		text += task + "\n"
	}
	return []byte(text)
}

// ParseExamples reads one task from each line. It passes over comments, and takes off a list's dashes.
func ParseExamples(data []byte) ([]string, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if bare, fenced := conflictLines(data); bare+fenced > 0 { // a list of tasks has no code fences
		return nil, refuse(cmp.Or(fenced, bare), "it has git's conflict markers; finish the merge")
	}
	var tasks []string
	for line := range strings.Lines(lineEndings.Replace(text)) {
		switch marker, rest, _ := strings.Cut(skill.OneLine(line), " "); marker {
		case "#":
		case "-", "*":
			tasks = append(tasks, rest)
		default:
			tasks = append(tasks, line)
		}
	}
	return skill.CleanExamples(tasks)
}

// takeExamples turns the file of examples, if there is one, from a bundled file into the bundle's examples.
func (b *bundler) takeExamples() error {
	b.bundle.Examples = []string{}
	at := slices.IndexFunc(b.bundle.Files, func(f skill.File) bool {
		return strings.EqualFold(f.Path, skill.ExamplesName)
	})
	if at < 0 {
		return nil
	}
	file := b.bundle.Files[at]
	examples, err := ParseExamples(b.bundle.Blobs[file.Digest])
	if err != nil {
		finding := b.locate(err)
		finding.File = b.tree.show(path.Join(b.dir(), file.Path))
		return finding
	}
	b.bundle.Examples = append(b.bundle.Examples, examples...)
	b.bundle.Files = slices.Delete(b.bundle.Files, at, at+1)
	if !slices.ContainsFunc(b.bundle.Files, func(f skill.File) bool { return f.Digest == file.Digest }) {
		delete(b.bundle.Blobs, file.Digest)
	}
	return nil
}
