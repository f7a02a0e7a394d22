package skillmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const maxCompatibility = 500

type credential struct {
	kind    string
	pattern *regexp.Regexp
}

// credentials are the formats whose issuers give them a fixed prefix, so that a match is seldom wrong.
var credentials = sync.OnceValue(func() []credential {
	return []credential{
		{"an AWS access key", regexp.MustCompile(`A(?:KI|SI)A[A-Z0-9]{16}\b`)},
		{"a GitHub token", regexp.MustCompile(`g(?:h[pousr]_[A-Za-z0-9]{36}|ithub_pat_\w{22,})`)},
		{"a GitLab token", regexp.MustCompile(`glpat-[\w-]{20}`)},
		{"a Slack token", regexp.MustCompile(`xox[abprs]-\d{6,}-[A-Za-z0-9-]{8,}`)},
		{"an Anthropic or OpenAI key", regexp.MustCompile(`sk-(?:(?:ant|proj)-[\w-]{32,}|[A-Za-z0-9]{40,})`)},
		{"a Stripe key", regexp.MustCompile(`k_live_[A-Za-z0-9]{20,}`)},
		{"a Google API key", regexp.MustCompile(`AIza[\w-]{35}`)},
		{"an npm token", regexp.MustCompile(`npm_[A-Za-z0-9]{36}`)},
		{"a Hugging Face token", regexp.MustCompile(`hf_[A-Za-z]{34}\b`)},
		{"a Skillgraph token", regexp.MustCompile(`sgt_[A-Z2-7]{26}`)},
		{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----`)},
	}
})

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
	layout, _ := bundle.Layout()
	for _, file := range bundle.Files {
		place := filepath.Join(filepath.Dir(f.Path()), filepath.FromSlash(layout.Place(file.Path)))
		if problem := nameProblem(file.Path); problem != "" {
			findings = append(findings, Finding{File: place, Message: problem})
		}
		if text := string(bundle.Blobs[file.Digest]); skill.IsText(text) {
			for _, finding := range lintText(strings.TrimPrefix(text, "\ufeff")) {
				finding.File = place
				findings = append(findings, finding)
			}
		}
	}
	return sortFindings(findings)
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
	findings := slices.Concat(d.Warnings, lintText(d.text), d.lintLinks(files, elsewhere))
	if d.Command() == skill.ReservedCommand {
		findings = append(findings, Finding{Line: max(1, d.header[keySlash].line), Message: "/goal is reserved for the host, so it will never run this skill; set another slash"})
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
		add(keyName, "the name %s is not 1 to 64 of a-z, 0-9 and single inner hyphens; an export calls it %q", skill.Quote(name), skill.FolderName(name))
	case f.bundles && name != f.name:
		add(keyName, "the name %q differs from its folder's, %q", name, f.name)
	}
	if base := path.Base(f.document); f.bundles && base != skill.DocumentName {
		add("", "the file is named %s; harnesses look for %s", base, skill.DocumentName)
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
		if problem := linkProblem(string(destination), files, layout, elsewhere); problem != "" {
			at := max(counted, node.Pos())
			line, counted = line+strings.Count(body[counted:at], "\n"), at
			findings = append(findings, Finding{Line: line, Message: fmt.Sprintf("the link to %s %s", skill.Quote(string(destination)), problem)})
		}
		return true
	})
	return findings
}

func linkProblem(destination string, files []skill.File, layout skill.Layout, elsewhere func(path string) bool) string {
	link, err := url.Parse(destination)
	if err != nil || link.Scheme != "" || link.Host != "" || link.Path == "" || path.IsAbs(link.Path) || strings.ContainsAny(link.Path, "{$<") {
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

// lintText finds hidden characters and credentials. It never repeats a credential.
func lintText(text string) (findings []Finding) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if at := strings.IndexFunc(line, isConcealed); at >= 0 {
			r, _ := utf8.DecodeRuneInString(line[at:])
			findings = append(findings, Finding{Line: number, Message: fmt.Sprintf("hidden character %U: a model reads what a reviewer cannot see", r), Severe: true})
		}
		for _, c := range credentials() {
			if slices.ContainsFunc(c.pattern.FindAllString(line, -1), looksReal) {
				findings = append(findings, Finding{Line: number, Message: "this looks like " + c.kind + "; remove it and revoke it", Severe: true})
			}
		}
	}
	return findings
}

func isConcealed(r rune) bool {
	const zeroWidthSpace, wordJoiner, byteOrderMark = 0x200b, 0x2060, 0xfeff
	return r != '\r' && skill.IsHidden(r) || r == zeroWidthSpace || r == wordJoiner || r == byteOrderMark || r >= 0xe0100 && r <= 0xe01ef
}

// looksReal is false for the placeholders that documentation uses, such as AWS's own sample key.
func looksReal(found string) bool {
	found = strings.ToLower(found)
	return !strings.Contains(found, "xxxxxxxx") && !strings.Contains(found, "example")
}

func sortFindings(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return findings
}
