package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// streams are a command's input and output.
type streams struct {
	in       io.Reader
	out, err io.Writer
	// json says that the output is to be one JSON document.
	json bool
	// warned has the warnings that were given already.
	warned      []string
	interrupted <-chan struct{}
}

// print writes value with --json, and otherwise calls forPeople.
func (s *streams) print(value any, forPeople func()) error {
	if s.json {
		return s.writeJSON(value)
	}
	forPeople()
	return nil
}

// writeJSON escapes every character that could steer a terminal. The encoder leaves those past ASCII as they are.
func (s *streams) writeJSON(value any) error {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if !skill.IsHidden(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(s.out, out.String())
	return err
}

// writeMerged writes the fields of some objects as one.
// Embedding would not do: a generated type marshals itself, and nothing beside it.
func (s *streams) writeMerged(objects ...any) error {
	merged := map[string]json.RawMessage{}
	for _, object := range objects {
		data, err := json.Marshal(object)
		if err == nil {
			err = json.Unmarshal(data, &merged)
		}
		if err != nil {
			return err
		}
	}
	return s.writeJSON(merged)
}

// printf writes a line of data. Like all text for people, it cannot steer the terminal.
func (s *streams) printf(format string, args ...any) { writeLine(s.out, format, args) }

// notef writes a line of diagnostics.
func (s *streams) notef(format string, args ...any) { writeLine(s.err, format, args) }

func writeLine(w io.Writer, format string, args []any) {
	fmt.Fprintln(w, strings.TrimSuffix(skill.Visible(fmt.Sprintf(format, args...)), "\n"))
}

// printTable writes a row for each item, under a header of tab-separated titles, with each cell on one line.
func printTable[T any](a *app, header string, items []T, cells func(T) []any) {
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	for _, item := range items {
		var row []string
		for _, cell := range cells(item) {
			row = append(row, skill.OneLine(showCell(cell)))
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
}

func showCell(cell any) string {
	switch value := cell.(type) {
	case time.Time:
		return value.Local().Format("2006-01-02 15:04")
	case *time.Time:
		if value == nil {
			return "-"
		}
		return showCell(*value)
	case *string:
		if value == nil {
			return "-"
		}
		return *value
	}
	return fmt.Sprint(cell)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (s *streams) warnOnce(message string) {
	if !slices.Contains(s.warned, message) {
		s.warned = append(s.warned, message)
		s.notef("warning: %s", message)
	}
}
