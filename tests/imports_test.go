// Package tests holds black-box tests of the real wiring.
package tests

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

// Each list has the packages of one folder, from the lowest layer to the highest, as docs/architecture.md does.
// A package may import those on the lines above its own.
var (
	sharedLayers = []string{
		"lazy",
		"skill mcpext",
		"skillmd search own",
		"seeds delivery",
	}
	serverLayers = []string{
		"encoder",
		"ent budget embed access",
		"store catalog review merge",
		"replica embedder webhook",
		"report",
		"account publish usage audit",
		"proposal",
		"registry",
		"graph gate",
		"gql signon download graphiql",
		"console discovery mcpserver",
		"server",
	}
	clientLayers = []string{
		"client source marketplace harness safefile",
		"skilldir project importer generate registries",
		"cache dirsync",
		"install bridge native",
		"hook",
		"cli",
	}
)

const module = "github.com/skillgraph/skillgraph/"

// layerOf returns the name of a package in the lists above, and the layers of the side that it runs on.
func layerOf(importPath string) (name string, layers []string) {
	folder := strings.TrimPrefix(importPath, module)
	top, _, _ := strings.Cut(folder, "/")
	switch {
	case top == "ent" || top == "graph":
		return top, slices.Concat(sharedLayers, serverLayers)
	case strings.HasPrefix(folder, "internal/server"):
		return path.Base(folder), slices.Concat(sharedLayers, serverLayers)
	case strings.HasPrefix(folder, "internal/client"):
		return path.Base(folder), slices.Concat(sharedLayers, clientLayers)
	}
	return path.Base(folder), sharedLayers
}

func lineOf(name string, layers []string) int {
	return slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), name) })
}

func TestImportsOnlyPointDown(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"./internal/...", "./graph/...", "./ent/...", "./seeds")
	list.Dir = rig.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name, layers := layerOf(paths[0])
		if name == "encodertest" {
			continue
		}
		if lineOf(name, layers) < 0 && name != "storetest" {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			other, _ := layerOf(imported)
			if !strings.HasPrefix(imported, module) || other == name {
				continue
			}
			below := lineOf(other, layers) >= 0 && lineOf(other, layers) < lineOf(name, layers)
			if !below || other == "ent" && name != "store" {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
