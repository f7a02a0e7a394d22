package project

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// keyOf returns what tells the project in a folder from others of its name: a hash of its repository's identity
// and of its place in that. The hook needs it at every prompt, so git's files are read, and git is not run.
func keyOf(dir string) string {
	dir = resolved(dir)
	root := Place(dir)
	within, _ := filepath.Rel(root, dir) // root is dir, or above it
	const digits = 16
	return skill.HashOf("project", identify(root), filepath.ToSlash(within)).String()[:digits]
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// identify returns a text that is the same for all clones and work trees of the repository at root.
// Without a remote, or without a repository, it is this machine's own.
func identify(root string) string {
	const maxClonesOfClones = 4
	for range maxClonesOfClones {
		gitDir := commonDir(root)
		remote := remoteOf(readSmall(filepath.Join(gitDir, "config")))
		if remote == "" {
			break
		}
		address, local := addressOf(remote)
		if !local {
			return address
		}
		root = resolved(relativeTo(root, address))
		if !exists(filepath.Join(root, ".git")) { // a bare one, which several machines may have mounted
			return strings.TrimSuffix(root, ".git")
		}
	}
	machine := readSmall("/etc/machine-id")
	if machine == "" {
		machine, _ = os.Hostname()
	}
	return machine + " " + resolved(commonDir(root))
}

// commonDir returns the folder that has a repository's settings. In a work tree or a submodule, .git leads to it.
func commonDir(root string) string {
	dir := filepath.Join(root, ".git")
	link, isLink := strings.CutPrefix(readSmall(dir), "gitdir: ")
	if !isLink {
		return dir
	}
	dir = relativeTo(root, link)
	return relativeTo(dir, readSmall(filepath.Join(dir, "commondir")))
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// readSmall returns the trimmed text of an ordinary file; empty for anything else, such as a pipe that would block.
func readSmall(path string) string {
	const largest = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}

// remoteOf returns the URL of origin in git's settings, or else that of the first remote.
func remoteOf(config string) (first string) {
	section := ""
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, _, _ = strings.Cut(line, "]")
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		if !strings.HasPrefix(section, "[remote ") || !strings.EqualFold(strings.TrimSpace(key), "url") {
			continue
		}
		value = strings.ReplaceAll(strings.Trim(value, " \t\""), `\\`, `\`)
		if section == `[remote "origin"` {
			return value
		}
		first = cmp.Or(first, value)
	}
	return first
}

// addressOf returns a remote's host and path, which do not depend on the protocol or the credentials that one uses.
// For a remote on this machine, it returns the folder.
func addressOf(remote string) (address string, local bool) {
	scheme, rest, isURL := strings.Cut(remote, "://")
	host, path, hasHost := strings.Cut(remote, ":") // as in git@HOST:PATH
	switch {
	case isURL && scheme == "file":
		return strings.TrimSuffix(rest, "/.git"), true
	case isURL:
		host, path, _ = strings.Cut(rest, "/")
		path, _, _ = strings.Cut(path, "?")
	case !hasHost || filepath.IsAbs(remote) || strings.Contains(host, "/"):
		return strings.TrimSuffix(remote, "/.git"), true
	}
	withoutUser := &url.URL{Host: host[strings.LastIndex(host, "@")+1:]}
	return strings.ToLower(withoutUser.Hostname() + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git")), false
}
