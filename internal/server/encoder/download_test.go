package encoder

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestADownloadIsCheckedAndMadeOnce(t *testing.T) {
	const content = "the weights"
	model := Published{Repository: "owner/model", Commit: "abc", Files: []File{
		{weightsFile, int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))},
	}}
	var served atomic.Pointer[string]
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text := served.Load(); text != nil && r.URL.Path == "/owner/model/resolve/abc/model.safetensors" {
			_, _ = io.WriteString(w, *text)
			return
		}
		http.NotFound(w, r)
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL+"/")
	folder := filepath.Join(t.TempDir(), "model")
	path := filepath.Join(folder, weightsFile)
	var progress string
	download := func(serving *string) error {
		served.Store(serving)
		progress = ""
		return model.Download(t.Context(), folder, func(done, total int64) { progress = fmt.Sprint(done, "/", total) })
	}

	for want, serving := range map[string]*string{"404 Not Found": nil, "checksum is wrong": new("the wrights")} {
		err := download(serving)
		if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and the files %v, want %q and none", err, left, want)
		}
	}
	if err := download(new(content)); err != nil || progress != "11/11" {
		t.Fatalf("got %v, with the progress %q", err, progress)
	}
	if err := download(nil); err != nil || progress != "" {
		t.Errorf("a model that is here already gave %v, with the progress %q", err, progress)
	}
	if err := os.WriteFile(path, []byte("the we"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := download(new(content))
	if mended, _ := os.ReadFile(path); err != nil || string(mended) != content {
		t.Errorf("a damaged file became %q, with the error %v", mended, err)
	}
}
