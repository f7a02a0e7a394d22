package project

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A file is one of YAML that people may have typed in.
type file struct {
	Path string
	// text has plain line breaks and spaces. crlf says what they were.
	text string
	crlf bool
	// saved is the text as it is on disk.
	saved string
}

// readFile takes a file that does not exist for an empty one.
func readFile(path string) (file, error) {
	f := file{Path: path}
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && !exists(path) {
		return f, nil
	} else if err != nil {
		return f, err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, 2*skillmd.MaxFileBytes+4))
	if err != nil {
		return f, err
	}
	text, err := skillmd.Decode(data)
	if err != nil {
		return f, f.located(err)
	}
	f.crlf = strings.Contains(text, "\r\n")
	f.text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.Contains(f.text, "```") ||
		strings.ContainsFunc(f.text, func(r rune) bool { return r > unicode.MaxASCII }) {
		f.text = skillmd.Unpaste(f.text)
	}
	f.saved = f.text
	return f, nil
}

func (f *file) located(err error) error {
	if finding, ok := errors.AsType[skillmd.Finding](err); ok {
		finding.File = f.Path
		return finding
	}
	return err
}

func (f *file) refuse(line int, format string, args ...any) error {
	return skillmd.Finding{
		File: f.Path, Line: line, Message: fmt.Sprintf(format, args...), Code: skill.Invalid, Severe: true,
	}
}

// mapping parses the text. It returns the keys and the values in turn; none for a file with only comments.
func (f *file) mapping() ([]*yaml.Node, error) {
	var root, more yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(f.text))
	switch err := documents.Decode(&root); {
	case errors.Is(err, io.EOF) || err == nil && root.Content[0].Tag == "!!null":
		return nil, nil
	case err != nil:
		return nil, f.located(skillmd.ExplainYAML(f.text, err))
	case root.Content[0].Kind != yaml.MappingNode:
		return nil, f.refuse(root.Content[0].Line,
			"expected a key, a colon and a space, as in `collections: [payments]`")
	}
	if err := documents.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].Tag != "!!null") {
		return nil, f.refuse(max(1, more.Line),
			`the file goes on after its first YAML document; remove the "---" between the parts`)
	}
	return root.Content[0].Content, nil
}

func (f *file) flag(key string, value *yaml.Node) (bool, error) {
	switch strings.ToLower(value.Value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, f.refuse(value.Line, "%s is %s; write true or false", key, skill.Quote(value.Value))
}

func (f *file) save(dir *safefile.Dir) error {
	if f.text == f.saved {
		return nil
	}
	text := f.text
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return dir.Write(filepath.Base(f.Path), []byte(text))
}
