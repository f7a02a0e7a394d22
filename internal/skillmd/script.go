package skillmd

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// This file reads scripts of any language, roughly. A repository may have megabytes of them, and Go's patterns
// are slow unless they start with a fixed text, so each is tried only where a plain search says that it may match.

var (
	loadingLine = lazy.Regexp(`^\s*(?:import|from|use|\.)\s` +
		`|\b(?:require(?:_relative|_once)?|source|include|import)\s*[("' ]` +
		`|\bfrom ["']|sys\.path|import_module|__import__`)
	// pathLike finds what pathWords yields, for a caller who needs the places.
	pathLike        = lazy.Regexp(`[\pL\pN_.-]+(?:/[\pL\pN_.-]+)*`)
	parentAttribute = lazy.Regexp(`\.parents?\b`)
)

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// mayLoad reports whether a script may load other code on a line.
func mayLoad(line string) bool {
	likely := containsAny(line, "import", "from", "use", "require", "source", "include", "sys.path") ||
		strings.HasPrefix(strings.TrimSpace(line), ".")
	return likely && loadingLine().MatchString(line)
}

// climbs reports whether a script may work out a folder above its own.
func climbs(text string) bool {
	return containsAny(text, "sys.path", "from ..", "/..", "dirname(os", "pardir") ||
		strings.Contains(text, ".parent") && parentAttribute().MatchString(text)
}

// joinQuoted puts a slash between the parts of a path that code joins, as in join(dir, "data", "a.json").
func joinQuoted(text string) string {
	const quotes, space = `"'`, " \t\n\f\r"
	startsWithAny := func(text, chars string) bool { return text != "" && strings.IndexByte(chars, text[0]) >= 0 }
	var joined strings.Builder
	for at := strings.IndexAny(text, quotes); at >= 0; at = strings.IndexAny(text, quotes) {
		if rest := strings.TrimLeft(text[at+1:], space); startsWithAny(rest, ",/") {
			if rest = strings.TrimLeft(rest[1:], space); startsWithAny(rest, quotes) {
				joined.WriteString(text[:at] + "/")
				text = rest[1:]
				continue
			}
		}
		joined.WriteString(text[:at+1])
		text = text[at+1:]
	}
	return joined.String() + text
}

// pathWords yields what may be a relative path: names of letters, digits and "_.-", with single slashes between them.
func pathWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, end := 0, 0 // of the word so far
		for at, r := range text {
			if r != '_' && r != '.' && r != '-' && !unicode.IsLetter(r) && !unicode.IsNumber(r) {
				continue
			}
			continues := end > start && (at == end || text[end:at] == "/")
			if !continues {
				if end > start && !yield(text[start:end]) {
					return
				}
				start = at
			}
			end = at + utf8.RuneLen(r)
		}
		if end > start {
			yield(text[start:end])
		}
	}
}
