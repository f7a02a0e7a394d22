package skillmd

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type credential struct {
	kind string
	// marks has the texts of which each match has one. Looking for those is far quicker than matching.
	marks   []string
	pattern *regexp.Regexp
}

func (c credential) mayBeIn(text string) bool {
	return containsAny(text, c.marks...)
}

const privateKey = "a private key"

// credentials are the formats whose issuers give them a fixed prefix, so that a match is seldom wrong.
var credentials = sync.OnceValue(func() []credential {
	return []credential{
		{"an AWS access key", []string{"AKIA", "ASIA"}, regexp.MustCompile(`A(?:KI|SI)A[A-Z0-9]{16}\b`)},
		{
			"a GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
			regexp.MustCompile(`g(?:h[pousr]_[A-Za-z0-9]{36}|ithub_pat_\w{22,})`),
		},
		{"a GitLab token", []string{"glpat-"}, regexp.MustCompile(`glpat-[\w-]{20}`)},
		{"a Slack token", []string{"xox"}, regexp.MustCompile(`xox[abprs]-\d{6,}-[A-Za-z0-9-]{8,}`)},
		{
			"an Anthropic or OpenAI key", []string{"sk-"},
			regexp.MustCompile(`sk-(?:(?:ant|proj)-[\w-]{32,}|[A-Za-z0-9]{40,})`),
		},
		{"a Stripe key", []string{"k_live_"}, regexp.MustCompile(`k_live_[A-Za-z0-9]{20,}`)},
		{"a Google API key", []string{"AIza"}, regexp.MustCompile(`AIza[\w-]{35}`)},
		{"an npm token", []string{"npm_"}, regexp.MustCompile(`npm_[A-Za-z0-9]{36}`)},
		{"a Hugging Face token", []string{"hf_"}, regexp.MustCompile(`hf_[A-Za-z]{34}\b`)},
		{"a Skillgraph token", []string{"sgt_"}, regexp.MustCompile(`sgt_[A-Z2-7]{26}`)},
		{privateKey, []string{"PRIVATE KEY"}, regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----`)},
	}
})

// maxDangers bounds the findings of each kind in one text.
const maxDangers = 200

// Dangers finds the credentials and the hidden characters in a text.
func Dangers(text string) []Finding {
	return sortFindings(append(HiddenCharacters(text), Credentials(text)...))
}

// Credentials finds those in a text. It never repeats one.
func Credentials(text string) (findings []Finding) {
	present := slices.DeleteFunc(slices.Clone(credentials()), func(c credential) bool { return !c.mayBeIn(text) })
	if len(present) == 0 {
		return nil
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		for _, c := range present {
			if len(findings) < maxDangers && c.mayBeIn(line) &&
				slices.ContainsFunc(c.pattern.FindAllString(line, -1), looksReal) {
				findings = append(findings, Finding{
					Line: number, Message: "this looks like " + c.kind + "; remove it and revoke it", Severe: true,
				})
			}
		}
	}
	return findings
}

// looksReal is false for the placeholders that documentation uses, such as AWS's own sample key.
func looksReal(found string) bool {
	found = strings.ToLower(found)
	return !strings.Contains(found, "xxxxxxxx") && !strings.Contains(found, "example")
}
