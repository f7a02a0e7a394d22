package skillmd

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestScriptsAreReadAsThePlainPatternsWould(t *testing.T) {
	climbing := regexp.MustCompile(`sys\.path|from \.\.|/\.\.|\.parents?\b|dirname\(os|pardir`)
	joint := regexp.MustCompile(`["']\s*[,/]\s*["']`)
	pieces := rapid.SampledFrom([]string{
		"/", "/", ".", " ", " ", "\n", `"`, "'", ",", `", "`, "(", "-", "_", "s", "é", "²", "→", "\xff", "import", "from",
		"use", "require", "source", "include", "sys.path", ".parent", "pardir", "dirname(os",
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, line := range rapid.SliceOfN(rapid.SliceOf(pieces), 30, 30).Draw(t, "lines") {
			text := strings.Join(line, "")
			if got, want := slices.Collect(pathWords(text)),
				pathLike().FindAllString(text, -1); !slices.Equal(got, want) {
				t.Errorf("the paths in %q are %q, not %q", text, want, got)
			}
			if got, want := joinQuoted(text), joint.ReplaceAllString(text, "/"); got != want {
				t.Errorf("%q is joined as %q, not %q", text, want, got)
			}
			if climbs(text) != climbing.MatchString(text) || mayLoad(text) != loadingLine().MatchString(text) {
				t.Errorf("%q: climbs says %t, and mayLoad %t", text, climbs(text), mayLoad(text))
			}
		}
	})
}
