package project

import "strings"

// markerLength is that of git's conflict markers, unless an attribute makes them longer.
const markerLength = 7

// markerOf returns the conflict marker that a line is, without its label; empty for any other line.
func markerOf(line string) string {
	if len(line) < markerLength || !strings.ContainsAny(line[:1], "<|=>") {
		return ""
	}
	label := strings.TrimLeft(line, line[:1])
	if marker := line[:len(line)-len(label)]; len(marker) >= markerLength && (label == "" || label[0] <= ' ') {
		return marker
	}
	return ""
}

// firstMarker returns the line of the first conflict marker; 0 if there is none.
func (f *file) firstMarker() int {
	number := 0
	for line := range strings.Lines(f.text) {
		number++
		if markerOf(line) != "" {
			return number
		}
	}
	return 0
}

// versions is what a text with conflicts says of the merge. Each has empty lines in place of the others' lines,
// so that a mistake in one has its line in the file.
type versions struct {
	base, ours, theirs string
	// hasBase says that the conflicts show the base, as in git's styles diff3 and zdiff3.
	hasBase bool
}

// splitConflicts fails unless each conflict has all its markers, in their order.
func (f *file) splitConflicts() (versions, error) {
	const outside, inOurs, inBase, inTheirs = '>', '<', '|', '='
	mayFollow := map[byte]string{outside: "<", inOurs: "|=", inBase: "=", inTheirs: ">"}
	texts := map[byte]*strings.Builder{inOurs: {}, inBase: {}, inTheirs: {}}
	var part byte = outside
	var number, opened, length int
	hasBase := false
	for line := range strings.Lines(f.text) {
		number++
		marker := markerOf(line)
		if part == inBase && len(marker) > length { // the base is itself a merge with conflicts
			marker = ""
		}
		if marker != "" {
			if !strings.Contains(mayFollow[part], marker[:1]) {
				return versions{}, f.leftoverMarker(number)
			}
			part = marker[0]
			hasBase = hasBase || part == inBase
			if part == inOurs {
				opened, length = number, len(marker)
			}
			line = "\n"
		}
		for version, text := range texts {
			if part == outside || part == version {
				text.WriteString(line)
			} else {
				text.WriteString("\n")
			}
		}
	}
	if part != outside {
		return versions{}, f.leftoverMarker(opened)
	}
	return versions{texts[inBase].String(), texts[inOurs].String(), texts[inTheirs].String(), hasBase}, nil
}

func (f *file) leftoverMarker(line int) error {
	return f.refuse(line, "one of git's conflict markers is left over; %s", redoMerge)
}
