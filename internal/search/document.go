package search

import (
	"math"
	"slices"
	"strings"
)

// Document is the text of one searchable thing.
type Document struct {
	Name        string
	Description string
	Body        string
	// NotFor describes requests that the document must not attract. It is never indexed.
	NotFor string
	// OnlyIfMentioned has words of which a typed prompt needs one to find the document. It is usually empty.
	OnlyIfMentioned string
	// Examples are tasks that it is known to answer.
	Examples []string
}

// A profile counts a document's terms, field by field.
type profile struct {
	// occurrences holds term<<8 | field, in order of term.
	occurrences []uint64
	// worth is what one occurrence counts for in each field, given the field's length.
	worth [len(fields)]float64
	// brevity is below 1 for a long body, which holds more words by chance.
	brevity float64
	// taught holds the terms of the examples. dilution is below 1 if there are any.
	taught   map[term]taughtTerm
	dilution float64
}

type taughtTerm struct {
	frequency float64
	examples  int
}

func (p *profile) read(t *tokenizer, doc *Document) {
	p.occurrences = p.occurrences[:0]
	var words [len(fields)]float64
	doc.eachText(func(field int, text string, ranked bool) {
		t.scan(text, func(o occurrence) {
			if o.term.kind() == stem {
				words[field]++
			}
			if ranked {
				p.occurrences = append(p.occurrences, uint64(o.term)<<8|uint64(field))
			} else if o.term.kind() == form {
				p.occurrences = append(p.occurrences, uint64(o.term.asAside())<<8|uint64(field))
			}
		})
	})
	for i, f := range fields {
		p.worth[i] = f.weight / (1 - f.lengthBias + f.lengthBias*words[i]/f.usualWords)
	}
	p.brevity = math.Pow(1+float64(len(doc.Body))/shortBodyBytes, -lengthPenalty)
	p.readExamples(t, doc.Examples)
	sortFrom(8, p.occurrences)
	p.dilution = 1
	if p.taught != nil {
		p.dilute()
	}
}

func (p *profile) readExamples(t *tokenizer, examples []string) {
	p.taught = nil
	if len(examples) > 0 {
		p.taught = map[term]taughtTerm{}
	}
	f := &fields[exampleField]
	for _, example := range examples {
		worth := 1 / (1 - f.lengthBias + f.lengthBias*float64(len(stemsOf(t, example)))/f.usualWords)
		for _, term := range termsOf(t, example) {
			p.taught[term] = taughtTerm{p.taught[term].frequency + worth, p.taught[term].examples + 1}
			p.occurrences = append(p.occurrences, uint64(term)<<8|exampleField)
		}
	}
}

// dilute compares the document's length, as a vector of stems, with and without its examples.
func (p *profile) dilute() {
	var without, with float64
	p.each(func(t term, f frequencies) {
		if t.kind() == stem {
			without += math.Pow(saturated(t, f.total()-f[exampleField]), 2)
			with += math.Pow(saturated(t, f.total()), 2)
		}
	})
	if without > 0 {
		p.dilution = math.Pow(without/with, dilutionPower)
	}
}

// isSubject reports whether a term is in the document's name, or in several of its examples.
func (p *profile) isSubject(t term, f frequencies) bool {
	return f[nameField] > 0 || p.taught[t].examples > 1
}

// eachText calls yield with each piece of the text and the field that it counts in.
// A section on when not to use the document adds to its length, but is not ranked.
func (d *Document) eachText(yield func(field int, text string, ranked bool)) {
	yield(nameField, d.Name, true)
	yield(descriptionField, d.Description, true)
	read, fenced, disclaiming := 0, false, false
	for line := range strings.Lines(d.Body) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		isHeading := line[0] == '#' && !fenced
		if isHeading {
			disclaiming = disclaimerHeading().MatchString(line)
		}
		switch {
		case read <= leadBytes:
			yield(leadField, line, !disclaiming)
		case isHeading:
			yield(headingField, line, !disclaiming)
		default:
			yield(bodyField, line, !disclaiming)
		}
		read += len(line)
	}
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
		if f[exampleField] > 0 {
			f[exampleField] = fields[exampleField].weight * math.Pow(p.taught[t].frequency, recurrencePower)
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

// impact is BM25F's saturated frequency, in one byte. The roots make a first mention count for
// much more than a tenth. It depends on the document alone, so an edit never changes another's postings.
func (p *profile) impact(t term, f frequencies) uint8 {
	if t.kind() == aside {
		return 0
	}
	return uint8(max(1, math.Round(maxImpact*p.brevity*p.dilution*saturated(t, f.total()))))
}

func saturated(t term, frequency float64) float64 {
	root := math.Sqrt(max(0, frequency))
	return root / (root + kinds[t.kind()].saturation)
}

// An exclusion holds the terms that decide whether a request is nearer to not_for than to the description.
type exclusion struct {
	wanted, unwanted []term
}

func termsOf(t *tokenizer, text string) []term {
	var terms []term
	t.scan(text, func(o occurrence) { terms = append(terms, o.term) })
	slices.Sort(terms)
	return slices.Compact(terms)
}

// factor is what a score is multiplied by: 1, or less the nearer the request is to not_for.
// similarity is the cosine of the request and the document, or 0 without one. vector is that of not_for.
func (e *exclusion) factor(q *query, similarity float64, vector *cell) float64 {
	if e == nil {
		return 1
	}
	var wanted, unwanted float64
	for _, t := range q.terms {
		if _, ok := slices.BinarySearch(e.wanted, t.term); ok {
			wanted += t.weight
		}
		if _, ok := slices.BinarySearch(e.unwanted, t.term); ok {
			unwanted += t.weight
		}
	}
	factor := lowering(wanted, unwanted)
	if excluded, ok := q.meaning.similarity(vector); ok && similarity != 0 {
		factor = min(factor, lowering(q.meaning.nearness(similarity), q.meaning.nearness(excluded)-notForMargin))
	}
	return factor
}

func lowering(wanted, unwanted float64) float64 {
	if unwanted <= wanted {
		return 1
	}
	return minNotForFactor + (maxNotForFactor-minNotForFactor)*wanted/unwanted
}
