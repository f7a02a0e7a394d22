package tests

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/hook"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A hookConversation runs the hook in this process, with patience enough for a busy machine.
type hookConversation struct {
	*testing.T
	hook hook.Hook
	id   string
}

func hookOpen(t *testing.T, c rig.Caller, name string) hookConversation {
	h, err := harness.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	remote, err := client.New(c.URL, c.Token)
	if err != nil {
		t.Fatal(err)
	}
	copies := cache.Cache{
		Client: remote, Audience: skill.CLI, Disk: cache.Disk{Root: t.TempDir(), Limit: cache.DefaultLimit},
	}
	return hookConversation{
		t, hook.Hook{Harness: h, Cache: copies, StateDir: t.TempDir(), Patience: rig.Patience}, "one",
	}
}

func hookEvent(name, session, key, value string) string {
	data, _ := json.Marshal(rig.Vars{"hook_event_name": name, "session_id": session, key: value}) // of plain values
	return string(data)
}

func (c hookConversation) send(name, key, value string) string {
	c.Helper()
	answer, err := c.hook.Run(c.Context(), strings.NewReader(hookEvent(name, c.id, key, value)))
	reply := rig.Reply{Body: string(answer)}
	if err != nil || answer != nil && reply.At("hookSpecificOutput.hookEventName") != name {
		c.Fatalf("%s %.100q gave %v: %s", name, value, err, answer)
	}
	return reply.At("hookSpecificOutput.additionalContext")
}

func (c hookConversation) start(source string) string {
	return c.send("SessionStart", "source", source)
}
func (c hookConversation) say(prompt string) string {
	return c.send("UserPromptSubmit", "prompt", prompt)
}

func hookFill(c rig.Caller, from, to int, description string) {
	skills := []rig.Vars{}
	for i := from; i < to; i++ {
		skills = append(skills, rig.Vars{
			"name": fmt.Sprintf("glaze-recipe-%04d", i), "description": description, "body": "Stir.",
		})
	}
	c.Must(`mutation($skills: [ImportSkillInput!]!) { importSkills(skills: $skills) { version } }`,
		rig.Vars{"skills": skills})
}

func TestTheHookListsDescriptionsThenNamesThenACountWithinEachBudget(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	description, total := strings.Repeat("Mix a glaze, 釉薬. ", 30), 0
	for _, c := range []struct {
		total          int
		want, unwanted []string
	}{
		{10, []string{"- glaze-recipe-0009: Mix"}, []string{"Also:", "not shown"}},
		{150, []string{"- glaze-recipe-0000: Mix", "Also:", ", glaze-recipe-0149\n"}, []string{"not shown"}},
		{1100, []string{"- glaze-recipe-0000: Mix", "Also:", "more are not shown", "skillgraph match"}, nil},
	} {
		hookFill(s.Caller, total, c.total, description)
		total = c.total
		for name, budget := range map[string]int{"claude-code": 9000, "codex": 7000, "pi": 16000, "opencode": 16000} {
			list := hookOpen(t, s.Caller, name).start("startup")
			assertContains(t, list, c.want...)
			assertLacks(t, list, c.unwanted...)
			left, _ := strconv.Atoi(strings.TrimSuffix(regexp.MustCompile(`\d+ more`).FindString(list), " more"))
			installSame(t, strings.Count(list, "glaze-recipe-")+left, total)
			if len(list) > budget || left > 0 && len(list) < budget-100 {
				t.Errorf("%s got %d bytes of its %d, with %d skills left out", name, len(list), budget, left)
			}
		}
	}
}

func TestTheHookShowsNoUserOnlySkillAndNobodyElsesPrivateOne(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ada, bob := s.User("ada", skill.Editor), s.User("bob", skill.Reader)
	ada.Create("deploy", "Ship it.", "Go.", "userOnly", true)
	ada.Create("diary", "Two\nlines \x1b[31mred.", "Write.", "layer", "PRIVATE")
	out := hookOpen(t, ada, "pi").start("startup")
	assertContains(t, out, "- diary: Two lines red.\n")
	assertLacks(t, out, "deploy")
	out = hookOpen(t, bob, "pi").start("startup")
	assertContains(t, out, "(0, list version")
	assertLacks(t, out, "diary")
}

