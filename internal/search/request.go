package search

import (
	"slices"
	"strings"
	"unicode"
)

// Request returns what a task asks for: its text without what the host added, and without what it forbids.
func Request(task string) string {
	wanted, _ := splitRequest(task)
	return wanted
}

func splitRequest(task string) (wanted, forbidden string) {
	var kept, dropped strings.Builder
	for rest := shortened(WithoutHostText(task)); rest != ""; {
		clause := rest[:clauseEnd(rest)]
		from, to := findProhibition(clause, kept.Len() == 0)
		if from < to && to == len(clause) {
			to += listEnd(clause, rest[to:])
		}
		kept.WriteString(rest[:from])
		dropped.WriteString(rest[from:to])
		rest = rest[to:]
	}
	return strings.TrimSpace(kept.String()), dropped.String()
}

// shortened cuts a long task to its start and its end, where people put the request around what they paste.
func shortened(task string) string {
	if len(task) <= maxTaskBytes {
		return task
	}
	return strings.ToValidUTF8(task[:maxTaskBytes/2]+"\n"+task[len(task)-maxTaskBytes/2+1:], "")
}

// clauseEnd returns where the first clause ends, after its punctuation. The dot of a file's name ends none.
func clauseEnd(text string) int {
	for at, r := range text {
		switch {
		case r == '—':
			return at + len("—")
		case r == '\n' || r == ';' || r == '(' || r == ')':
			return at + 1
		case strings.ContainsRune(".,:!?", r) || r == '-' && at > 0 && text[at-1] == ' ':
			if at+1 == len(text) || text[at+1] == ' ' {
				return at + 1
			}
		}
	}
	return len(text)
}

// listEnd returns how much of the text after a clause continues it, as in "don't deploy, migrate or restart".
func listEnd(clause, text string) int {
	const maxItemWords = 3
	for end := 0; strings.HasSuffix(clause, ",") && end < len(text); {
		clause = text[end:][:clauseEnd(text[end:])]
		end += len(clause)
		words := splitWords(clause)
		or := slices.IndexFunc(words, func(w word) bool { return w.text == "or" || w.text == "nor" })
		switch {
		case len(words) == 0 || slices.Contains(turns, words[0].text):
			return 0
		case 0 <= or && or <= maxItemWords:
			return end
		case len(words) > maxItemWords:
			return 0
		}
	}
	return 0
}

// The grammar of a prohibition, in lower case and without apostrophes.
var (
	// An order forbids only at the start of a clause or after a lead-in: "the tests don't pass" forbids nothing.
	orders  = phrases("do not, dont, never, no need to")
	leadIns = strings.Fields("but and or so then also just please pls plz ok okay now yet definitely absolutely")
	// These forbid wherever they stand.
	refusals = phrases(`you must not, you mustnt, you should not, you shouldnt, lets not, be sure not to,
		make sure not to, make sure you dont, make sure you do not, careful not to, try not to, but not,
		dont want to, do not want to, dont want you to, do not want you to, dont need to, do not need to`)
	// After "don't", these verbs ask for something, or tell of the speaker.
	notForbidden = strings.Fields("forget hesitate know understand see get remember think have like care mind let")
	// A turn ends a prohibition, and leads back to what is wanted.
	turns = strings.Fields("but just instead only simply rather until unless before without because")
)

func phrases(list string) (all [][]string) {
	for phrase := range strings.SplitSeq(list, ",") {
		all = append(all, strings.Fields(phrase))
	}
	return all
}

type word struct {
	text string
	at   int
}

var apostrophes = strings.NewReplacer("'", "", "’", "")

func splitWords(clause string) (words []word) {
	at := 0
	for field := range strings.FieldsFuncSeq(clause, func(r rune) bool {
		return !unicode.IsLetter(r) && r != '\'' && r != '’'
	}) {
		at += strings.Index(clause[at:], field)
		words = append(words, word{apostrophes.Replace(strings.ToLower(field)), at})
		at += len(field)
	}
	return words
}

// findProhibition returns the part of a clause that forbids something. Both are the clause's length if none does.
func findProhibition(clause string, opensTask bool) (from, to int) {
	words := splitWords(clause)
	for i := range words {
		size := prohibitionAt(words, i)
		if i == 0 && words[0].text == "avoid" && !opensTask { // "avoid lock-in" by itself is a request
			size = 1
		}
		if size == 0 {
			continue
		}
		for _, w := range words[min(len(words), i+size+1):] {
			if slices.Contains(turns, w.text) {
				return words[i].at, w.at
			}
		}
		return words[i].at, len(clause)
	}
	return len(clause), len(clause)
}

// prohibitionAt returns the number of words that open a prohibition at one place, or 0.
func prohibitionAt(words []word, i int) int {
	rest := words[i:]
	if len(rest) < 2 {
		return 0
	}
	if rest[0].text == "without" && strings.HasSuffix(rest[1].text, "ing") {
		return 1
	}
	if size := phraseAt(rest, refusals); size > 0 {
		return size
	}
	size := phraseAt(rest, orders)
	if size == 0 || size == len(rest) || slices.Contains(notForbidden, rest[size].text) {
		return 0
	}
	if i > 0 && !slices.Contains(leadIns, words[i-1].text) {
		return 0
	}
	return size
}

func phraseAt(words []word, phrases [][]string) int {
	for _, phrase := range phrases {
		if words[0].text == phrase[0] && len(words) >= len(phrase) &&
			slices.EqualFunc(words[:len(phrase)], phrase, func(w word, text string) bool { return w.text == text }) {
			return len(phrase)
		}
	}
	return 0
}
