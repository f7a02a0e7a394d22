// Makedata builds the benchmarks' data from public repositories: go run ./tests/bench/makedata DIR
// It clones each into DIR/repos, unless it is there already.
package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// commits has those that were measured. The others are taken as they are now.
var commits = map[string]string{
	"anthropics/skills":   "9d2f1ae187231d8199c64b5b762e1bdf2244733d",
	"obra/superpowers":    "44c9b2d6e889982ac18c27d05a19fefe335194e1",
	"openai/skills":       "f6b8344b4e519f964d8884d6f60b57991f3f4993",
	"HowieHwong/MetaTool": "35e81bb7576826e980c80fed8f8c0a2b4a1e6fbb",

	"coreyhaines31/marketingskills":     "c21a984a56da10fb6085e6334f6f60929220a4da",
	"phuryn/pm-skills":                  "d384f0c9eb81fe74656a4f6da168587836939edb",
	"wshobson/agents":                   "367cb6a4a182cf7e9b0a17c9429f7411ddd9cf35",
	"anthropics/knowledge-work-plugins": "5267cf7bff3031921d4474b8e8f86ad02d2b8f6d",
	"trailofbits/skills":                "293fb74c3151cceda32a85a545fe8acd67f8f5c6",
}

// A maker writes sets in a folder.
type maker struct {
	dir    string
	random *rand.Rand
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("name the folder to fill")
	}
	m := maker{dir: os.Args[1], random: rand.New(rand.NewPCG(1, 1))} //nolint:gosec // the same sample each time
	for _, build := range []func() error{m.typed, m.brief, m.library} {
		if err := build(); err != nil {
			log.Fatal(err)
		}
	}
}

// glob returns the files of a GitHub repository that match a pattern.
func (m maker) glob(repository, pattern string) ([]string, error) {
	dir := filepath.Join(m.dir, "repos", repository)
	if _, err := os.Stat(dir); err != nil {
		if err := clone(repository, dir); err != nil {
			return nil, errors.Join(fmt.Errorf("clone %s: %w", repository, err), os.RemoveAll(dir))
		}
	}
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no %s", dir, pattern)
	}
	return files, err
}

func clone(repository, dir string) error {
	commit := commits[repository]
	if commit == "" {
		commit = "HEAD"
	}
	for _, args := range [][]string{
		{"init", "-q", dir},
		{"-C", dir, "fetch", "--depth=1", "https://github.com/" + repository, commit},
		{"-C", dir, "checkout", "-q", "FETCH_HEAD"},
	} {
		git := exec.CommandContext(context.Background(), "git", args...)
		git.Stderr = os.Stderr
		if err := git.Run(); err != nil {
			return err
		}
	}
	return nil
}

// sample returns up to n rows, in a random order.
func sample[Row any](m maker, rows []Row, n int) []Row {
	m.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows[:min(n, len(rows))]
}

func write[Row any](m maker, name string, rows []Row) (err error) {
	file, err := os.Create(filepath.Join(m.dir, name))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var out io.Writer = file
	if strings.HasSuffix(name, ".gz") {
		packed := gzip.NewWriter(file)
		defer func() { err = errors.Join(err, packed.Close()) }()
		out = packed
	}
	for _, row := range rows {
		if err := json.NewEncoder(out).Encode(row); err != nil {
			return err
		}
	}
	log.Printf("%s has %d rows", name, len(rows))
	return nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
