package encoder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Published model is one on Hugging Face, pinned to a commit and to the checksums of its files.
type Published struct {
	Repository, Commit string
	Files              []File
}

// File is one file of a published model.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// MiniLM is the model that Skillgraph can download. It is under the Apache 2.0 licence.
var MiniLM = Published{
	Repository: "sentence-transformers/all-MiniLM-L6-v2", Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
	Files: []File{
		{configFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
		{lengthFile, 53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"},
		{tokenizerFile, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
		{weightsFile, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	},
}

// patience is how long a download waits for its next bytes.
const patience = time.Minute

// Name is the repository's, without its owner.
func (p *Published) Name() string { return p.Repository[strings.IndexByte(p.Repository, '/')+1:] }

// Progress hears how many of a download's bytes have arrived.
type Progress func(done, total int64)

// Download fetches those files that a folder lacks or has damaged, from Hugging Face or from $HF_ENDPOINT.
// A file gets its name only once its checksum is right, so several processes may download at once.
func (p *Published) Download(ctx context.Context, folder string, progress Progress) error {
	var wanted []File
	var done, total int64
	for _, f := range p.Files {
		if !f.isIn(folder) {
			wanted = append(wanted, f)
			total += f.Size
		}
	}
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	for _, f := range wanted {
		address := hub + "/" + p.Repository + "/resolve/" + p.Commit + "/" + f.Name
		err := f.download(ctx, address, folder, func(bytes int) {
			done += int64(bytes)
			progress(done, total)
		})
		if err != nil {
			return fmt.Errorf("download %s: %w", f.Name, err)
		}
	}
	return nil
}

func (f *File) isIn(folder string) bool {
	file, err := os.Open(filepath.Join(folder, f.Name))
	if err != nil {
		return false
	}
	defer file.Close()
	return f.copyChecked(io.Discard, file) == nil
}

func (f *File) copyChecked(to io.Writer, from io.Reader) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(from, f.Size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.SHA256 {
		return errors.New("its checksum is wrong")
	}
	return nil
}

func (f *File) download(ctx context.Context, address, folder string, arrived func(bytes int)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(patience, func() { cancel(errors.New("nothing arrived for a minute")) })
	defer stalled.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil) //nolint:gosec // the operator's hub
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request) //nolint:gosec // as above
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return f.save(folder, io.TeeReader(response.Body, counter(func(bytes int) {
		stalled.Reset(patience)
		arrived(bytes)
	})))
}

func (f *File) save(folder string, content io.Reader) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	removeAbandoned(folder)
	partial, err := os.CreateTemp(folder, f.Name+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(f.copyChecked(partial, content), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(folder, f.Name))
}

// removeAbandoned deletes what a download that was killed has left. One that still runs has written lately.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == ".partial" && time.Since(info.ModTime()) > 2*patience {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // it only takes room
		}
	}
}

type counter func(bytes int)

func (c counter) Write(data []byte) (int, error) {
	c(len(data))
	return len(data), nil
}
