package skill

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/btree"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// Mentions finds tool names in text, in one pass however many tools there are.
// The zero value knows no names.
type Mentions struct {
	byFirstWord *btree.Map[string, []string]
	// filter has a bit for each first word, which spares most words a lookup.
	filter *[filterBits / 64]uint64
}

const filterBits = 1 << 16

// filterBit reads only a word's length and three of its bytes, since it is asked of every word of a library.
func filterBit(word string) uint64 {
	if word == "" {
		return 0
	}
	sample := uint64(len(word))<<24 | uint64(word[0])<<16 | uint64(word[len(word)/2])<<8 | uint64(word[len(word)-1])
	return sample * 0x9e3779b97f4a7c15 >> 48
}

// With returns a finder that also knows some new names. Only one goroutine at a time may call it.
func (m Mentions) With(names ...string) Mentions {
	next := Mentions{byFirstWord: &btree.Map[string, []string]{}, filter: new([filterBits / 64]uint64)}
	if m.filter != nil {
		next.byFirstWord = m.byFirstWord.Copy()
		*next.filter = *m.filter
	}
	for _, name := range names {
		first := name[:wordLength(name)]
		others, _ := next.byFirstWord.Get(first)
		next.byFirstWord.Set(first, append(slices.Clip(others), name))
		bit := filterBit(first)
		next.filter[bit/64] |= 1 << (bit % 64)
	}
	return next
}

func (m Mentions) startingWith(word string) []string {
	if bit := filterBit(word); m.filter[bit/64]>>(bit%64)&1 == 0 {
		return nil
	}
	names, _ := m.byFirstWord.Get(word)
	return names
}

// In returns the names that Markdown mentions, in order of appearance. A name
// counts case-sensitively, and only where neither neighbour is a letter, digit
// or underscore. Chinese and Japanese characters are boundaries, because those
// languages put no spaces around a name. A plain word, such as Read, counts only in code formatting.
func (m Mentions) In(markdown string) []string {
	if m.filter == nil {
		return nil
	}
	found := m.anywhere(nil, markdown)
	if !slices.ContainsFunc(found, isPlainWord) {
		return found
	}
	var inCode []string
	for l := range lines(markdown) {
		for text, code := range l.pieces {
			if code {
				inCode = m.anywhere(inCode, text)
			}
		}
	}
	return slices.DeleteFunc(found, func(name string) bool {
		return isPlainWord(name) && !slices.Contains(inCode, name)
	})
}

// anywhere adds to found the names in text that it lacks.
func (m Mentions) anywhere(found []string, text string) []string {
	for at := 0; at < len(text); {
		if c := text[at]; c < utf8.RuneSelf && !asciiInWord[c] {
			at++
			continue
		}
		length := wordLength(text[at:])
		if length == 0 {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		for _, name := range m.startingWith(text[at : at+length]) {
			rest, ok := strings.CutPrefix(text[at:], name)
			if ok && wordLength(rest) == 0 && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
		at += length
	}
	return found
}

// plainWord matches a name that prose could hold by chance: read, Read or READ, but not WebFetch, read_file or s3.
var plainWord = lazy.Regexp(`^(?:[A-Za-z][a-z]*|[A-Z]+)$`)

func isPlainWord(name string) bool { return plainWord().MatchString(name) }

// wordLength is the length in bytes of the word that text starts with.
func wordLength(text string) int {
	ascii := 0
	for ascii < len(text) && asciiInWord[text[ascii]] {
		ascii++
	}
	if ascii == len(text) || text[ascii] < utf8.RuneSelf {
		return ascii
	}
	for at, r := range text[ascii:] {
		if !inWord(r) {
			return ascii + at
		}
	}
	return len(text)
}

var asciiInWord = func() (table [256]bool) {
	for c := range utf8.RuneSelf {
		table[c] = inWord(rune(c))
	}
	return table
}()

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	const longVowelMarks = "ーｰ" // katakana's, though Unicode files them under no script
	if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune(longVowelMarks, r) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}
