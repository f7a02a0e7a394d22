package search

import (
	"encoding/binary"
	"slices"
)

// TermsFormat names how Terms are made. Raise it with any change to tokenizing,
// to the weights of fields or to the encoding, so that stored ones are made again.
const TermsFormat = 4

// Terms is all that an index needs of a document. It depends on the document alone, so it can be stored.
//
// It is a header, and then six lists of records: the terms of its subject, those of the name and the description,
// those of not_for, the stems of each example, those that a prompt must mention, and the other terms.
type Terms []byte

type termsHeader struct {
	Coverage, HasNotFor     uint32
	Named, Wanted, Unwanted uint32
	Taught, Required        uint32
}

const (
	headerBytes = 7 * 4
	// A record is term<<8 | impact. That of an example has the example's number instead of an impact.
	recordBytes = 6
)

// Len is about the number of terms.
func (t Terms) Len() int { return len(t) / recordBytes }

// Analyzer makes Terms. It remembers words, so one serves many documents but only one goroutine.
// The zero value is ready.
type Analyzer struct {
	tokenizer *tokenizer
	profile   profile
}

// Analyze reads a document.
func (a *Analyzer) Analyze(doc *Document) Terms {
	const maxWords = 100_000
	if a.tokenizer == nil || len(a.tokenizer.words) > maxWords {
		a.tokenizer = newTokenizer()
	}
	header := termsHeader{Coverage: uint32(doc.coverage())}
	var first, others []byte
	a.profile.read(a.tokenizer, doc)
	a.profile.each(func(t term, f frequencies) {
		if a.profile.isSubject(t, f) {
			first = appendRecord(first, t, a.profile.impact(t, f))
			header.Named++
		} else {
			others = appendRecord(others, t, a.profile.impact(t, f))
		}
	})
	if doc.NotFor != "" {
		wanted, unwanted := termsOf(a.tokenizer, doc.Name+"\n"+doc.Description), termsOf(a.tokenizer, doc.NotFor)
		header.HasNotFor = 1
		header.Wanted = uint32(len(wanted))
		header.Unwanted = uint32(len(unwanted))
		for _, t := range slices.Concat(wanted, unwanted) {
			first = appendRecord(first, t, 0)
		}
	}
	for i, example := range doc.Examples {
		for _, t := range stemsOf(a.tokenizer, example) {
			first = appendRecord(first, t, uint8(i))
			header.Taught++
		}
	}
	for _, t := range stemsOf(a.tokenizer, doc.OnlyIfMentioned) {
		first = appendRecord(first, t, 0)
		header.Required++
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, header) // its size is fixed
	return slices.Concat(encoded, first, others)
}

func appendRecord(records []byte, t term, impact uint8) []byte {
	return binary.LittleEndian.AppendUint64(records, uint64(t)<<8|uint64(impact))[:len(records)+recordBytes]
}

func readRecord(record []byte) (_ term, impact uint8) {
	return term(binary.LittleEndian.Uint32(record[1:])) | term(record[5])<<32, record[0]
}

// decodedTerms is Terms with its lists told apart.
type decodedTerms struct {
	termsHeader
	named, wanted, unwanted, taught, required, others []byte
}

func (t Terms) decode() (d decodedTerms) {
	_, _ = binary.Decode(t, binary.LittleEndian, &d.termsHeader) // Analyze wrote it
	d.others = t[headerBytes:]
	take := func(records uint32) (list []byte) {
		list = d.others[:records*recordBytes]
		d.others = d.others[records*recordBytes:]
		return list
	}
	d.named = take(d.Named)
	d.wanted = take(d.Wanted)
	d.unwanted = take(d.Unwanted)
	d.taught = take(d.Taught)
	d.required = take(d.Required)
	return d
}

func (d *decodedTerms) exclusion() *exclusion {
	if d.HasNotFor == 0 {
		return nil
	}
	return &exclusion{wanted: termsIn(d.wanted), unwanted: termsIn(d.unwanted)}
}

func termsIn(records []byte) (terms []term) {
	for record := range slices.Chunk(records, recordBytes) {
		t, _ := readRecord(record)
		terms = append(terms, t)
	}
	return terms
}

func (d *decodedTerms) examples() (all []example) {
	for record := range slices.Chunk(d.taught, recordBytes) {
		t, number := readRecord(record)
		for len(all) <= int(number) {
			all = append(all, nil)
		}
		all[number] = append(all[number], t)
	}
	return all
}

// appendEntries appends an entry for each record. rest holds its slot and its flag.
func appendEntries(entries []entry, records []byte, rest entry) []entry {
	for ; len(records) >= recordBytes; records = records[recordBytes:] {
		t, impact := readRecord(records)
		entries = append(entries, entry(t)<<24|rest|entry(impact))
	}
	return entries
}
