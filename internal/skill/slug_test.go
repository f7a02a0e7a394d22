package skill

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestASlugIsLowercaseWordsJoinedByHyphens(t *testing.T) {
	for name, want := range map[string]string{
		"Writing a Spec": "writing-a-spec", "/Web_Research": "web-research", "  --a..b--  ": "a-b", "C++ & C#": "c-c",
		"v1.2": "v1-2",
		"Café": "café", "Cafe\u0301": "café", "写 规范": "写-规范", "हिंदी लेखन": "हिंदी-लेखन", "Отчёт": "отчёт",
		"ship ✈️ it": "ship-it", "!!!": "",
	} {
		if got := Slug(name); got != want {
			t.Errorf("Slug(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAFolderNameIsTheSlugOrItsASCIIPartAndAHash(t *testing.T) {
	long := strings.Repeat("a", 70)
	for name, stem := range map[string]string{
		"Café Menu": "cafe-menu", "写规范": "skill", "PDF 工具": "pdf", "CON": "con", long: long[:55],
	} {
		if got, want := FolderName(name), stem+"-"+HashOf(Slug(name)).String()[:8]; got != want {
			t.Errorf("FolderName(%q) = %q, want %q", name, got, want)
		}
	}
	// Exported folders are on people's disks, so the hash must never change.
	for name, want := range map[string]string{"Writing a Spec": "writing-a-spec", "写规范": "skill-01ebb6f4"} {
		if got := FolderName(name); got != want {
			t.Errorf("FolderName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAnyNameHasAStableSlugAndAStandardFolderOfItsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringN(0, 100, -1).Draw(t, "name")
		slug, folder := Slug(name), FolderName(name)
		if Slug(slug) != slug || FolderName(slug) != folder || !IsStandardName(folder) ||
			FolderName(name+" 字") == folder {
			t.Fatalf("slug %q, folder %q", slug, folder)
		}
	})
}

func TestOnlyAUserFacingSkillHasAToken(t *testing.T) {
	for want, c := range map[string]Content{
		"":             {Name: "Web Research", Slash: "research"},
		"web-research": {Name: "Web Research", UserFacing: true},
		"look-up":      {Name: "Web Research", UserFacing: true, Slash: "/Look_Up"},
	} {
		if got := c.Command(); got != want {
			t.Errorf("%+v has the token %q, want %q", c, got, want)
		}
	}
}
