package search

import (
	"math"
	"strings"
	"sync"
)

// shorthand gives, for what developers type, the words that skills are written in.
const shorthand = `
	pr, prs, mr, merge request: pull request
	pull request: pr
	cr, critique, sanity check: review
	nit, nits, reviewer, pr comments, review comments: feedback
	repo: repository
	ship, land: merge release
	rollout, prod: deploy production
	rollback: revert
	changelog: release notes
	gha: github actions
	ci: pipeline
	k8s, kubectl, pod: kubernetes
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
	perf, slow, sluggish, latency: performance
	a11y: accessibility
	i18n, l10n: translation localization
	llm: model
	ml: machine learning
	crash, broken, broke, flaky, segfault, hang, traceback: bug debug
	stack trace, exception, panic, leak, regression, deadlock: bug debug
	error, fail, timeout, typeerror, race: failure debug
	bug, troubleshoot, diagnose, investigate, root cause: debug
	debug: bug
	tdd, failing test, tests first, red green: test driven
	e2e, smoke test: browser test playwright
	chrome, firefox, safari, screenshot: browser
	verify, confirm, prove, double check: verification
	ui, ux, css, tailwind, landing page, homepage, website, site: frontend design
	redesign, restyle, ugly, prettier, bland: design style
	font: typography
	palette, colour: color
	flyer, banner, artwork, illustration, logo: poster art
	pic, picture, photo, png, jpg, jpeg: image
	chart, plot: visualization
	flowchart: diagram
	doc, docs, readme, writeup: documentation
	rfc, adr, prd, design doc: spec proposal
	spec: specification
	idea, spitball: brainstorm
	roadmap, task list, breakdown: plan
	postmortem, outage: incident report
	memo, announcement, newsletter, standup: communication
	ticket: issue
	concurrently, simultaneously: parallel
	subagent: agent
	slide, deck, ppt, powerpoint, keynote, presentation: pptx slides
	pptx: presentation
	excel, sheet, spreadsheet, workbook, xls, csv, tsv: xlsx spreadsheet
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
