package skill

import (
	"iter"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

var fenceLine = lazy.Regexp("^([ \t]*(?:(?:[-*+]|\\d+[.)])[ \t]+)?)(`{3,}|~{3,})(.*)$")

// A line is one line of Markdown, without the space at its end.
type line struct {
	text   string
	start  int
	fenced bool
}

// lines yields the lines of a text, but for those that open and close code fences.
// It is no full parser: it has to read a whole library quickly, whatever that holds.
func lines(markdown string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var open fence
		at := 0
		for whole := range strings.Lines(markdown) {
			text := strings.TrimRight(whole, " \t\r\n")
			if f := fenceIn(text); f != nil {
				before := open
				open = open.after(f[1], f[2], f[3])
				if open != before {
					at += len(whole)
					continue
				}
			}
			if !yield(line{text: text, start: at, fenced: open.run != ""}) {
				return
			}
			at += len(whole)
		}
	}
}

var closingFence = fenceLine().FindStringSubmatch("```")

func fenceIn(text string) []string {
	if text == "```" { // the commonest by far
		return closingFence
	}
	if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return nil
	}
	return fenceLine().FindStringSubmatch(text)
}

// pieces yields a line's prose and its code in turn, saying which each is.
// A run of backticks that is never closed is prose.
func (l line) pieces(yield func(text string, code bool) bool) {
	if l.fenced {
		yield(l.text, true)
		return
	}
	for rest := l.text; rest != ""; {
		prose, ticks, after := cutTicks(rest)
		if !yield(prose, false) {
			return
		}
		code, closing, next := cutTicks(after)
		for closing != "" && closing != ticks {
			_, closing, next = cutTicks(next)
			code = after[:len(after)-len(next)-len(closing)]
		}
		if !yield(code, closing != "") {
			return
		}
		rest = next
	}
}

// cutTicks parts text around its first run of backticks.
func cutTicks(text string) (before, ticks, after string) {
	at := strings.IndexByte(text, '`')
	if at < 0 {
		return text, "", ""
	}
	after = strings.TrimLeft(text[at:], "`")
	return text[:at], text[at : len(text)-len(after)], after
}

// A fence is the opening of a code block. The zero value means that none is open.
type fence struct {
	run    string
	column int
}

// after returns the fence that is open after a line of lead, a run of fence characters, and info.
// A run behind a list marker, or four columns deeper than the opening, is part of the code.
func (f fence) after(lead, run, info string) fence {
	column := len(lead) + 3*strings.Count(lead, "\t")
	switch {
	case f.run == "" && (run[0] == '~' || !strings.Contains(info, "`")):
		return fence{run, column}
	case f.run != "" && info == "" && strings.HasPrefix(run, f.run) && strings.TrimSpace(lead) == "" &&
		column < f.column+4:
		return fence{}
	}
	return f
}
