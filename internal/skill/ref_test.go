package skill

import "testing"

func TestARefIsAnIDANameOrAQualifiedName(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, canonical string
		want            Ref
		isID            bool
	}{
		{"Release Notes", "release-notes", Ref{Name: "Release Notes"}, false},
		{"Pay Team:Ship: Now", "pay-team:ship-now", RefIn("Pay Team", "Ship: Now"), false},
		{":ship", ":ship", RefIn("", "ship"), false},
		{"sk_abcdefgh23456777", "sk_abcdefgh23456777", Ref{Name: "sk_abcdefgh23456777"}, true},
		{"pr_abcdefgh23456777", "pr_abcdefgh23456777", Ref{Name: "pr_abcdefgh23456777"}, true},
		{"sk-abcdefgh23456777", "sk-abcdefgh23456777", Ref{Name: "sk-abcdefgh23456777"}, false},
		{"sk_learn", "sk-learn", Ref{Name: "sk_learn"}, false},
		{"a:sk_abcdefgh23456777", "a:sk-abcdefgh23456777", RefIn("a", "sk_abcdefgh23456777"), false},
	} {
		got := ParseRef(c.text)
		if got != c.want || got.String() != c.text || got.IsID() != c.isID || got.Canonical().String() != c.canonical {
			t.Errorf("%q is %#v, an id: %t, and canonically %q", c.text, got, got.IsID(), got.Canonical())
		}
	}
}

func TestAShellNameHasNoShellSyntaxAndFindsTheSameSkill(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"Writing a Spec":          "Writing a Spec",
		"ce:review_v1.2":          "ce:review_v1.2",
		"हिन्दी":                  "हिन्दी",
		"Walrus $(echo hi) notes": "walrus-echo-hi-notes",
		"a`b`":                    "a-b",
		"a; b":                    "a-b",
		"Ann's":                   "ann-s",
		"a --url b":               "a-url-b",
		"a\nb":                    "a-b",
		"%PATH%":                  "path",
	} {
		if got := ShellName(name); got != want || Slug(got) != Slug(name) {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
