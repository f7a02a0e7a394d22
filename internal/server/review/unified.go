package review

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const maxLines = 50_000

// unified compares two texts, each of which is empty or ends in a line break.
// Comparing takes hundreds of bytes for each line, so texts of very many get one hunk,
// from their first difference to their last.
func unified(beforeLabel, afterLabel, before, after string) string {
	if before == after || strings.Count(before, "\n")+strings.Count(after, "\n") <= maxLines {
		return udiff.Unified(beforeLabel, afterLabel, before, after)
	}
	skipped := 0
	for line := range strings.Lines(before) {
		if !strings.HasPrefix(after, line) {
			break
		}
		before = before[len(line):]
		after = after[len(line):]
		skipped++
	}
	for before != "" && lastLine(before) == lastLine(after) {
		n := len(lastLine(before))
		before, after = before[:len(before)-n], after[:len(after)-n]
	}
	span := func(text string) string {
		lines := strings.Count(text, "\n")
		return fmt.Sprintf("%d,%d", skipped+min(1, lines), lines)
	}
	marked := func(mark, text string) string {
		return strings.TrimSuffix(mark+strings.ReplaceAll(text, "\n", "\n"+mark), mark)
	}
	return fmt.Sprintf("--- %s\n+++ %s\n@@ -%s +%s @@\n%s%s", beforeLabel, afterLabel, span(before), span(after),
		marked("-", before), marked("+", after))
}

func lastLine(text string) string {
	return text[strings.LastIndexByte(text[:max(0, len(text)-1)], '\n')+1:]
}
