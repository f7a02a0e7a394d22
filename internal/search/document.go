package search

import (
	"math"
	"slices"
)

// Document is the text of one searchable thing. Name is unique in an index, and breaks ties.
type Document struct {
	Name        string
	Description string
	Body        string
	// NotFor describes requests that the document must not attract. It is never indexed.
	NotFor string
}

// A profile counts a document's terms, field by field.
type profile struct {
	// occurrences holds term<<8 | field, sorted.
	occurrences []uint64
	// worth is what one occurrence counts for in each field, given the field's length.
	worth [len(fields)]float64
	// brevity is below 1 for a long body, which holds more words by chance.
	brevity float64
}

func (p *profile) read(t *tokenizer, doc *Document) {
	p.occurrences = p.occurrences[:0]
	lead, rest := splitLead(doc.Body)
	for f, text := range [...]string{nameField: doc.Name, descriptionField: doc.Description, leadField: lead, bodyField: rest} {
		words := 0.0
		t.scan(text, func(o occurrence) {
			if o.term.kind() == stem {
				words++
			}
			p.occurrences = append(p.occurrences, uint64(o.term)<<8|uint64(f))
		})
		field := &fields[f]
		p.worth[f] = field.weight / (1 - field.lengthBias + field.lengthBias*words/field.usualWords)
	}
	p.brevity = math.Pow(1+float64(len(doc.Body))/shortBodyBytes, -lengthPenalty)
	slices.Sort(p.occurrences)
}

// splitLead parts a body at the first line break past leadBytes.
func splitLead(body string) (lead, rest string) {
	for at := int(leadBytes); at < len(body); at++ {
		if body[at] == '\n' {
			return body[:at], body[at:]
		}
	}
	return body, ""
}

// each calls yield with every distinct term and its weighted frequency in each field.
func (p *profile) each(yield func(term, frequencies)) {
	for i := 0; i < len(p.occurrences); {
		t := term(p.occurrences[i] >> 8)
		var f frequencies
		for ; i < len(p.occurrences) && term(p.occurrences[i]>>8) == t; i++ {
			field := p.occurrences[i] & 0xff
			f[field] += p.worth[field]
		}
		yield(t, f)
	}
}

type frequencies [len(fields)]float64

func (f frequencies) total() (sum float64) {
	for _, part := range f {
		sum += part
	}
	return sum
}

const maxImpact = math.MaxUint8

// impact is BM25F's saturated frequency, in one byte. It depends on the
// document alone, so an edit never changes another document's postings.
func (p *profile) impact(t term, f frequencies) uint8 {
	total := f.total()
	saturated := presence + (1-presence)*total/(total+kinds[t.kind()].saturation)
	return uint8(max(1, math.Round(maxImpact*saturated*p.brevity)))
}

// An exclusion holds the terms that decide whether a request is nearer to not_for than to the description.
type exclusion struct{ wanted, unwanted []term }

func newExclusion(t *tokenizer, doc *Document) *exclusion {
	if doc.NotFor == "" {
		return nil
	}
	return &exclusion{wanted: termsOf(t, doc.Name+"\n"+doc.Description), unwanted: termsOf(t, doc.NotFor)}
}

func termsOf(t *tokenizer, text string) []term {
	var terms []term
	t.scan(text, func(o occurrence) { terms = append(terms, o.term) })
	slices.Sort(terms)
	return slices.Compact(terms)
}

// factor is what a score is multiplied by: 1, or less the nearer the request is to not_for.
func (e *exclusion) factor(query []queryTerm) float64 {
	if e == nil {
		return 1
	}
	var wanted, unwanted float64
	for _, q := range query {
		if _, ok := slices.BinarySearch(e.wanted, q.term); ok {
			wanted += q.weight
		}
		if _, ok := slices.BinarySearch(e.unwanted, q.term); ok {
			unwanted += q.weight
		}
	}
	if unwanted <= wanted {
		return 1
	}
	return notForLeast + (notForMost-notForLeast)*wanted/unwanted
}
