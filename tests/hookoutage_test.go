package tests

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const (
	lastKnown  = "last known"
	kilnPrompt = "fire the glazed stoneware in the kiln"
)

// An outageDesk reaches its server through an address that can be cut off. Its cache is warm.
type outageDesk struct {
	*installUser
	admin rig.Caller
	link  *rig.Forwarder
}

func outageStart(t *testing.T) outageDesk {
	s := rig.Start(t, server.Config{NoSeeds: true})
	admin := s.User("root", skill.Admin)
	admin.Create("kiln", "Fire glazed stoneware.", "Hold at cone six.")
	admin.Create("wheel", "Throw bowls on the wheel.", "Centre the clay.")
	admin.Create("wipe", "Wipe the shelves.", "Use a sponge.", "userOnly", true, "slash", "clean")
	reader := s.User("ada", skill.Reader)
	link := rig.NewForwarder(t, strings.TrimPrefix(s.URL, "http://"))
	reader.URL = "http://" + link.Addr
	d := outageDesk{installLogin(t, reader), admin, link}
	d.starts("first")
	return d
}

func (d outageDesk) cut() {
	rig.AwaitPrefetch(d.T, d.home)
	d.link.Move("")
}

func (d outageDesk) mend() { d.link.Move(strings.TrimPrefix(d.admin.URL, "http://")) }

// told returns the hook's answer, whatever it says on standard error.
func (u *installUser) told(session, event, key, value string) string {
	answer := rig.Reply{Body: u.run(hookEvent(event, session, key, value), "hook", "claude-code").out}
	return answer.At("hookSpecificOutput.additionalContext")
}

func (d outageDesk) says(session, prompt string) string {
	return d.told(session, "UserPromptSubmit", "prompt", prompt)
}

func TestInAnOutageTheHookListsMatchesAndRunsWhatIsCachedUntilTheServerIsBack(t *testing.T) {
	t.Parallel()
	d := outageStart(t)
	d.cut()
	list := d.starts("one")
	assertContains(t, list, lastKnown, "- kiln: Fire glazed stoneware.", "- wheel: ")
	assertLacks(t, list, "wipe")
	match := d.says("one", kilnPrompt)
	assertContains(t, match, "may fit", "- kiln: ")
	assertLacks(t, match, lastKnown, "wheel")
	installSame(t, d.says("one", kilnPrompt), "")
	installSame(t, d.says("one", "wipe the shelves with a sponge"), "")
	for _, command := range []string{"/clean", "/commons:clean"} {
		assertContains(t, d.says("one", command+" the top one"), "Use a sponge.", "Input: the top one", "cached copy")
	}
	installSame(t, d.says("one", "/kiln"), "")
	assertContains(t, d.told("one", "SubagentStart", "agent_id", "a"), lastKnown, "- kiln: ")

	assertContains(t, d.must("match", kilnPrompt), "only the cached skills", "Hold at cone six.")
	d.exits(1, "match", "file the quarterly taxes")

	notice := d.says("first", "hello")
	assertContains(t, notice, lastKnown)
	assertLacks(t, notice, "kiln")
	installSame(t, d.says("first", "hello"), "")

	d.admin.Create("glaze", "Mix a glaze.", "Stir.")
	d.mend()
	assertContains(t, d.says("one", "hello"), "reached again", "- glaze: ", "- kiln: ")
	installSame(t, d.says("one", "hello"), "")
	d.cut()
	assertContains(t, d.starts("two"), "- glaze: ")
}

func TestInAnOutageTheHookOffersNothingThatTheServerTookAway(t *testing.T) {
	t.Parallel()
	as := func(d outageDesk, args ...string) { d.must(append(args, "--token", d.admin.Token)...) }
	for name, takeAway := range map[string]func(outageDesk){
		"recalled, as the hook heard": func(d outageDesk) {
			as(d, "recall", "kiln", "--reason", "It cracks")
			d.says("first", "hello")
		},
		"recalled, as get heard": func(d outageDesk) {
			as(d, "recall", "kiln", "--reason", "It cracks")
			d.exits(1, "get", "kiln")
		},
		"archived, as the hook heard": func(d outageDesk) {
			as(d, "archive", "kiln")
			d.says("first", "hello")
		},
		"archived, as get heard": func(d outageDesk) {
			as(d, "archive", "kiln")
			d.exits(1, "get", "kiln")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := outageStart(t)
			rig.AwaitPrefetch(t, d.home)
			takeAway(d)
			d.cut()
			text := d.starts("one") + d.says("one", kilnPrompt)
			assertContains(t, text, "- wheel: ")
			assertLacks(t, text, "- kiln")
		})
	}
}

