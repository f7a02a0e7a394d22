package tests

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A loner has an empty home, a network of their own, and a repository with one skill.
type loner struct{ repository }

// alone runs a test as a loner.
func alone(t *testing.T, test func(loner)) {
	t.Parallel()
	if !rig.Isolated(t) {
		return
	}
	u := installLoggedOut(t)
	u.program = filepath.Join(t.TempDir(), "skillgraph") // a copy, since a build by another test would be an upgrade
	u.check(exec.Command("cp", rig.Binary(t), u.program).Run())
	l := loner{newRepository(u, "pottery")}
	l.skill("kiln", "kiln", "Fire glazed stoneware.")
	l.commit()
	t.Cleanup(func() { u.must("serve", "--stop") })
	test(l)
}

// registriesRunning returns the processes that serve in the background. The test sees none but its own.
func registriesRunning() (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.HasSuffix(string(line), "\x00serve\x00--background\x00") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (l loner) registry() (pid int) {
	l.Helper()
	pids := registriesRunning()
	if len(pids) != 1 {
		l.Fatalf("the registries are %v, want one", pids)
	}
	return pids[0]
}

func (l loner) kill() {
	l.check(syscall.Kill(l.registry(), syscall.SIGKILL))
	rig.Eventually(l, "the registry to end", func() bool { return registriesRunning() == nil })
}

func (l loner) ownHome() own.Home {
	return own.Home{Database: filepath.Join(l.home, ".local", "share", "skillgraph", "skillgraph.db")}
}

func TestTwentyCommandsAtOnceStartOneRegistryThatOutlivesBeingKilled(t *testing.T) {
	alone(t, func(l loner) {
		race := func(want string) {
			var commands sync.WaitGroup
			for range 20 {
				commands.Go(func() { assertContains(t, l.run("", "list").out, want) })
			}
			commands.Wait()
		}
		race("authoring-skills")
		l.must("add", l.url())
		l.kill() // which leaves its socket behind
		race("pottery:kiln")
		assertContains(t, l.must("doctor"), "registry.log", fmt.Sprint("process ", l.registry()))
		installSame(t, strings.Count(l.read(l.home+"/.local/state/skillgraph/registry.log"), "serving"), 2)

		assertContains(t, l.must("serve", "--stop"), "Stopped")
		rig.Eventually(t, "the registry to end", func() bool { return registriesRunning() == nil })
		assertContains(t, l.must("serve", "--stop"), "was not running")
		assertContains(t, l.told("one", "SessionStart", "source", "startup"), "kiln")
	})
}

func TestANewBinaryReplacesTheRegistryEvenInADeepHome(t *testing.T) {
	alone(t, func(l loner) {
		l.home = filepath.Join(l.home, strings.Repeat("a long home ", 15), "Åda's")
		l.env = append(l.env, "HOME="+l.home)
		l.must("add", l.url())
		before := l.registry()
		l.must("list")
		installSame(t, l.registry(), before)

		later := time.Now().Add(time.Minute)
		l.check(os.Chtimes(l.program, later, later))
		assertContains(t, l.must("get", "kiln"), "Fire glazed stoneware.")
		rig.Eventually(t, "the old registry to end", func() bool {
			return !slices.Contains(registriesRunning(), before)
		})
		newer := l.registry()

		older := filepath.Join(t.TempDir(), "skillgraph")
		l.check(exec.Command("cp", l.program, older).Run())
		l.check(os.Chtimes(older, time.Time{}, later.Add(-time.Hour)))
		l.program = older
		l.must("list")
		installSame(t, l.registry(), newer)
	})
}

func TestOnlyItsOwnerAndAnInvitedBrowserReachTheRegistry(t *testing.T) {
	alone(t, func(l loner) {
		l.must("add", l.url())
		folder, err := os.Stat(filepath.Dir(l.ownHome().Socket()))
		l.check(err)
		installSame(t, folder.Mode().Perm(), 0o700)
		assertLacks(t, l.read("/proc/net/tcp")+l.read("/proc/net/tcp6"), " 0A ") // no port is listened on

		l.env = append(l.env, "BROWSER=true")
		link := strings.TrimSpace(l.run("", "open", "kiln").out)
		visit := func(browser *http.Client, url string) string {
			answer, err := browser.Get(url)
			l.check(err)
			defer answer.Body.Close()
			return fmt.Sprint(answer.StatusCode, " ", answer.Request.URL.Path)
		}
		jar, _ := cookiejar.New(nil)
		base, _, _ := strings.Cut(link, "/invitation")
		installSame(t, visit(http.DefaultClient, base+"/graphql?query={__typename}"), "403 /graphql")
		assertContains(t, visit(&http.Client{Jar: jar}, link), "200 /skills/sk_")
		assertContains(t, visit(http.DefaultClient, link), "403 ")
	})
}

func TestACommandInASandboxUsesTheCacheAndStartsNothing(t *testing.T) {
	alone(t, func(l loner) {
		l.must("add", l.url())
		l.must("get", "kiln")
		l.kill()
		withoutNetwork := exec.Command("unshare", "--net", l.program, "get", "kiln")
		withoutNetwork.Env, withoutNetwork.Dir = l.env, l.project
		out, err := withoutNetwork.CombinedOutput()
		assertContains(t, fmt.Sprint(string(out), err), "Fire glazed stoneware.", "<nil>")

		const readOnly = `mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$0" get kiln`
		withoutDisk := exec.Command("unshare", "--mount", "sh", "-c", readOnly, l.program)
		withoutDisk.Env, withoutDisk.Dir = append(slices.Clone(l.env), "PATH="+os.Getenv("PATH")), l.project
		out, err = withoutDisk.CombinedOutput()
		assertContains(t, fmt.Sprint(string(out), err), "Fire glazed stoneware.", "<nil>")

		outside := l.env
		l.env = append(slices.Clone(outside), "CODEX_SANDBOX_NETWORK_DISABLED=1")
		assertContains(t, l.must("get", "kiln"), "Fire glazed stoneware.")
		assertContains(t, l.exits(1, "history", "kiln"), "ask to run it outside the sandbox")
		l.env = outside
		installSame(t, registriesRunning(), nil)
	})
}

func TestServeTakesOverYourOwnRegistryAndHandsItBack(t *testing.T) {
	alone(t, func(l loner) {
		l.must("add", l.url())
		serving := rig.SpawnCommand(t, l.command("serve", "--log-format", "json"))
		rig.Eventually(t, "the one in the background to end", func() bool { return registriesRunning() == nil })
		for _, url := range []string{"default", "local"} {
			listed := l.run("", "list", "--url", url)
			assertContains(t, listed.out, "pottery:kiln")
			assertLacks(t, listed.err, "registry")
		}
		assertContains(t, l.exits(1, "serve", "--stop"), "stop it there")
		serving.End(os.Interrupt)
		assertContains(t, l.must("list"), "pottery:kiln")
	})
}

func TestNobodyIsSwitchedToAnotherRegistryInSilence(t *testing.T) {
	alone(t, func(l loner) {
		team := rig.Start(t, server.Config{Addr: server.DefaultAddr})
		team.Create("glaze", "Mix a glaze.", "Sieve it twice.")
		l.must("get", "glaze")
		team.Stop()
		assertContains(t, l.must("get", "glaze"), "Sieve it twice.")
		assertContains(t, l.exits(1, "history", "glaze"), "`skillgraph login local`")
		installSame(t, registriesRunning(), nil)

		l.must("add", l.url(), "--url", "local")
		assertContains(t, l.must("list"), "this is your own registry, and not the registry that you used last",
			"pottery:kiln")
		team = rig.Start(t, server.Config{Addr: server.DefaultAddr, DB: team.DB})
		assertContains(t, l.told("one", "SessionStart", "source", "startup"), "in place of your own registry", "glaze")
		team.User("ada", skill.Admin)
		assertContains(t, l.exits(1, "list"), "`--url local` reaches your own registry")
	})
}

func TestAnotherProgramAtTheDefaultAddressIsPassedOver(t *testing.T) {
	alone(t, func(l loner) {
		listener, err := net.Listen("tcp", server.DefaultAddr)
		l.check(err)
		defer listener.Close()
		go func() { _ = http.Serve(listener, http.NotFoundHandler()) }()
		assertContains(t, l.must("add", l.url()), "Added 1 skill")
	})
}

func TestYourOwnRegistryEndsWhenNobodyUsesIt(t *testing.T) {
	t.Parallel()
	home := own.Home{Database: filepath.Join(t.TempDir(), "skillgraph.db")}
	err := server.Run(t.Context(), server.Config{
		DB: home.Database, Own: &home, Background: true, Idle: time.Millisecond, Log: slog.New(slog.DiscardHandler),
	})
	if running, _ := home.Running(); err != nil || running {
		t.Errorf("it ended with %v, and holds its lock: %t", err, running)
	}
}

func TestASkillWithArgumentsIsASlashCommandWhetherAddOrPullBringsIt(t *testing.T) {
	alone(t, func(l loner) {
		commit := func(name string) {
			l.write(filepath.Join(l.dir, name, "SKILL.md"),
				"---\nname: "+name+"\ndescription: d\n---\nMix $ARGUMENTS.\n")
			l.commit()
		}
		commit("glaze")
		l.must("add", l.url())
		commit("slip")
		l.must("pull")
		assertContains(t, l.must("list", "--slash"), "pottery:glaze", "pottery:slip")
	})
}
