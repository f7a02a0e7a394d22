package skillmd

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// HiddenCharacters finds the first on each line of a text. One that pasting can leave behind is not severe.
func HiddenCharacters(text string) (findings []Finding) {
	number := 0
	counts := map[bool]int{}
	for line := range strings.Lines(text) {
		number++
		if isPlainASCII(line) {
			continue
		}
		at, severe := strings.IndexFunc(line, alwaysConcealed), true
		if at < 0 {
			at, severe = firstConcealed(line), false
		}
		if at >= 0 && counts[severe] < maxDangers {
			counts[severe]++
			r, _ := utf8.DecodeRuneInString(line[at:])
			message := fmt.Sprintf("hidden character %U: a model reads what a reviewer cannot see", r)
			findings = append(findings, Finding{Line: number, Message: message, Severe: severe})
		}
	}
	return findings
}

// isPlainASCII is true of most lines, and is far quicker to tell than what each character is.
func isPlainASCII(line string) bool {
	for i := range len(line) {
		if c := line[i]; (c < ' ' || c > '~') && c != '\t' && c != '\r' && c != '\n' {
			return false
		}
	}
	return true
}

// Reveal spells out, between two marks, each character that a model reads and a person would not see,
// and each byte that is not UTF-8.
func Reveal(text, opening, closing string) string {
	var shown strings.Builder
	for at, r := range text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[at:], "\ufffd"):
			fmt.Fprintf(&shown, "%s0x%X%s", opening, text[at], closing)
		case isConcealed(text, at, r), r == '\r' && !strings.HasPrefix(text[at:], "\r\n"):
			fmt.Fprintf(&shown, "%s%U%s", opening, r, closing)
		default:
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func firstConcealed(text string) int {
	for at, r := range text {
		if isConcealed(text, at, r) {
			return at
		}
	}
	return -1
}

// isConcealed reports whether a person would not see the character r, which stands at a place in a text.
// One or two joiners, direction marks or variation selectors belong after an emoji or a letter of another script.
func isConcealed(text string, at int, r rune) bool {
	if alwaysConcealed(r) {
		return true
	}
	if !hasNoGlyph(r) {
		return false
	}
	const keycap = "\ufe0f\u20e3"
	if strings.HasPrefix(text[at:], keycap) {
		return false
	}
	base, size := utf8.DecodeLastRuneInString(text[:at])
	if hasNoGlyph(base) {
		base, size = utf8.DecodeLastRuneInString(text[:at-size])
	}
	return size < 2 || hasNoGlyph(base) ||
		!unicode.In(r, unicode.Join_Control, unicode.Bidi_Control, unicode.Variation_Selector)
}

func alwaysConcealed(r rune) bool {
	const zeroWidthSpace, wordJoiner, byteOrderMark = 0x200b, 0x2060, 0xfeff
	return r != '\r' && skill.IsHidden(r) || r == zeroWidthSpace || r == wordJoiner || r == byteOrderMark ||
		r >= 0xe0100 && r <= 0xe01ef
}

// hasNoGlyph is about Unicode's Default_Ignorable_Code_Point.
func hasNoGlyph(r rune) bool {
	return r >= utf8.RuneSelf &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}