func TestTheHookAnnouncesEachChangeOnceToEachConversation(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	edited, gone := s.Create("kiln", "Fire pots.", "Hot."), s.Create("wheel", "Throw pots.", "Spin.")
	s.Create("slip", "Pour slip.", "Call pour_slip.", "toolWhitelist", []string{"pour_slip"})
	one := hookOpen(t, s.Caller, "codex")
	two := hookConversation{t, one.hook, "two"}
	one.start("startup")
	two.start("startup")
	installSame(t, one.say("hello"), "")

	s.SetBody(edited, "Hotter.")
	s.Must(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`, rig.Vars{"id": gone})
	s.Create("glaze", "Dip pots.", "Dip.")
	want := "The Skillgraph skill list changed (now version " + s.Version() +
		").\nAdded: glaze\nChanged, so get again before use: kiln\nRemoved: wheel\n"
	for _, c := range []hookConversation{one, two} {
		installSame(t, c.say("hello"), want)
		installSame(t, c.say("hello"), "")
	}

	s.Must(`mutation { putToolNative(input: {name: "pour_slip", cliCommand: "studio pour"}) { id } }`, nil)
	assertContains(t, one.say("hello"), "get again before use: slip\n")
	s.Create("deploy", "Ship it.", "Go.", "userOnly", true)
	installSame(t, one.say("hello"), "")

	hookFill(s.Caller, 0, 1000, "Mix.")
	news := one.say("hello")
	assertContains(t, news, "Added: glaze-recipe-0000, ", " and 959 more\n")
}

func TestAResumedConversationHearsOfWhatChangedMeanwhile(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id, c := s.Create("kiln", "Fire pots.", "Hot."), hookOpen(t, s.Caller, "claude-code")
	c.start("startup")
	for source, remembers := range map[string]bool{"resume": true, "compact": true, "clear": false} {
		s.SetBody(id, source)
		assertContains(t, c.start(source), "- kiln: Fire pots.")
		if remembers {
			assertContains(t, c.say("hello"), "before use: kiln")
		} else {
			assertLacks(t, c.say("hello"), "kiln")
		}
	}
}

func TestTheHookOffersEachMatchOnceUntilTheConversationIsCompacted(t *testing.T) {
	t.Parallel()
	c := hookOpen(t, rig.Start(t, server.Config{}).Caller, "claude-code")
	const task = "write the release notes and changelog for the new version"
	c.start("startup")
	assertContains(t, c.say(task), "may fit this request", "- release-notes: ")
	installSame(t, c.say(task), "")
	c.start("resume")
	installSame(t, c.say(task), "")
	c.start("compact")
	assertContains(t, c.say("/srv/app/CHANGELOG "+task), "- release-notes: ")
}

func TestAPromptOfAnyShapeStillBringsTheNews(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	id, c := s.Create("kiln", "Fire pots.", "Hot."), hookOpen(t, s.Caller, "pi")
	c.start("startup")
	for i, prompt := range []string{"", " \n", "/", "/unknown x", "a\x00b", "?!", strings.Repeat("é paste ", 5<<20)} {
		s.SetBody(id, strconv.Itoa(i))
		assertContains(t, c.say(prompt), "before use: kiln")
	}
}

func TestASlashTokenDeliversTheSkillOrSaysHowToGetALongOne(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	s.Create("Kiln Firing", "Fire pots.", "Call list_skills first.", "userOnly", true, "slash", "fire")
	s.Create("Long One", "Take a while.", strings.Repeat("Wait. ", 2000), "userFacing", true)
	s.Create("quiet", "Not for the menu.", "Hush.")
	c := hookOpen(t, s.Caller, "claude-code")
	c.start("startup")
	assertContains(t, c.say(" /fire the mugs"), "[Running the 'Kiln Firing' skill]", "Input: the mugs",
		"list_skills: `skillgraph list`")
	out := c.say("/long-one")
	assertContains(t, out, "`skillgraph get long-one`")
	assertLacks(t, out, "Wait.")
	installSame(t, c.say("/quiet"), "")
}

func TestAConversationThatMissedTheListGetsItWithItsNextPromptWithinTheBudget(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	s.Create("fire", "Fire pots.", strings.Repeat("Heat. ", 400), "userFacing", true)
	hookFill(s.Caller, 0, 600, "Mix.")
	for prompt, want := range map[string]string{
		"write the release notes for the new version": "may fit", "/fire": "Heat.",
	} {
		c := hookOpen(t, s.Caller, "codex")
		text := c.say(prompt)
		assertContains(t, text, "list version", want)
		if len(text) > 7500 {
			t.Errorf("%q got %d bytes", prompt, len(text))
		}
		installSame(t, c.say("hello"), "")
	}
}

func TestAPromptIsKeptNeitherInTheServersLogNorOnDisk(t *testing.T) {
	t.Parallel()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	s := rig.Start(t, server.Config{
		Log: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	c, u := hookOpen(t, s.Caller, "pi"), installUser{T: t}
	assertContains(t, c.say("write release notes for zanzibar"), "release-notes")
	assertContains(t, c.say("/research zanzibar"), "Input: zanzibar")
	s.Stop()
	out := u.read(log.Name())
	assertContains(t, out, "/graphql")
	assertLacks(t, out, "zanzibar")
	out = fmt.Sprint(u.files(c.hook.StateDir))
	assertContains(t, out, "conversation-")
	assertLacks(t, out, "zanzibar")
}

func TestTheHookCommandAnswersWithTheSavedLogin(t *testing.T) {
	t.Parallel()
	u := installLogin(t, rig.Start(t, server.Config{}).User("ada", skill.Reader))
	assertContains(t, u.hookSays("SessionStart", "source", "startup"), "- release-notes: ")
}

func TestTheHookExitsZeroWithNoAnswerWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	mock := func(handler http.HandlerFunc) string {
		s := httptest.NewServer(handler)
		t.Cleanup(s.Close)
		return s.URL
	}
	u := installNewUser(t).withUsualPatience()
	try := func(name, url string) {
		for _, input := range []string{
			hookEvent("SessionStart", name, "source", "startup"),
			hookEvent("UserPromptSubmit", name, "prompt", "hello"), "", "[]",
		} {
			if r := u.run(input, "hook", "claude-code", "--url", url); r.code != 0 || r.out != "" {
				t.Errorf("a %s server and %q gave %+v", name, input, r)
			}
		}
	}
	for name, url := range map[string]string{
		"dying": mock(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		"silent": mock(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}),
		"limiting": mock(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) }),
		"foreign":  mock(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }),
	} {
		try(name, url)
	}
	dead := rig.Start(t, server.Config{})
	dead.Stop()
	try("dead", dead.URL)
}

func TestTheHookEndsThoughItsInputNeverDoes(t *testing.T) {
	t.Parallel()
	u := installNewUser(t).withUsualPatience()
	command := u.command("hook", "pi")
	_, err := command.StdinPipe()
	u.check(err)
	out, err := command.Output()
	u.check(err)
	installSame(t, string(out), "")
}
