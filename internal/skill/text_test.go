package skill

import (
	"encoding/json"
	"testing"
)

func TestVisibleDropsWhatSteersOrHidesAndKeepsJoiners(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m": "red", "\x1b]0;title\x07a": "a", "a\u202eb\u2066c": "abc", "a\U000e0041b": "ab",
		"a\r\n\tb\x08":         "a\n\tb",
		"می\u200cروم 👩\u200d🎨": "می\u200cروم 👩\u200d🎨",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestShortenCountsCharactersAndMarksTheCut(t *testing.T) {
	for text, want := range map[string]string{"abcd": "abcd", "abcde": "abc…", "ab cde": "ab…", "一二三四五": "一二三…"} {
		if got := Shorten(text, 4); got != want {
			t.Errorf("Shorten(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSONIsCanonicalAndKeepsNumbersAsWritten(t *testing.T) {
	var j JSON
	if err := json.Unmarshal([]byte(`{ "b": 1.10, "a": ["<", 12345678901234567890] }`), &j); err != nil ||
		j != `{"a":["<",12345678901234567890],"b":1.10}` {
		t.Errorf("got %s, %v", j, err)
	}
}
