//go:build harness

package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAddAndInstallAreTheWholeSetUpAlsoAfterTheRegistryIsKilled(t *testing.T) {
	folder := regexp.MustCompile(`its folder: (.*)`)
	for _, a := range []agent{claudeCode, codex} {
		t.Run(a.name, func(t *testing.T) {
			d := emptyDesk(t)
			a.configure(d)
			d.run("", "cp", rig.Binary(t), filepath.Join(d.home, ".local", "bin", "skillgraph"))
			defer d.run("", "skillgraph", "serve", "--stop")
			source := filepath.Join(t.TempDir(), "pottery")
			d.write(source+"/kiln-firing/SKILL.md",
				"---\nname: kiln-firing\ndescription: "+kilnDescription+"\n---\nRun scripts/fire.sh.\n")
			d.write(source+"/kiln-firing/scripts/fire.sh", "echo the kiln is at cone $((3+3))\n")
			d.run("", "sh", "-ec", `cd "$0"; git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm Add`, source)

			d.run("", "skillgraph", "add", "file://"+source)
			d.wantIn(d.run("", "skillgraph", "install"), a.name)

			home := own.Home{Database: filepath.Join(d.home, ".local", "share", "skillgraph", "skillgraph.db")}
			for range 2 {
				d.model.follow(func(r request) move {
					if len(r.results) == 0 {
						return a.shell("skillgraph get kiln-firing")
					} else if found := folder.FindStringSubmatch(r.results[0]); found != nil && len(r.results) == 1 {
						return a.shell(shellquote.Join("sh", found[1]+"/scripts/fire.sh"))
					}
					return move{}
				})
				last := d.ask("Fire the glazed stoneware in the kiln.", a.start, a.allowScripts)
				d.wantIn(last.text, "kiln-firing")
				d.wantIn(strings.Join(last.results, ""), "the kiln is at cone 6")

				rig.AwaitPrefetch(t, d.home)
				d.check(syscall.Kill(home.LastServer().PID, syscall.SIGKILL))
				d.check(os.RemoveAll(filepath.Join(d.home, ".cache", "skillgraph")))
			}
		})
	}
}
