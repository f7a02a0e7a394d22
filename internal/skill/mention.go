package skill

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mentions finds tool names in text, in one pass however many tools there are.
// The zero value knows no names.
type Mentions struct {
	byFirstWord map[string][]string
}

// NewMentions returns a finder for the given tool names.
func NewMentions(names []string) Mentions {
	m := Mentions{byFirstWord: map[string][]string{}}
	for _, name := range names {
		first := name[:wordLength(name)]
		m.byFirstWord[first] = append(m.byFirstWord[first], name)
	}
	return m
}

// In returns the names that text mentions, in order of appearance. A name
// counts case-sensitively, and only where neither neighbour is a letter, digit
// or underscore. Chinese and Japanese characters are boundaries, because those
// languages put no spaces around a name.
func (m Mentions) In(text string) []string {
	var found []string
	for at := 0; at < len(text); {
		length := wordLength(text[at:])
		if length == 0 {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		for _, name := range m.byFirstWord[text[at:at+length]] {
			if rest, ok := strings.CutPrefix(text[at:], name); ok && wordLength(rest) == 0 {
				found = append(found, name)
			}
		}
		at += length
	}
	return Distinct(found)
}

// wordLength is the length in bytes of the word that text starts with.
func wordLength(text string) int {
	for at, r := range text {
		if !inWord(r) {
			return at
		}
	}
	return len(text)
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	const longVowelMarks = "ーｰ" // katakana's, though Unicode files them under no script
	if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune(longVowelMarks, r) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}
