package skill

import "testing"

func TestAURLLosesItsCredentialsAndStillMeansItsRepository(t *testing.T) {
	for url, want := range map[string]string{
		"https://ann:s3cret@git.example.com/Team/skills.git":   "https://git.example.com/Team/skills.git",
		"https://s3cret@git.example.com/team/skills/":          "https://git.example.com/team/skills/",
		"https://ann:p@ss@git.example.com/team/skills?token=x": "https://git.example.com/team/skills",
		"ssh://git:s3cret@git.example.com:22/team/skills":      "ssh://git@git.example.com:22/team/skills",
		"git@git.example.com:team/skills.git":                  "git@git.example.com:team/skills.git",
	} {
		if got := WithoutCredentials(url); got != want || !SameRepository(got, "https://git.example.com/team/skills") {
			t.Errorf("%s became %s", url, got)
		}
	}
	if SameRepository("https://git.example.com/a/skills", "https://git.example.com/b/skills") ||
		!SameRepository("file:///srv/a.git", "/srv/a") {
		t.Error("repositories were told apart wrongly")
	}
}
