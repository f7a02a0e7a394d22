package skillmd

import "bytes"

// IsQuickToParse reports whether Markdown is safe to hand to the parser. Its time grows with a
// block's length times its markup, so a megabyte of unclosed brackets would take minutes.
// Its memory grows with the lines and the markup, and in a table with the rows times the widest.
func IsQuickToParse(source []byte) bool {
	const maxSteps = 300_000_000 // half a second at worst
	const maxNodes = 200_000     // 40 MB at worst
	var steps, nodes int64
	var b block
	for line := range bytes.Lines(source) {
		if len(bytes.TrimSpace(line)) == 0 {
			steps += b.steps()
			nodes += b.nodes()
			b = block{}
		}
		b.add(line)
	}
	return steps+b.steps() <= maxSteps && nodes+b.nodes() <= maxNodes
}

// A block measures the lines between two blank ones.
type block struct{ length, lines, marks, columns int64 }

func (b *block) add(line []byte) {
	b.length += int64(len(line))
	b.lines++
	b.columns = max(b.columns, int64(bytes.Count(line, []byte("|"))))
	for _, c := range line {
		switch c {
		case '[', ']', '<', '>', '*', '_', '~', '`', '-', '+', '|', '.':
			b.marks++
		}
	}
}

func (b *block) steps() int64 { return b.length * b.marks }
func (b *block) nodes() int64 { return b.marks + b.lines*(2+b.columns) }
