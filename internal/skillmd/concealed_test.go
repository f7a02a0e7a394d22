package skillmd

import "testing"

func TestRevealSpellsOutWhatHasNoGlyphButNotEmojiOrPersian(t *testing.T) {
	for text, want := range map[string]string{
		"a\u2062b\u2064":            "a<U+2062>b<U+2064>",
		"a\u200c\u200d\ufe01":       "a<U+200C><U+200D><U+FE01>",
		"😀\ufe0f\ufe01\ufe02\ufe03": "😀\ufe0f\ufe01<U+FE02><U+FE03>",
		"pass\u00adword \u3164":     "pass<U+00AD>word <U+3164>",
		"caf\xe9 \ufffd":            "caf<0xE9> \ufffd",
		"a\rb\r\n":                  "a<U+000D>b\r\n",
	} {
		if got := Reveal(text, "<", ">"); got != want {
			t.Errorf("%+q gave %+q, not %+q", text, got, want)
		}
	}
	for _, text := range []string{"❤\ufe0f\u200d🔥 1\ufe0f\u20e3 ⚠\ufe0f", "می\u200cخواهم", "שלום\u200f"} {
		if got := Reveal(text, "<", ">"); got != text || HiddenCharacters(text) != nil {
			t.Errorf("%+q gave %+q, or a finding", text, got)
		}
	}
}

func TestOnlyACharacterThatPastingCannotLeaveBehindIsSevere(t *testing.T) {
	found := HiddenCharacters("left\u200e\nfine\nsoft\u00ad and \u202e\n")
	if len(found) != 2 || found[0].Line != 1 || found[0].Severe || found[1].Line != 3 || !found[1].Severe {
		t.Errorf("found %+v", found)
	}
}
