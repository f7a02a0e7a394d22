package cache

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// cardName is the file at a tree's top that has its card.
const cardName = skillmd.WorkingPrefix + "card.json"

// A card is what it takes to offer a cached skill in an outage.
// It is made with the tree, since the hook has no time to read and analyze every skill.
type card struct {
	client.Listed
	// Command is its slash command, if it has one.
	Command  string `json:"command,omitempty"`
	Unlisted bool   `json:"unlisted,omitempty"`
	Archived bool   `json:"archived,omitempty"`
	// Terms are in the format TermsFormat. In the file they follow the line of JSON, which is quicker to read.
	Terms       search.Terms `json:"-"`
	TermsFormat int          `json:"termsFormat"`
}

// analyzers remember the words that they have stemmed.
var analyzers = sync.Pool{New: func() any { return new(search.Analyzer) }}

func cardOf(s *client.Skill) *card {
	content := s.Content()
	document := search.DocumentOf(&content)
	document.Examples = s.Examples
	analyzer := analyzers.Get().(*search.Analyzer)
	defer analyzers.Put(analyzer)

	p := &s.Provenance
	return &card{
		Listed: client.Listed{
			Id: s.Id, Name: content.Name, Slug: s.Slug, Description: skill.Brief(s.Description, DescriptionLength),
			Provenance: client.ListedProvenance{
				Collection: p.Collection, Revision: p.Revision, Digest: p.Digest, WordsDigest: p.WordsDigest,
			},
		},
		Command: content.Command(), Unlisted: content.Unlisted() || s.Deprecation != nil, Archived: s.Archived,
		Terms: analyzer.Analyze(&document), TermsFormat: search.TermsFormat,
	}
}

func (c *card) encode() []byte {
	line, _ := json.Marshal(c) // of plain values
	return slices.Concat(line, []byte("\n"), c.Terms)
}

// readCard returns that of the tree at top; nil if the tree is damaged, or has recalled content.
// For a tree of another release it makes one.
func readCard(top string, recalls client.Recalls) *card {
	m := readManifest(top)
	if m == nil {
		return nil
	}
	skills := m.Skills
	if skills == nil {
		skills = heldIn(top)
	}
	if slices.ContainsFunc(skills, func(s held) bool { return recalls.Covering(s.ID, s.Revision) != nil }) {
		return nil
	}
	line, terms, _ := bytes.Cut(m.read(top, cardName), []byte("\n"))
	stored := card{Terms: terms}
	if json.Unmarshal(line, &stored) == nil && stored.TermsFormat == search.TermsFormat {
		return &stored
	}
	var s client.Skill
	if json.Unmarshal(m.read(top, fetchedName), &s) != nil {
		return nil
	}
	return cardOf(&s)
}

// read returns a file of the tree at top; nil unless that is as it was written.
func (m *manifest) read(top, name string) []byte {
	at := slices.IndexFunc(m.Files, func(f skill.File) bool { return f.Path == name })
	if at < 0 {
		return nil
	}
	data, _ := skilldir.ReadIntact(filepath.Join(top, name), m.Files[at])
	return data
}
