package search

import (
	"hash/fnv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes keeps hashes, keys and encoded data out of the index.
const maxWordBytes = 48

// A term is 40 bits: a hash of what it stands for, then its kind. Among the two
// million terms of a large library, one query term in 250,000 meets a stranger.
type term uint64

const termBits = 40

type kind uint8

const (
	// A stem stands for all forms of a word.
	stem kind = iota
	// A form is a word as it was written, but for case and accents.
	form
	// A pair is the stems of two adjacent words.
	pair
	// An aside is a form in text that is not ranked. No query has one: it only lets Holding find the text.
	aside
)

// newTerm spreads hashes evenly, as a segment's directory needs, and never gives 0.
func newTerm(h uint64, k kind) term {
	h = (h ^ h>>31) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>29) * 0x94d049bb133111eb
	return max(4, term(h>>(64-termBits))&^3) | term(k)
}

func (t term) kind() kind { return kind(t & 3) }

func (t term) asAside() term { return t | term(aside) }

// An occurrence is a term where it stands in a text. Only a pair has a second word.
type occurrence struct {
	term          term
	first, second string
}

// A tokenizer turns text into terms. It remembers words, so one serves many texts but only one goroutine.
type tokenizer struct {
	words map[string]wordTerms
	emit  func(occurrence)
	// last is the word that the next one is paired with.
	last occurrence
}

// wordTerms is zero for a stop word.
type wordTerms struct{ stem, form term }

func newTokenizer() *tokenizer { return &tokenizer{words: map[string]wordTerms{}} }

// scan calls emit with each word of text and each pair of words that only stop words and punctuation part.
func (t *tokenizer) scan(text string, emit func(occurrence)) {
	t.emit = emit
	t.last = occurrence{}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		class := classOf(r)
		if class == separator {
			at += size
			continue
		}
		end := runEnd(text, at+size, class)
		if class == alphabetic {
			end += len(languageSuffix(text[at:end], text[end:]))
			t.identifier(text[at:end])
		} else {
			t.unspaced(norm.NFKC.String(text[at:end]), class)
		}
		at = end
	}
}

type class int

const (
	separator class = iota
	alphabetic
	han
	hiragana
	katakana
	hangul
	thai
)

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' {
			return alphabetic
		}
		return separator
	case unicode.Is(unicode.Han, r):
		if strings.ContainsRune(stopCharacters, r) {
			return separator
		}
		return han
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r) || strings.ContainsRune("ーｰﾞﾟ", r):
		return katakana
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Thai, r):
		return thai
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return alphabetic
	}
	return separator
}

// runEnd returns where the run of one class ends. A combining mark belongs to the character before it.
func runEnd(text string, from int, class class) int {
	for at, r := range text[from:] {
		if classOf(r) != class &&
			(r < utf8.RuneSelf || !unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r)) {
			return from + at
		}
	}
	return len(text)
}

// languageSuffix keeps C++, C# and F# apart from C and F.
func languageSuffix(word, rest string) string {
	if len(word) == 1 {
		for _, suffix := range []string{"++", "#"} {
			if strings.HasPrefix(rest, suffix) {
				return suffix
			}
		}
	}
	return ""
}

// identifier emits a word and, if it is camelCase, its parts too:
// "GitHub" must meet "github", and "getUser" "get user".
func (t *tokenizer) identifier(word string) {
	if len(word) > maxWordBytes {
		return
	}
	t.word(word)
	whole := t.last
	start := 0
	for at := 1; at < len(word); at++ {
		if startsPart(word, at) {
			if start == 0 {
				t.last = occurrence{}
			}
			t.word(word[start:at])
			start = at
		}
	}
	if start > 0 {
		t.word(word[start:])
		t.last = whole
	}
}

func startsPart(word string, at int) bool {
	upper := func(i int) bool { return 'A' <= word[i] && word[i] <= 'Z' }
	lower := func(i int) bool { return i < len(word) && 'a' <= word[i] && word[i] <= 'z' }
	// The second case ends an acronym, as in "HTTPServer" but not "PDFs".
	return upper(at) && (lower(at-1) || upper(at-1) && lower(at+1) && lower(at+2))
}

// unspaced emits each two adjacent characters of a script that does not mark its words.
func (t *tokenizer) unspaced(run string, class class) {
	characters := []rune(run)
	const longestParticle = 3 // shorter runs of hiragana are grammar
	switch {
	case class == hiragana && (len(characters) <= longestParticle || stopEndings(run)):
	case len(characters) == 1:
		t.word(run)
	default:
		for i := 1; i < len(characters); i++ {
			t.word(string(characters[i-1 : i+1]))
		}
	}
}

func (t *tokenizer) word(word string) {
	terms, known := t.words[word]
	if !known {
		terms = analyze(word)
		if word[0] > '9' { // numbers seldom come again, and would crowd out the words that do
			t.words[strings.Clone(word)] = terms // a clone, so that the text can be freed
		}
	}
	if terms.stem == 0 {
		return
	}
	this := occurrence{term: terms.stem, first: word}
	t.emit(this)
	t.emit(occurrence{term: terms.form, first: word})
	if t.last.term != 0 {
		t.emit(occurrence{
			term: newTerm(uint64(t.last.term)*0x9e3779b97f4a7c15+uint64(terms.stem), pair), first: t.last.first,
			second: word,
		})
	}
	t.last = this
}

func analyze(word string) wordTerms {
	word = strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f { // accents
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word))
	if stopWords[word] {
		return wordTerms{}
	}
	return wordTerms{stem: newTerm(hash(stemOf(word)), stem), form: newTerm(hash(word), form)}
}

func stemOf(word string) string {
	if last, _ := utf8.DecodeLastRuneInString(word); last < 'a' || last > 'z' {
		return word // it has no English ending, and the stemmer is slow to find that out
	}
	stemmer := snowballstem.NewEnv(word)
	english.Stem(stemmer)
	return stemmer.Current()
}

// hash is not seeded, because replicas must agree.
func hash(word string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(word))
	return h.Sum64()
}
