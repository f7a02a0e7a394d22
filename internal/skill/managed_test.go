package skill

import "testing"

func TestASourceLinksToItsFileOnlyWhereThePagesAreKnown(t *testing.T) {
	for url, want := range map[string]string{
		"https://github.com/a/b.git":          "https://github.com/a/b/blob/fix/1/my%20skills/x%23/SKILL.md",
		"git@github.com:a/b.git":              "https://github.com/a/b/blob/fix/1/my%20skills/x%23/SKILL.md",
		"ssh://git@gitlab.example:2222/g/s/b": "https://gitlab.example/g/s/b/-/blob/fix/1/my%20skills/x%23/SKILL.md",
		"http://git:3000/a/b/":                "http://git:3000/a/b/blob/fix/1/my%20skills/x%23/SKILL.md",
		"https://bitbucket.org/a/b":           "https://bitbucket.org/a/b/src/fix/1/my%20skills/x%23/SKILL.md",
		"javascript://x/%0aalert(1)":          "",
		"https://dev.azure.com/a/b/_git/c":    "",
		"git@work:a/b":                        "",
		"file:///srv/b":                       "",
		"local:0123456789ab":                  "",
	} {
		from := &Sourced{Source: Source{URL: url, Ref: "fix/1"}, Path: "my skills/x#"}
		if got := from.Link(); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
