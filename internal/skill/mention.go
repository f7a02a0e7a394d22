package skill

import (
	"encoding/binary"
	"math"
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
	// filter has a bit for how each name starts. That spares nearly all of a text from being split into words.
	filter *[filterBits / 64]uint64
	// mask selects the bytes that count as the start: four, unless a name is shorter.
	mask uint32
}

const filterBits = 1 << 16

func (m Mentions) filterBit(start uint32) uint32 { return start & m.mask * 0x9e3779b1 >> 16 }

// firstBytes returns the first four bytes of a text, the first one lowest.
func firstBytes(text string) uint32 {
	var start [4]byte
	copy(start[:], text)
	return binary.LittleEndian.Uint32(start[:])
}

// With returns a finder that also knows some new names. Only one goroutine at a time may call it.
func (m Mentions) With(names ...string) Mentions {
	next := Mentions{
		byFirstWord: &btree.Map[string, []string]{}, filter: new([filterBits / 64]uint64), mask: math.MaxUint32,
	}
	if m.filter != nil {
		next.byFirstWord, next.mask = m.byFirstWord.Copy(), m.mask
		*next.filter = *m.filter
	}
	for _, name := range names {
		first := name[:wordLength(name)]
		others, _ := next.byFirstWord.Get(first)
		next.byFirstWord.Set(first, append(slices.Clip(others), name))
		next.mask &= 1<<(8*len(name)) - 1
	}
	if next.mask != m.mask {
		clear(next.filter[:])
		names = slices.Concat(next.byFirstWord.Values()...)
	}
	for _, name := range names {
		bit := next.filterBit(firstBytes(name))
		next.filter[bit/64] |= 1 << (bit % 64)
	}
	return next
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
	ahead := firstBytes(text)
	for at := range len(text) {
		if bit := m.filterBit(ahead); m.filter[bit/64]>>(bit%64)&1 != 0 {
			found = m.startingAt(found, text, at)
		}
		ahead >>= 8
		if at+4 < len(text) {
			ahead |= uint32(text[at+4]) << 24
		}
	}
	return found
}

// startingAt adds to found the names that start at a place in text, unless it has them.
func (m Mentions) startingAt(found []string, text string, at int) []string {
	if before, _ := utf8.DecodeLastRuneInString(text[:at]); inWord(before) {
		return found
	}
	text = text[at:]
	first := text[:wordLength(text)]
	names, _ := m.byFirstWord.Get(first)
	for _, name := range names {
		rest, ok := strings.CutPrefix(text, name)
		if ok && first != "" && wordLength(rest) == 0 && !slices.Contains(found, name) {
			found = append(found, name)
		}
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
