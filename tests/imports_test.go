// Package tests holds black-box tests of the real wiring.
package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// mayImport is the table in docs/architecture.md.
// A package may also import internal/lazy and its own subfolders, and they one another.
var mayImport = map[string][]string{
	"internal/lazy":     {},
	"internal/skill":    {},
	"internal/search":   {},
	"internal/budget":   {"internal/skill"},
	"internal/embed":    {},
	"internal/mcpext":   {},
	"internal/client":   {"internal/skill"},
	"ent":               {},
	"internal/skillmd":  {"internal/skill"},
	"internal/catalog":  {"internal/skill", "internal/search"},
	"internal/store":    {"internal/skill", "ent"},
	"internal/review":   {"internal/skill", "internal/skillmd"},
	"internal/webhook":  {"internal/skill", "internal/store"},
	"internal/usage":    {"internal/skill", "internal/store"},
	"internal/embedder": {"internal/skill", "internal/search", "internal/catalog", "internal/store", "internal/embed"},
	"internal/registry": {"internal/skill", "internal/embedder", "internal/usage", "internal/review", "internal/webhook", "internal/budget", "internal/skillmd", "internal/search", "internal/catalog", "internal/store", "internal/embed"},
	"seeds":             {"internal/skill", "internal/skillmd"},
	"graph":             {"internal/skill", "internal/budget", "internal/skillmd", "internal/search", "internal/catalog", "internal/registry", "internal/review"},
	"server":            {"internal/skill", "internal/budget", "internal/skillmd", "internal/catalog", "internal/registry", "internal/store", "internal/embed", "internal/mcpext", "internal/review", "graph", "seeds"},
	"internal/mirror":   {"internal/skill", "internal/skillmd", "internal/client"},
	"internal/source":   {"internal/skill", "internal/skillmd"},
	"internal/importer": {"internal/skill", "internal/skillmd", "internal/client", "internal/source"},
	"internal/project":  {"internal/skill", "internal/skillmd", "internal/client"},
	"internal/harness":  {"internal/skill"},
	"internal/install":  {"internal/skill", "internal/mirror", "internal/harness"},
	"internal/hook":     {"internal/skill", "internal/client", "internal/mirror", "internal/project", "internal/harness", "internal/install"},
	"internal/bridge":   {"internal/skill", "internal/client", "internal/mirror", "internal/project", "internal/mcpext"},
	"internal/cli":      {"internal/skill", "internal/skillmd", "internal/client", "internal/mirror", "internal/harness", "internal/hook", "internal/install", "internal/bridge", "internal/importer", "internal/project", "internal/source"},
	"cmd/skillgraph":    {"server", "internal/cli"},
}

func TestPackagesImportOnlyWhatTheyMay(t *testing.T) {
	const module = "github.com/skillgraph/skillgraph/"
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = rig.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	layerOf := func(path string) string {
		for layer := range mayImport {
			if strings.HasPrefix(path+"/", module+layer+"/") {
				return layer
			}
		}
		return path
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if strings.HasPrefix(paths[0], module+"tests") {
			continue
		}
		layer := layerOf(paths[0])
		allowed, known := mayImport[layer]
		if !known {
			t.Errorf("%s has no row in the table", layer)
		}
		allowed = slices.Concat(allowed, []string{layer, "internal/lazy"})
		for _, path := range paths[1:] {
			if other := layerOf(path); strings.HasPrefix(path, module) && !slices.Contains(allowed, other) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
