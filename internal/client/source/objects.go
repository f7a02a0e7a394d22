package source

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // it is how git names a blob
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// objects reads a repository's blobs, and works out those that git would make of edited files.
// It runs one process for each of the two, from when it is first needed, and never writes to the repository.
type objects struct {
	ctx  context.Context //nolint:containedctx // it is asked from within a file system
	root string
	// scratch holds the blobs of edited files.
	scratch        string
	reader, writer *process
}

// isBlob reports whether data is the blob with an id.
func isBlob(id string, data []byte) bool {
	hash := sha1.New() //nolint:gosec // see the import
	if len(id) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil)) == id
}

// read returns a blob, or its start if it is too large for any skill.
func (o *objects) read(id string) ([]byte, error) {
	header, err := o.ask(&o.reader, id, "GIT_ALTERNATE_OBJECT_DIRECTORIES", "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseInt(strings.TrimPrefix(header, id+" blob "), 10, 64)
	if err != nil {
		return nil, errors.New("its committed content is missing from the repository")
	}
	data := make([]byte, min(size, maxFileBytes))
	if _, err := io.ReadFull(o.reader.out, data); err != nil {
		return nil, err
	}
	_, err = io.CopyN(io.Discard, o.reader.out, size-int64(len(data))+1) // a newline follows
	return data, err
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// store returns the id of the blob that committing a file would make, which read then knows.
func (o *objects) store(name string) (string, error) {
	settings := []string{"-c", "core.safecrlf=false", "-c", "core.looseCompression=0", "-c", "core.fsync=none"}
	return o.ask(&o.writer, `"`+pathEscapes.Replace(name)+`"`, "GIT_OBJECT_DIRECTORY",
		slices.Concat(settings, withoutLFS, []string{"hash-object", "-w", "--stdin-paths"})...)
}

// ask sends a line to a process, and returns the line that it answers with.
// It starts the process if need be, with a variable that names the scratch folder.
func (o *objects) ask(p **process, line, variable string, args ...string) (_ string, err error) {
	if o.scratch == "" {
		if o.scratch, err = os.MkdirTemp("", "skillgraph-objects-"); err != nil {
			return "", err
		}
	}
	if *p == nil {
		command := gitCommand(o.ctx, o.root, args...)
		command.Env = append(command.Env, variable+"="+o.scratch, "GIT_FLUSH=1")
		if *p, err = start(command); err != nil {
			return "", err
		}
	}
	answer, err := (*p).ask(line)
	if err != nil {
		*p = nil
	}
	return answer, err
}

func (o *objects) close() error {
	o.reader.stop()
	o.writer.stop()
	o.reader, o.writer = nil, nil
	return os.RemoveAll(o.scratch)
}

// A process is a git command that answers one request after another.
type process struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	stderr  strings.Builder
}

func start(command *exec.Cmd) (*process, error) {
	p := &process{command: command}
	command.Stderr = &p.stderr
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.in, p.out = in, bufio.NewReader(out)
	if err := command.Start(); err != nil {
		return nil, err
	}
	return p, nil
}

// ask fails only if the process has ended, and then gives its last words.
func (p *process) ask(line string) (string, error) {
	_, _ = io.WriteString(p.in, line+"\n") // if this fails, so does the read
	answer, err := p.out.ReadString('\n')
	if err != nil {
		p.stop()
		return "", errors.New(cmp.Or(skill.Brief(p.stderr.String(), 400), "git ended early"))
	}
	return strings.TrimSpace(answer), nil
}

func (p *process) stop() {
	if p != nil {
		_ = p.in.Close()
		_ = p.command.Wait() // ask has reported any failure that matters
	}
}
