package catalog

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/lazy"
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
	// acrossWords is a match only once the name's words are run together, which is often an accident.
	acrossWords
	// mistyped is the first of several: each typo adds one.
	mistyped
	noFit fit = 'z'
)

// knownSpelling is how many names must have a text as it was typed, before it is taken to have no typo.
const knownSpelling = 5

// A nameQuery is what someone typed of a name.
type nameQuery struct {
	blank        bool
	slug, joined string
	words        []string
	// signed says that a sign is part of a word, as in C#. A slug would lose it, so it is spelled out.
	signed bool
}

// signedWord finds the names of languages that have a sign, in the ways that they are written.
var signedWord = lazy.Regexp(`(?i)\b[a-z](?:#|\+\+|[- ]?sharp\b|[- ]?plus[- ]?plus\b)|(?:\B\.|\bdot[- ])net\b`)

// spellSigns gives each such name one spelling, in letters: csharp, cpp, dotnet.
func spellSigns(text string) string {
	return signedWord().ReplaceAllStringFunc(text, func(word string) string {
		switch word = strings.ToLower(word); {
		case strings.HasSuffix(word, "net"):
			return " dotnet "
		case strings.HasSuffix(word, "#"), strings.HasSuffix(word, "sharp"):
			return word[:1] + "sharp "
		}
		return word[:1] + "pp "
	})
}

func newNameQuery(typed string) nameQuery {
	q := nameQuery{blank: strings.TrimSpace(typed) == "", slug: skill.Slug(typed)}
	if spelled := skill.Slug(spellSigns(typed)); spelled != q.slug {
		q.slug, q.signed = spelled, true
	}
	q.joined, q.words = strings.ReplaceAll(q.slug, "-", ""), strings.Split(q.slug, "-")
	return q
}

// keys returns the skills that fit, each with the key to sort it by.
func (q nameQuery) keys(candidates iter.Seq[*Entry]) map[*Entry]string {
	keys := map[*Entry]string{}
	if q.slug == "" && !q.blank { // no name is made of such characters
		return keys
	}
	asTyped := 0
	collect := func(fitOf func(slug string) fit) {
		for e := range candidates {
			if best := q.bestFit(e, fitOf); best != noFit && keys[e] == "" {
				keys[e] = string(rune(best)) + e.slug + "\x00" + e.ID
				if best < acrossWords {
					asTyped++
				}
			}
		}
	}
	collect(q.exactFit)
	if asTyped < knownSpelling && !q.blank && !q.signed {
		collect(q.typoFit)
	}
	return keys
}

func (q nameQuery) bestFit(e *Entry, fitOf func(slug string) fit) fit {
	best := fitOf(e.slug)
	if e.command != "" && e.command != e.slug {
		best = min(best, fitOf(e.command))
	}
	if q.signed || strings.ContainsAny(e.Name, "#+.") {
		best = min(best, fitOf(skill.Slug(spellSigns(e.Name))))
	}
	return best
}

func (q nameQuery) exactFit(slug string) fit {
	if q.blank || slug == q.slug {
		return wholeName
	}
	if slices.ContainsFunc(q.words, func(word string) bool { return !hasWord(slug, word) }) {
		if !isShort(q.joined) && !q.signed && strings.Contains(strings.ReplaceAll(slug, "-", ""), q.joined) {
			return acrossWords
		}
		return noFit
	}
	switch {
	case strings.HasPrefix(slug, q.slug):
		return nameStart
	case strings.Contains(slug, "-"+q.slug):
		return wordStart
	case strings.Contains(slug, q.slug):
		return namePart
	}
	return allWords
}

// isShort reports whether a word is one or two Latin letters, which occur inside far too many others.
func isShort(word string) bool { return len(word) <= 2 && word >= "a" && word[0] <= 'z' }

// hasWord reports whether a slug has a typed word. One letter must be a whole word of it, and two must start one.
func hasWord(slug, word string) bool {
	if !isShort(word) {
		return strings.Contains(slug, word)
	}
	for own := range strings.SplitSeq(slug, "-") {
		if own == word || len(word) > 1 && strings.HasPrefix(own, word) {
			return true
		}
	}
	return false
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
			len(word) > len(slug)+utf8.UTFMax*allowed || allowed == 0 && !hasWord(slug, word) {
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
