package skill

import (
	"iter"
	"path"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// readText finds the three ways in which prose cites a skill:
// a path, COLLECTION:NAME, and a quoted name by the word "skill".
func (s *referenceSet) readText(markdown string) {
	for l := range lines(markdown) {
		if s.full() {
			return
		}
		if strings.Contains(l.text, "../") {
			s.readPaths(l)
		}
		if s.declaredOnly {
			continue
		}
		saysSkill := strings.Contains(l.text, "kill") || strings.Contains(l.text, "KILL")
		if saysSkill {
			s.readQuoted(l.text)
		}
		if strings.Contains(l.text, ":") {
			for text, code := range l.pieces {
				s.readQualified(text, func(before, name string) bool {
					return !code || citesInCode(l, saysSkill, before, name)
				})
			}
		}
	}
}

var (
	upwardPath = lazy.Regexp(`(\.*(?:\.\./)+)([\pL\pN_.-]+/[\pL\pN_./-]*)`)
	// usualFolders lie beside a skill's folder, or in its examples, more often than they are skills.
	usualFolders = wordSet(`agents app assets bin build commands common components config data dist docs examples generated hooks input
		lib logs output packages path public references resources results scripts services shared
		skills src templates test tests utils`)
)

// readPaths finds ../NAME/…, and a longer way up that ends at NAME/SKILL.md.
func (s *referenceSet) readPaths(l line) {
	for _, m := range upwardPath().FindAllStringSubmatch(l.text, MaxReferences) {
		up := m[1]
		target := strings.TrimRight(m[2], ".")
		folder, inside, _ := strings.Cut(target, "/")
		switch {
		case strings.HasPrefix(up, "..."): // an ellipsis
		case strings.EqualFold(path.Base(target), DocumentName):
			s.addFolder(path.Base(path.Dir(target)), false)
		case up == "../":
			usual := usualFolders[folder] || !skillLike().MatchString(folder)
			ofASkill := strings.HasSuffix(inside, ".md") || strings.HasPrefix(inside, "scripts/") ||
				strings.HasPrefix(inside, "references/")
			likely := ofASkill || !l.fenced && inside != ""
			s.addFolder(folder, usual || !likely)
		}
	}
}

// citesInCode tells a skill from the many other things that code writes with a colon, such as og:image and test:ui.
func citesInCode(l line, saysSkill bool, before, name string) bool {
	hyphenated := strings.Contains(name, "-")
	if !l.fenced {
		return hyphenated || saysSkill
	}
	return hyphenated && (saysSkill || strings.HasSuffix(before, "se ")) // as in "Use" and "use"
}

// readQualified finds COLLECTION:NAME. cites is given the text before it, and NAME.
func (s *referenceSet) readQualified(text string, cites func(before, name string) bool) {
	for at := strings.IndexByte(text, ':'); at >= 0; at = strings.IndexByte(text, ':') {
		start, end := at, at+1
		for start > 0 && inSlug(text[start-1]) {
			start--
		}
		for end < len(text) && inSlug(text[end]) {
			end++
		}
		collection := text[start:at]
		name := text[at+1 : end]
		after := text[end:]
		if startsWithLetter(collection) && startsWithLetter(name) && endsName(after) && cites(text[:start], name) {
			s.add(Reference{Name: text[start:end], Tentative: true})
		}
		text = after
	}
}

func inSlug(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' }

func startsWithLetter(text string) bool { return text != "" && 'a' <= text[0] && text[0] <= 'z' }

// endsName reports whether a name may end before this text. It does not in data:image/png or site:learn.example.
func endsName(after string) bool {
	if after != "" && strings.IndexByte("./:@=", after[0]) >= 0 {
		after = after[1:]
	}
	return wordLength(after) == 0
}

const (
	quotedName = "(?:[`\"'“‘]|\\*\\*)[`*]*[/$@]?([\\pL\\pN][\\pL\\pN _:-]{0,80})(?:[`\"'”’]|\\*\\*)[`*]*"
	// A list of names counts whole: "the `a`, `b` and `c` skills".
	quotedNames = quotedName + `(?:(?:,? (?:and|or) |, | ?/ ?)` + quotedName + `)*`
)

var (
	quotedNameOnly   = lazy.Regexp(quotedName)
	namesBeforeSkill = lazy.Regexp(quotedNames + ` ?$`)
	namesAfterSkill  = lazy.Regexp(`^(?:\*\*)?[:(=]?(?:\*\*)? ?(?:(?:named|called) )?(` + quotedNames + `)`)
)

// readQuoted finds the quoted names just before and just after the word "skill".
func (s *referenceSet) readQuoted(text string) {
	if s.skillWords > MaxReferences || !strings.ContainsAny(text, "`\"'*“‘") {
		return
	}
	const reach = 240
	for start, end := range skillWords(text) {
		s.skillWords++
		if s.skillWords > MaxReferences {
			return
		}
		var names string
		if before := text[max(0, start-reach):start]; endsInQuote(before) {
			names = namesBeforeSkill().FindString(before)
		}
		if m := namesAfterSkill().FindStringSubmatch(text[end:min(len(text), end+reach)]); m != nil {
			names += " " + m[1]
		}
		for _, m := range quotedNameOnly().FindAllStringSubmatch(names, -1) {
			// Not a label, as in "**Note:** skills are".
			if name := strings.TrimSpace(m[1]); !strings.HasSuffix(name, ":") {
				s.add(Reference{Name: name, Tentative: true})
			}
		}
	}
}

// skillWords yields where "skill" and "sub-skill" stand as words, singular or plural, in any case.
func skillWords(text string) iter.Seq2[int, int] {
	reads := func(at int, word string) bool {
		return at >= 0 && strings.EqualFold(text[at:min(len(text), at+len(word))], word)
	}
	return func(yield func(start, end int) bool) {
		for at := range len(text) {
			if text[at]|0x20 != 's' || !reads(at, "skill") {
				continue
			}
			start, end := at, at+len("skill")
			if reads(end, "s") {
				end++
			}
			for _, prefix := range []string{"sub", "sub-"} {
				if reads(at-len(prefix), prefix) {
					start = at - len(prefix)
				}
			}
			whole := (start == 0 || !asciiInWord[text[start-1]]) && (end == len(text) || !asciiInWord[text[end]])
			if whole && !yield(start, end) {
				return
			}
		}
	}
}

func endsInQuote(text string) bool {
	text = strings.TrimSuffix(text, " ")
	return strings.TrimRight(text, "`\"'*”’") != text
}
