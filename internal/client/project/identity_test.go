package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestARemoteHasOneAddressWhateverItsProtocolAndCredentials(t *testing.T) {
	for _, remote := range []string{
		"https://git.example/org/api", "https://ann:s@cret@Git.Example:8443/Org/api.git/",
		"git@git.example:org/api.git",
		"ssh://git@git.example:22/org/api.git", "git.example:/org/api", "https://git.example/org/api?token=x",
	} {
		if address, local := addressOf(remote); address != "git.example/org/api" || local {
			t.Errorf("%s has the address %s", remote, address)
		}
	}
}

func TestClonesAndWorkTreesShareAKeyAndOtherProjectsDoNot(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top := t.TempDir()
	git := func(dir string, args ...string) {
		command := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@b"}, args...)...)
		command.Dir, command.Env = filepath.Join(top, dir), []string{"HOME=" + top, "PATH=" + os.Getenv("PATH")}
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, out)
		}
	}
	for _, name := range []string{"one/api", "two/api", "three/api", "four/api"} {
		git("", "init", name)
		git(name, "commit", "--allow-empty", "-m", "Start")
	}
	git("one/api", "worktree", "add", "../tree")
	git("", "clone", "one/api", "one/clone")
	git("three/api", "remote", "add", "fork", "https://git.example/ann/api")
	git("three/api", "remote", "add", "origin", "https://git.example/org/api")
	git("three/api", "worktree", "add", "../tree")
	git("four/api", "remote", "add", "upstream", "git@git.example:org/api.git")

	seen := map[string]string{}
	for _, same := range [][]string{
		{"one/api", "one/tree", "one/clone"}, {"two/api"}, {"three/api", "three/tree", "four/api"},
		{"three/api/web", "four/api/web"}, {"three/api/old/web"}, {"plain/api"}, {"other/api"},
	} {
		for _, dir := range same {
			if err := os.MkdirAll(filepath.Join(top, dir), 0o700); err != nil {
				t.Fatal(err)
			}
			key := keyOf(filepath.Join(top, dir))
			if dir == same[0] && seen[key] == "" {
				seen[key] = dir
			}
			if seen[key] != same[0] {
				t.Errorf("%s has the key of %q, and not of %s", dir, seen[key], same[0])
			}
		}
	}
}
