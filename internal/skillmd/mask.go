package skillmd

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

const masked = "[masked]"

// secrets find a credential by what stands around it. Their first group stays.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	const word = `(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private|secret)[_ -]?key|_key|_pass)`
	const value = `(?:"[^"]*"|'[^']*'|\S+)`
	return []*regexp.Regexp{
		regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*`),
		regexp.MustCompile(`(://)[^\s/]+@`),
		regexp.MustCompile(`(?i)(\b(?:bearer|authorization:\s*\w+)\s+)\S+`),
		regexp.MustCompile(`(?i)(` + word + `\w*["']?\s*[:=]+\s*)` + value),
		regexp.MustCompile(`(?i)(--?[\w-]*` + word + `\s+|\bpass(?:word|phrase)\s+is\s+)` + value),
		regexp.MustCompile(`(?i)(` + word + `\s+(?:is\s+)?)(?:"[^"]*"|'[^']*'|\S*[a-z]\S*\d\S*)`),
		regexp.MustCompile(
			`(?i)(\b(?:pass(?:word|phrase|code)|pw)\s+(?:for|of|to|on)(?:\s+\S+){1,5}?\s+(?:is|was)\s+)` + value,
		),
		regexp.MustCompile(`(\b(?:mysql\w*|mariadb|mongo\w*|sshpass|login|7z)\b[^\n|;]*?\s-p\s*)` + value),
		regexp.MustCompile(`(\b(?:sqlcmd|bcp|zip|unzip)\b[^\n|;]*?\s-P\s*)` + value),
		regexp.MustCompile(
			`(\b(?:redis|valkey)-cli\b[^\n|;]*?\s-a\s+|\bldap\w+\b[^\n|;]*?\s-w\s*|\s--(?:pass|auth)[\s=]+|\bpass:)` +
				value,
		),
		regexp.MustCompile(`(?i)(\b(?:identified\s+by|with\s+password)\s+)(?:"[^"]*"|'[^']*')`),
		regexp.MustCompile(`(\s(?:-u|--user)\s+)\S+:\S+`),
		regexp.MustCompile(`()\beyJ[\w-]+\.[\w.-]+`),
	}
})

// longRun finds what may be a key of any make.
var longRun = lazy.Regexp(`[A-Za-z0-9+_=]{20,}[\w+=/-]*`)

// Mask replaces what looks like a credential. It would rather mask too much.
func Mask(text string) string {
	for _, secret := range secrets() {
		text = secret.ReplaceAllString(text, "${1}"+masked)
	}
	for _, c := range credentials() {
		text = c.pattern.ReplaceAllLiteralString(text, masked)
	}
	return longRun().ReplaceAllStringFunc(text, func(run string) string {
		if strings.ContainsAny(run, "0123456789") {
			return masked
		}
		return run
	})
}
