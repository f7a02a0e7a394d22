package skillmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const maxCompatibility = 500

// Lint returns everything worth saying about a skill folder, in order of file and line.
func (f *Folder) Lint() []Finding {
	d, err := f.Read()
	if err != nil {
		return []Finding{f.locate(err)}
	}
	if err := CheckFrontmatter(d.Frontmatter); err != nil {
		return append(d.Warnings, f.locate(err))
	}
	bundle, _, err := f.Bundle(d.Content)
	if refused, ok := errors.AsType[Finding](err); ok {
		return append(d.Warnings, refused)
	}
	d.Frontmatter = bundle.Frontmatter // with its layout
	findings := slices.Concat(d.lint(bundle.Files, f.leadsToSkill), d.lintStandard(f))
	for i := range findings {
		findings[i].File = f.Path()
	}
	for _, file := range bundle.Files {
		if problem := nameProblem(file.Path); problem != "" {
			findings = append(findings, Finding{File: f.place(bundle, file), Message: problem})
		}
	}
	return sortFindings(append(findings, f.lintFiles(bundle)...))
}

// Dangers returns the credentials and hidden characters in a skill that was read from the folder.
func (f *Folder) Dangers(d *Document, bundle *skill.Bundle) []Finding {
	findings := Dangers(d.text)
	for i := range findings {
		findings[i].File = f.Path()
	}
	return append(findings, f.lintFiles(bundle)...)
}

func (f *Folder) lintFiles(bundle *skill.Bundle) (findings []Finding) {
	for _, file := range bundle.Files {
		text, isText := scannable(bundle.Blobs[file.Digest])
		if !isText {
			continue
		}
		found := Credentials(text)
		if utf8.ValidString(text) { // in other bytes a control character means nothing
			found = Dangers(text)
		}
		found = append(found, doubtfulConflict(bundle.Blobs[file.Digest])...)
		for _, finding := range found {
			finding.File = f.place(bundle, file)
			findings = append(findings, finding)
		}
	}
	return findings
}

// place names a bundled file as the user would type it.
func (f *Folder) place(bundle *skill.Bundle, file skill.File) string {
	layout, _ := bundle.Layout()
	return f.tree.show(path.Join(f.dir(), layout.Place(file.Path)))
}

// Lint returns what is worth saying about the document wherever it is kept, given the files bundled with it.
func (d *Document) Lint(files []skill.File) []Finding {
	return d.lint(files, func(string) bool { return false })
}

// leadsToSkill reports whether a path from the skill's folder ends at something in another skill of the tree.
func (f *Folder) leadsToSkill(name string) bool {
	target := path.Join(f.dir(), name)
	if _, err := fs.Stat(f.tree.files, target); err != nil {
		return false
	}
	return f.skillAround(target) != nil
}

func (d *Document) lint(files []skill.File, elsewhere func(path string) bool) []Finding {
	findings := slices.Concat(d.Warnings, Dangers(d.text), d.lintLinks(files, elsewhere))
	if d.Command() == skill.ReservedCommand {
		findings = append(findings, Finding{
			Line:    max(1, d.header[keySlash].line),
			Message: "/goal is reserved for the host, so it will never run this skill; set another slash",
		})
	}
	return sortFindings(findings)
}

// lintStandard holds the file to the Agent Skills format, which harnesses that read it directly expect.
func (d *Document) lintStandard(f *Folder) (findings []Finding) {
	add := func(key, format string, args ...any) {
		findings = append(findings, Finding{Line: max(1, d.header[key].line), Message: fmt.Sprintf(format, args...)})
	}
	switch name := asText(d.header[keyName].value); {
	case name == "":
	case !skill.IsStandardName(name):
		add(keyName, "the name %s is not 1 to 64 of a-z, 0-9 and single inner hyphens; an export calls it %q",
			skill.Quote(name), skill.FolderName(name))
	case f.bundles && name != f.name:
		add(keyName, "the name %q differs from its folder's, %q", name, f.name)
	}
	if base := path.Base(f.document); f.bundles && base != skill.DocumentName {
		add("", "the file is named %s; agents look for %s", base, skill.DocumentName)
	}
	standard := []string{keyName, keyDescription, keyLicense, keyAllowedTools, keyMetadata, keyCompatibility}
	for _, key := range slices.Sorted(maps.Keys(d.header)) {
		if written := d.header[key]; !slices.Contains(standard, written.key) {
			message := fmt.Sprintf("the format's reference validator rejects the top-level key %s",
				skill.Quote(written.key))
			findings = append(findings, Finding{Line: written.line, Message: message, Note: true})
		}
	}
	if d.marked {
		add("", "the file starts with a byte order mark, so some agents will skip this skill; save it as plain UTF-8")
	}
	if utf8.RuneCountInString(asText(d.header[keyCompatibility].value)) > maxCompatibility {
		add(keyCompatibility, "compatibility is longer than %d characters", maxCompatibility)
	}
	metadata, isMap := d.header[keyMetadata].value.(map[string]any)
	if !isMap && d.header[keyMetadata].value != nil {
		add(keyMetadata, "metadata must map keys to strings")
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if _, isText := metadata[key].(string); !isText {
			add(keyMetadata, "metadata.%s is not a string; an export writes it as JSON text", key)
		}
	}
	return findings
}

func (d *Document) lintLinks(files []skill.File, elsewhere func(path string) bool) (findings []Finding) {
	layout, _ := d.Layout()
	lines := strings.SplitAfterN(d.text, "\n", d.bodyLine)
	body := lines[len(lines)-1]
	line, counted := d.bodyLine, 0
	messages := map[string]string{} // by destination, since thousands of links can share one long definition
	walkMarkdown([]byte(body), func(node ast.Node) bool {
		var destination []byte
		switch link := node.(type) {
		case *ast.Link:
			destination = link.Destination
		case *ast.Image:
			destination = link.Destination
		default:
			return true
		}
		message, known := messages[string(destination)]
		if !known {
			if problem := linkProblem(string(destination), files, layout, elsewhere); problem != "" {
				message = fmt.Sprintf("the link to %s %s", skill.Quote(string(destination)), problem)
			}
			messages[string(destination)] = message
		}
		if message != "" {
			at := max(counted, node.Pos())
			line += strings.Count(body[counted:at], "\n")
			counted = at
			findings = append(findings, Finding{Line: line, Message: message})
		}
		return true
	})
	return findings
}

func linkProblem(destination string, files []skill.File, layout skill.Layout, elsewhere func(path string) bool) string {
	link, err := url.Parse(destination)
	if err != nil || link.Scheme != "" || link.Host != "" || link.Path == "" || path.IsAbs(link.Path) ||
		strings.ContainsAny(link.Path, "{$<") {
		return ""
	}
	target := layout.Stored(link.Path)
	other, _ := layout.SkillAt(link.Path)
	switch {
	case target == "." || target == skill.DocumentName || other != "" || elsewhere(link.Path),
		slices.ContainsFunc(files, func(f skill.File) bool { return strings.HasPrefix(f.Path+"/", target+"/") }):
		return ""
	case !fs.ValidPath(path.Clean(link.Path)):
		return "leaves the skill's folder, so its target is not bundled"
	}
	return "points at a file that is missing"
}

func sortFindings(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	return findings
}
