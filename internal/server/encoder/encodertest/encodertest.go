// Package encodertest finds the real model for tests.
package encodertest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
)

// Folder returns the folder that holds all-MiniLM-L6-v2, or skips the test.
func Folder(t testing.TB) string {
	t.Helper()
	storetest.SkipIfShort(t)
	_, here, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(here), "../../../../bin/test-model/skillgraph/models/all-MiniLM-L6-v2")
	_, err := os.Stat(filepath.Join(folder, "model.safetensors"))
	storetest.Require(t, err == nil, "the embedding model, which `make test-model` downloads")
	return folder
}
