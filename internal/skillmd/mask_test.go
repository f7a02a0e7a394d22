package skillmd

import (
	"slices"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestMaskHidesCredentialsAndKeepsPlainWords(t *testing.T) {
	for text, want := range map[string]string{
		"use AKIAQWERTYUIOPASDFGH here":                   "use [masked] here",
		"connect to postgres://ann:pw@db/x":               "connect to postgres://[masked]db/x",
		`DB_PASSWORD="two words" fails`:                   "DB_PASSWORD=[masked] fails",
		`{"apiKey": "abc"}`:                               `{"apiKey": [masked]}`,
		"my password is sesame ok":                        "my password is [masked] ok",
		"curl -u ann:pw -H 'Authorization: Bearer x1' it": "curl -u [masked] -H 'Authorization: Bearer [masked] it",
		"mysql --password hunter":                         "mysql --password [masked]",
		"key 0123456789abcdef0123456789abcdef":            "key [masked]",
		"-----BEGIN RSA PRIVATE KEY-----\nMIIE\nrest":     "[masked]",
		"mysql -uroot -pHunter app":                       "mysql -uroot -p[masked] app",
		"docker login -u bob -p Sesame fails":             "docker login -u bob -p [masked] fails",
		"sshpass -p sesame ssh host":                      "sshpass -p [masked] ssh host",
		"redis-cli -p 6379 -a sesame":                     "redis-cli -p 6379 -a [masked]",
		"sqlcmd -U sa -P sesame":                          "sqlcmd -U sa -P [masked]",
		"create user ann identified by 'sesame'":          "create user ann identified by [masked]",
		"the db password for staging is correcthorse":     "the db password for staging is [masked]",
		"mkdir -p build and docker run -p 80:80":          "mkdir -p build and docker run -p 80:80",
		"add a password reset flow with a token check":    "add a password reset flow with a token check",
		"fix internationalization in src/app/v2/main.go":  "fix internationalization in src/app/v2/main.go",
	} {
		if got := Mask(text); got != want {
			t.Errorf("%q gave %q, not %q", text, got, want)
		}
	}
}

func TestExamplesReadBackAndReadAlikeHoweverTheyWereSaved(t *testing.T) {
	want := []string{"# 4 overheats", "- a dash", "fire the kiln"}
	for _, data := range []string{
		string(FormatExamples(skill.Teaching{Examples: want})),
		"\ufeff* # 4 overheats\r\n\r\n- - a dash\r\n  fire the  kiln \r\nFire the kiln",
	} {
		if got, err := ParseExamples([]byte(data)); err != nil || !slices.Equal(got.Examples, want) {
			t.Errorf("%q gave %q, %v", data, got, err)
		}
	}
}
