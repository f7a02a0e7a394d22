package skill

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// MergeConflict is a place that two people changed in different ways.
type MergeConflict struct {
	// File is DocumentName or the path of a bundled file.
	File string `json:"file"`
	// Line is where Yours starts in the merged text. It is 0 if the conflict is about the whole file,
	// and the two sides then describe it.
	Line   int    `json:"line"`
	Yours  string `json:"yours"`
	Theirs string `json:"theirs"`
}

// Place is the file, with the line if there is one.
func (c MergeConflict) Place() string {
	if c.Line == 0 {
		return c.File
	}
	return c.File + ":" + strconv.Itoa(c.Line)
}

// Unmerged says why an edit could not be merged, and what to send in order to settle that.
type Unmerged struct {
	Conflicts []MergeConflict `json:"conflicts"`
	// Markdown and Files are the parts that the edit gave, with every other change merged in.
	// In each conflict they have the edit's own side.
	Markdown string            `json:"markdown,omitempty"`
	Files    map[string]string `json:"files,omitempty"`
	// Base is the skill's revision that they have been merged with, and Author who saved it.
	Base   int    `json:"base"`
	Author string `json:"author"`
	// Proposal is set if they have also been merged with the caller's own proposal, at this Version.
	Proposal string `json:"proposal,omitempty"`
	Version  int    `json:"version,omitempty"`
}

// Bytes is the size of its texts.
func (u *Unmerged) Bytes() int {
	total := len(u.Markdown)
	for _, text := range u.Files {
		total += len(text)
	}
	for _, c := range u.Conflicts {
		total += len(c.File) + len(c.Yours) + len(c.Theirs)
	}
	return total
}

// Describe shows both sides of each conflict, for a reader of plain text.
func (u *Unmerged) Describe() string {
	var text strings.Builder
	for _, c := range u.Conflicts {
		fmt.Fprintf(&text, "\n%s\n  Yours:\n%s  Theirs:\n%s", c.Place(), indented(c.Yours), indented(c.Theirs))
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func indented(side string) string {
	var text strings.Builder
	for line := range strings.Lines(cmp.Or(side, "(no lines)")) {
		text.WriteString("    " + strings.TrimRight(line, "\r\n") + "\n")
	}
	return text.String()
}
