package search

import (
	"math"
	"strings"
	"sync"
)

// shorthand gives, for what people type, the words that skills are written in. It holds only what is true
// in any library: abbreviations, file types, and a few plain synonyms. The rest is for a skill's examples.
const shorthand = `
	pr, prs, mr, merge request: pull request
	pull request: pr
	repo: repository
	prod: production
	rollout: deploy
	rollback: revert
	changelog: release notes
	gha: github actions
	ci: pipeline
	k8s, kubectl, pod: kubernetes
	kubernetes: k8s
	dockerfile: docker
	tf: terraform
	infra: infrastructure
	db: database
	pg, psql, postgres: postgresql
	postgresql: postgres
	auth, oauth, sso: authentication
	vuln, cve, xss, csrf: security vulnerability
	deps: dependencies
	config: configuration
	env: environment
	perf, slow, latency: performance
	a11y: accessibility
	i18n, l10n: translation localization
	ml: machine learning
	bug, crash, segfault, traceback, stack trace, troubleshoot, root cause: debug
	tdd: test driven
	ui: interface
	colour: color
	pic, picture, photo, png, jpg, jpeg: image
	flowchart: diagram
	doc, docs, readme: documentation
	spec: specification
	outage: incident
	slide, deck, ppt, powerpoint, presentation: pptx slides
	pptx: presentation
	excel, spreadsheet, workbook, xls, csv, tsv: xlsx spreadsheet
	xlsx: spreadsheet
	word doc, word document, word file, ms word: docx
	docx: document
	ipynb: jupyter notebook
	py: python
	js, mjs: javascript
	ts: typescript
	tsx, jsx: react
	rs: rust
	rb: ruby
	kt: kotlin
	golang: go
	sh: shell bash
	yml: yaml
	md: markdown`

// An implication is a stem that a term of a task stands for, and its share of a typed word's weight.
type implication struct {
	occurrence
	share float64
}

// implied holds the shorthand by stem, or for two words by their pair.
var implied = sync.OnceValue(func() map[term][]implication {
	all := map[term][]implication{}
	t := newTokenizer()
	for line := range strings.Lines(strings.TrimSpace(shorthand)) {
		typed, meant, _ := strings.Cut(line, ":")
		var stems []occurrence
		t.scan(meant, func(o occurrence) {
			if o.term.kind() == stem {
				stems = append(stems, o)
			}
		})
		for phrase := range strings.SplitSeq(typed, ",") {
			key := t.keyOf(phrase)
			for _, o := range stems {
				all[key] = append(all[key], implication{o, impliedShare / math.Sqrt(float64(len(stems)))})
			}
		}
	}
	return all
})

// keyOf returns the stem of one word, or the pair of two.
func (t *tokenizer) keyOf(phrase string) (key term) {
	t.scan(phrase, func(o occurrence) {
		if o.term.kind() != form {
			key = o.term
		}
	})
	return key
}
