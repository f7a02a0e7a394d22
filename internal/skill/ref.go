package skill

import (
	"strings"
	"unicode"
)

// A Ref is what someone typed to mean a skill: an id, a name, or COLLECTION:NAME.
//
// A skill's own name may hold a colon too, so whoever looks one up may try the whole text before its parts.
type Ref struct {
	// Name is the text after the first colon, or all of a text that has none.
	Name string
	// Collection is the text before the colon, and Qualified says that there was one.
	Collection string
	Qualified  bool
}

// ParseRef reads any text as a Ref.
func ParseRef(text string) Ref {
	if collection, name, qualified := strings.Cut(text, ":"); qualified {
		return RefIn(collection, name)
	}
	return Ref{Name: text}
}

// RefIn returns COLLECTION:NAME.
func RefIn(collection, name string) Ref {
	return Ref{Name: name, Collection: collection, Qualified: true}
}

// String returns the text that ParseRef reads as r.
func (r Ref) String() string {
	if r.Qualified {
		return r.Collection + ":" + r.Name
	}
	return r.Name
}

// IsID reports whether r has the form of a skill's id or of a proposal's. No slug has either.
func (r Ref) IsID() bool { return !r.Qualified && (isID("sk_", r.Name) || IsProposalID(r.Name)) }

// Canonical returns r with each name as its slug. Spellings of one name become equal, and no shell needs quotes for it.
func (r Ref) Canonical() Ref {
	if r.IsID() {
		return r
	}
	return Ref{Name: Slug(r.Name), Collection: Slug(r.Collection), Qualified: r.Qualified}
}

// OrIn returns r with a collection, unless it has one.
func (r Ref) OrIn(collection string) Ref {
	if r.Qualified {
		return r
	}
	return RefIn(collection, r.Name)
}

// SameName reports whether two names, each with or without a collection, are spellings of one.
func SameName(a, b string) bool { return ParseRef(a).Canonical() == ParseRef(b).Canonical() }

// ShellName returns a skill's own name in a form that is safe after `skillgraph get` in any shell, without quotes.
// That is the name itself if it has only plain words, and otherwise its slug.
func ShellName(name string) string {
	for word := range strings.SplitSeq(name, " ") {
		if !isShellWord(word) {
			return Slug(name)
		}
	}
	return name
}

// isShellWord reports whether a word means nothing to a shell, and cannot pass for a flag.
func isShellWord(word string) bool {
	for i, r := range word {
		inner := unicode.In(r, unicode.Mn, unicode.Mc) || strings.ContainsRune("-_.:", r)
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !inner) {
			return false
		}
	}
	return word != ""
}
