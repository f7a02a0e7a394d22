package skillmd

import (
	"strings"
	"testing"
)

func TestAPrivateKeyIsKnownByItsOwnBytesHoweverItIsQuoted(t *testing.T) {
	const begin, end = "-----BEGIN OPENSSH " + "PRIVATE KEY-----", "-----END OPENSSH PRIVATE KEY-----"
	common, own := strings.Repeat("b3Bl", 16), strings.Repeat("Zm9v", 16)
	for _, lineBreak := range []string{"\n", "\r\n    ", `\n`} {
		text := strings.Join([]string{begin, common, own, "AQID", end, strings.Repeat("a", 64)}, lineBreak)
		if got := Secrets([]byte(text)); len(got) != 1 || got[0] != (Secret{privateKey, own}) {
			t.Errorf("with %q between the lines, got %v", lineBreak, got)
		}
	}
	if got := Secrets([]byte(begin + "\n...\n" + end + "\nAKIAIOSFODNN7EXAMPLE")); got != nil {
		t.Errorf("placeholders gave %v", got)
	}
}
