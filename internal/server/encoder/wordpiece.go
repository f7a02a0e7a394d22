package encoder

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Token is a word or a piece of one, by its number in the model's vocabulary.
type Token int32

// A vocabulary splits text as BERT's WordPiece tokenizer does.
type vocabulary struct {
	// A piece that continues a word begins with ##.
	pieces                  map[string]Token
	first, last, unknown    Token
	lowerCase, stripAccents bool
}

// Tokens splits a text.
func (e *Encoder) Tokens(text string) (tokens []Token) {
	v := &e.vocabulary
	for {
		before, marker, after := cutAtMarker(text)
		for word := range strings.FieldsSeq(v.spaced(before)) {
			tokens = v.appendPieces(tokens, word)
		}
		if marker == "" {
			return tokens
		}
		tokens = v.appendPieces(tokens, marker)
		text = after
	}
}

// cutAtMarker finds the first of the model's own tokens, which stay whole wherever they are written.
func cutAtMarker(text string) (before, marker, after string) {
	for at := range len(text) {
		for _, marker := range [...]string{"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"} {
			if strings.HasPrefix(text[at:], marker) {
				return text[:at], marker, text[at+len(marker):]
			}
		}
	}
	return text, "", ""
}

// spaced normalizes a text, and puts spaces around each character that is a word by itself.
func (v *vocabulary) spaced(text string) string {
	if v.stripAccents {
		text = norm.NFD.String(text)
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			out.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		case v.stripAccents && unicode.Is(unicode.Mn, r):
		case isPunctuation(r) || unicode.Is(ideographs, r):
			out.WriteString(" " + string(r) + " ")
		case v.lowerCase:
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// ideographs are those that the reference tokenizer knows, which is fewer than unicode.Han.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

// appendPieces takes the longest known piece each time. A word that cannot be spelled so is one unknown token.
func (v *vocabulary) appendPieces(tokens []Token, word string) []Token {
	const maxWordRunes = 100
	if utf8.RuneCountInString(word) > maxWordRunes {
		return append(tokens, v.unknown)
	}
	start := len(tokens)
	for prefix := ""; word != ""; prefix = "##" {
		token, size := v.longestPiece(prefix, word)
		if size == 0 {
			return slices.Replace(tokens, start, len(tokens), v.unknown)
		}
		tokens = append(tokens, token)
		word = word[size:]
	}
	return tokens
}

func (v *vocabulary) longestPiece(prefix, word string) (_ Token, size int) {
	whole := prefix + word
	for size = len(word); size > 0; size-- {
		if token, ok := v.pieces[whole[:len(prefix)+size]]; ok {
			return token, size
		}
	}
	return 0, 0
}