func TestInAnOutageACommandRunsAsTheServerLastResolvedIt(t *testing.T) {
	t.Parallel()
	d := outageStart(t)
	rig.AwaitPrefetch(t, d.home)
	hookFill(d.admin, 0, 250, "Mix.") // so that the library is no longer cached whole
	d.admin.Create("vent", "Vent the room.", "Open the hatch.", "userOnly", true, "slash", "air")
	d.must("archive", "wipe", "--token", d.admin.Token)
	assertLacks(t, d.says("first", "/clean"), "sponge")
	assertContains(t, d.says("first", "/air"), "Open the hatch.")
	d.cut()
	assertLacks(t, d.says("first", "/clean"), "sponge")
	assertContains(t, d.says("first", "/air"), "Open the hatch.")
}

func TestTheLastListIsOnlyForItsAccountAndScopeAndGoesAtLogout(t *testing.T) {
	t.Parallel()
	d := outageStart(t)
	d.cut()
	event := hookEvent("SessionStart", "one", "source", "startup")
	installSame(t, d.run(event, "hook", "pi", "--token", d.admin.Token).out, "")

	manifest := filepath.Join(d.project, "skillgraph.yaml")
	d.write(manifest, "exclude: [kiln]\n")
	assertLacks(t, d.told("two", "SessionStart", "source", "startup")+d.says("two", kilnPrompt), "- kiln")
	d.check(os.Remove(manifest))

	assertContains(t, d.starts("three"), "- kiln")
	login := d.files(filepath.Join(d.home, ".config"))
	d.must("logout")
	for path, text := range login {
		d.write(filepath.Join(d.home, ".config", path), text)
	}
	installSame(t, d.told("four", "SessionStart", "source", "startup"), "")
}

func TestACollectionThatWasRefusedLeavesTheLastListOfEveryScope(t *testing.T) {
	t.Parallel()
	d := outageStart(t)
	d.admin.Must(`mutation { createCollection(name: "vault") { name } }`, nil)
	d.admin.Create("merger", "Plan the merger.", "Quietly.", "collection", "vault")
	hookFill(d.admin, 0, 250, "Mix.") // so that the skill is listed, and not cached
	d.must("use", "vault")
	assertContains(t, d.starts("one"), "- merger: ")
	rig.AwaitPrefetch(t, d.home)
	d.must("collection", "set", "vault", "--members-only", "--token", d.admin.Token)
	d.run("", "get", "vault:merger")
	d.cut()
	assertLacks(t, d.told("two", "SessionStart", "source", "startup"), "merger")
}

func TestWithoutALastListTheHookOffersWhatGetHasCachedEvenInAnEarlierRelease(t *testing.T) {
	t.Parallel()
	d := syncStart(t)
	d.must("get", "kiln")
	d.server.Stop()
	cards, _ := filepath.Glob(filepath.Join(d.cacheRoot(), "*", "*", ".skillgraph-card.json"))
	installSame(t, len(cards), 1)
	d.check(os.Remove(cards[0]))
	assertContains(t, d.told("one", "UserPromptSubmit", "prompt", "about the kiln"), lastKnown, "may fit", "- kiln: ")
}

func TestAServerThatHangsIsAnOutage(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	s.Create("kiln", "Fire glazed stoneware.", "Hold at cone six.")
	link := rig.NewForwarder(t, strings.TrimPrefix(s.URL, "http://"))
	caller := s.Caller
	caller.URL = "http://" + link.Addr
	c := hookOpen(t, caller, "codex")
	c.start("startup")
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	link.Move(silent.Listener.Addr().String())
	s.Stop()
	c.hook.Patience = 50 * time.Millisecond
	for _, id := range []string{"two", "three"} { // the first may still meet the connection to the stopped server
		c.id = id
		assertContains(t, c.start("startup"), lastKnown, "- kiln: ")
	}
}

func TestALongListThatKeepsChangingIsNotSavedAgainAtEveryPrompt(t *testing.T) {
	t.Parallel()
	d := outageStart(t)
	hookFill(d.admin, 0, 250, "Mix.")
	for _, name := range []string{"anneal", "burnish"} {
		d.admin.Create(name, "A step.", "Do it.")
		d.goesOn("first")
	}
	d.cut()
	told := d.starts("second")
	assertContains(t, told, lastKnown, "anneal")
	assertLacks(t, told, "burnish")
}
