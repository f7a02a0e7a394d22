package skillmd

import "bytes"

// IsQuickToParse reports whether Markdown is safe to hand to the parser. Its time grows with a
// block's length times its markup, so a megabyte of unclosed brackets would take minutes.
func IsQuickToParse(source []byte) bool {
	const budget = 300_000_000 // half a second at worst
	var cost, length, marks int64
	for line := range bytes.Lines(source) {
		if len(bytes.TrimSpace(line)) == 0 {
			cost, length, marks = cost+length*marks, 0, 0
		}
		length += int64(len(line))
		for _, c := range line {
			switch c {
			case '[', ']', '<', '>', '*', '_', '~', '`', '-', '+', '|', '.':
				marks++
			}
		}
	}
	return cost+length*marks <= budget
}
