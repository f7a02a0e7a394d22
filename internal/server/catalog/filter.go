package catalog

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A fit is how well a name answers to what was typed. A lesser one is better.
type fit byte

const (
	wholeName fit = 'a' + iota
	nameStart
	wordStart
	namePart
	allWords
	// mistyped is the first of several: each typo adds one.
	mistyped
	noFit fit = 'z'
)

// Filtered returns all the skills that a list with some options has, best fit first and then in order of slug.
func (v *View) Filtered(o ListOptions) ([]*Entry, error) {
	found, _, err := v.filter(o)
	return found, err
}

// filter also returns the key that they are sorted by.
func (v *View) filter(o ListOptions) (found []*Entry, key func(*Entry) string, _ error) {
	if len(o.Filter.Name) > 4*skill.MaxNameLength {
		return nil, nil, skill.Errorf(skill.TooLarge,
			"the name to find is longer than any name; the limit is %d characters", skill.MaxNameLength)
	}
	name := o.Filter.Name
	if ref := skill.ParseRef(name); ref.Qualified {
		if c := v.Collections().lookUp(skill.Slug(ref.Collection)); c != nil {
			v, name = v.Collections().View(c), ref.Name
		}
	}
	candidates := func(yield func(*Entry) bool) {
		for e := range v.all(o.Archived, "") {
			shown := o.IncludeUserOnly || !e.unlisted || o.Filter.UserOnly != nil
			if shown && o.Filter.Passes(e.Skill) && !yield(e) {
				return
			}
		}
	}
	q := newNameQuery(name)
	keys := q.keys(candidates, q.exactFit)
	if len(keys) == 0 {
		keys = q.keys(candidates, q.typoFit)
	}
	found = make([]*Entry, 0, len(keys))
	for e := range keys {
		found = append(found, e)
	}
	slices.SortFunc(found, func(a, b *Entry) int { return strings.Compare(keys[a], keys[b]) })
	return found, func(e *Entry) string { return keys[e] }, nil
}

// A nameQuery is what someone typed of a name.
type nameQuery struct {
	blank        bool
	slug, joined string
	words        []string
}

func newNameQuery(typed string) nameQuery {
	q := nameQuery{blank: strings.TrimSpace(typed) == "", slug: skill.Slug(typed)}
	q.joined, q.words = strings.ReplaceAll(q.slug, "-", ""), strings.Split(q.slug, "-")
	return q
}

func (q nameQuery) keys(candidates iter.Seq[*Entry], fitOf func(slug string) fit) map[*Entry]string {
	keys := map[*Entry]string{}
	if q.slug == "" && !q.blank { // no name is made of such characters
		return keys
	}
	for e := range candidates {
		best := fitOf(e.slug)
		if e.command != "" && e.command != e.slug {
			best = min(best, fitOf(e.command))
		}
		if best != noFit {
			keys[e] = string(rune(best)) + e.slug + "\x00" + e.ID
		}
	}
	return keys
}

func (q nameQuery) exactFit(slug string) fit {
	switch {
	case q.blank || slug == q.slug:
		return wholeName
	case strings.HasPrefix(slug, q.slug):
		return nameStart
	case strings.Contains(slug, "-"+q.slug):
		return wordStart
	case strings.Contains(strings.ReplaceAll(slug, "-", ""), q.joined):
		return namePart
	case !slices.ContainsFunc(q.words, func(word string) bool { return !strings.Contains(slug, word) }):
		return allWords
	}
	return noFit
}

// typoFit allows a word of five letters one typo, and one of nine two.
func (q nameQuery) typoFit(slug string) fit {
	const maxWords, lettersPerTypo, maxTypos = 8, 4, 2
	if len(q.words) > maxWords {
		return noFit
	}
	_, letters := lettersOf(slug)
	total := 0
	for _, word := range q.words {
		allowed := min(maxTypos, (utf8.RuneCountInString(word)-1)/lettersPerTypo)
		if _, wanted := lettersOf(word); bits.OnesCount64(wanted&^letters) > allowed ||
			len(word) > len(slug)+utf8.UTFMax*allowed {
			return noFit
		}
		typos := typosWithin([]rune(word), []rune(slug))
		if total += typos; typos > allowed {
			return noFit
		}
	}
	return mistyped + fit(total)
}

// typosWithin returns the fewest edits that make word a part of text. Swapping two neighbours is one.
func typosWithin(word, text []rune) int {
	earlier, last, row := make([]int, len(text)+1), make([]int, len(text)+1), make([]int, len(text)+1)
	for i, w := range word {
		row[0] = i + 1
		for j, t := range text {
			row[j+1] = 1 + min(last[j], last[j+1], row[j])
			if w == t {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && w == text[j-1] && t == word[i-1] {
				row[j+1] = min(row[j+1], earlier[j-1]+1)
			}
		}
		earlier, last, row = last, row, earlier
	}
	return slices.Min(last)
}
