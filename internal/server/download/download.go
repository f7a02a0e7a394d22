// Package download hands out the command of the server's own release, and the script that installs it.
package download

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

//go:embed install.sh
var scriptText string

var script = sync.OnceValue(func() *template.Template {
	quote := func(word string) string { return shellquote.Join(word) }
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote}).Parse(scriptText))
})

// A build is the command for one platform. Its file is held open, so that one put in its place changes nothing.
type build struct {
	Name string
	file *os.File
	size int64
	sum  func() (string, error)
}

// Sum is the file's SHA-256, in hex.
func (b *build) Sum() (string, error) { return b.sum() }

func (b *build) reader() *io.SectionReader { return io.NewSectionReader(b.file, 0, b.size) }

// Builds are those that a server hands out, by platform, such as linux-amd64.
type Builds map[string]*build

// Open takes a release's archives from a folder that `make dist` wrote, if one is named.
// The running program stands in for its own platform.
func Open(dist, release string) (Builds, error) {
	builds := Builds{}
	if dist != "" {
		if err := builds.addArchives(dist, release); err != nil {
			builds.Close()
			return nil, fmt.Errorf("--dist: %w", err)
		}
	}
	platform := runtime.GOOS + "-" + runtime.GOARCH
	if self, err := os.Executable(); err == nil && builds[platform] == nil {
		// A program that cannot read itself hands out nothing.
		_ = builds.add(platform, "skillgraph-"+platform, self, "")
	}
	return builds, nil
}

func (b Builds) addArchives(dist, release string) error {
	sums, err := os.ReadFile(filepath.Join(dist, "SHA256SUMS"))
	if err != nil {
		return err
	}
	line := regexp.MustCompile(`(?m)^([0-9a-f]{64}) [ *](skillgraph-` + regexp.QuoteMeta(release) +
		`-([a-z]+-[a-z0-9]+)\.tar\.gz)\r?$`)
	for _, found := range line.FindAllStringSubmatch(string(sums), -1) {
		if err := b.add(found[3], found[2], filepath.Join(dist, found[2]), found[1]); err != nil &&
			!os.IsNotExist(err) {
			return err
		}
	}
	if len(b) == 0 {
		return fmt.Errorf(
			"%s has no archive of this release, %s, that its SHA256SUMS lists; run `make dist` in the same checkout",
			dist, release,
		)
	}
	return nil
}

// add works out the checksum when it is first needed, unless one is given.
func (b Builds) add(platform, name, path, sum string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	one := &build{Name: name, file: file}
	one.sum = sync.OnceValues(func() (string, error) {
		if sum != "" {
			return sum, nil
		}
		hash := sha256.New()
		_, err := io.Copy(hash, one.reader())
		return hex.EncodeToString(hash.Sum(nil)), err
	})
	b[platform] = one
	one.size, err = file.Seek(0, io.SeekEnd)
	return err
}

// Close lets go of the files.
func (b Builds) Close() {
	for _, one := range b {
		_ = one.file.Close()
	}
}

// Routes need no token, since a newcomer has none before they log in.
func (b Builds) Routes(g *gate.Gate) map[string]http.Handler {
	return map[string]http.Handler{
		"GET /install.sh": g.HandleStranger(func(w http.ResponseWriter, r *http.Request) error {
			base, err := g.BaseURL(r)
			if err != nil {
				return err
			}
			return b.serveScript(w, base.String())
		}),
		"GET /download/{name}": g.HandleStranger(b.serveFile),
	}
}

func (b Builds) serveScript(w http.ResponseWriter, base string) error {
	var text strings.Builder
	platforms := strings.Join(slices.Sorted(maps.Keys(b)), ", ")
	if err := script().Execute(&text, map[string]any{"Server": base, "Builds": b, "Platforms": platforms}); err != nil {
		return err
	}
	writeText(w, text.String())
	return nil
}

func writeText(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, text) // fails only when the client has gone
}

func (b Builds) serveFile(w http.ResponseWriter, r *http.Request) error {
	var sums strings.Builder
	for _, platform := range slices.Sorted(maps.Keys(b)) {
		one := b[platform]
		if one.Name == r.PathValue("name") {
			w.Header().Set("Content-Type", gate.Binary)
			http.ServeContent(w, r, "", time.Time{}, one.reader())
			return nil
		}
		sum, err := one.Sum()
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%s  %s\n", sum, one.Name)
	}
	if r.PathValue("name") != "SHA256SUMS" {
		return skill.Errorf(skill.NotFound, "there is no such download; /download/SHA256SUMS lists them")
	}
	writeText(w, sums.String())
	return nil
}
