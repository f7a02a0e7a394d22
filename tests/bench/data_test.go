package bench

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

var dataFolder = flag.String("data", "", "the folder of public data that docs/matching.md describes")

// A request is a query and the names of the skills that answer it; none if it is off topic.
type request struct {
	Query    string
	Relevant []string
}

// library reads the skills of a set, such as "library", under the names that the labels use.
// It keeps nothing, so that a benchmark of memory can let the text go.
func library(b testing.TB, set string) []skill.Content {
	b.Helper()
	var skills []skill.Content
	for _, row := range dataRows[struct{ Name, File string }](b, set+".jsonl.gz") {
		document, err := skillmd.Parse([]byte(row.File), row.Name)
		if err != nil {
			b.Fatalf("%s: %s: %v", set, row.Name, err)
		}
		document.Name = row.Name
		skills = append(skills, document.Content)
	}
	return skills
}

// requests reads a set of labelled queries: "prompts", "tasks", "brief" or "offtopic".
func requests(b testing.TB, set string) []request {
	b.Helper()
	return dataRows[request](b, set+".jsonl")
}

func (r request) answeredBy(name string) bool { return slices.Contains(r.Relevant, name) }

func dataRows[Row any](b testing.TB, name string) []Row {
	b.Helper()
	if *dataFolder == "" {
		b.Skip("this needs the public data: run `make bench DATA=DIR`, or pass -data DIR")
	}
	file, err := os.Open(filepath.Join(*dataFolder, name))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			b.Fatalf("%s: %v", name, err)
		}
	}
	return readRows[Row](b, text)
}

func readRows[Row any](b testing.TB, text io.Reader) (rows []Row) {
	b.Helper()
	for decoder := json.NewDecoder(text); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			b.Fatalf("row %d: %v", len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows
}
