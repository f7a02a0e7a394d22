// Package source reads git repositories with the person's own git,
// and so with their credentials and their ignore rules.
package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// errNoGit is the failure of every command on a machine without git.
var errNoGit = errors.New("git is not on the PATH")

// git runs a command in a folder, and returns what it printed.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	out, _, err := gitWithWarnings(ctx, dir, args...)
	return out, err
}

// gitWithWarnings also returns what a command that succeeded wrote to standard error.
func gitWithWarnings(ctx context.Context, dir string, args ...string) (out, warnings string, _ error) {
	command := gitCommand(ctx, dir, args...)
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	warnings = credentials().ReplaceAllString(stderr.String(), "://")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", "", errNoGit
	case ctx.Err() != nil:
		return "", "", ctx.Err()
	case err != nil:
		return "", "", errors.New(cmp.Or(skill.Brief(warnings, 400), err.Error()))
	}
	return stdout.String(), warnings, nil
}

func gitCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// A hook or a monitor would be the repository's code.
	settings := []string{
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "advice.detachedHead=false",
	}
	command := exec.CommandContext(ctx, "git", append(settings, args...)...)
	command.Dir = dir
	command.Env = environment()
	return command
}

var credentials = lazy.Regexp(`://[^/\s]*@`)

// environment leaves out what would point git at another repository, as it is in a git hook.
func environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"},
			name)
	})
	// Other transports run programs that a URL names, and pull takes its URLs from the registry.
	return append(inherited, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_OPTIONAL_LOCKS=0",
		"GIT_LITERAL_PATHSPECS=1", "GIT_DEFAULT_HASH=sha1")
}
