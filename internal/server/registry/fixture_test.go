package registry

import (
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// must returns the value of a call that is not expected to fail, and panics if it does.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func failure[T any](_ T, err error) error { return err }

// refused checks an error's code, and that its message holds each of some words.
func refused(t testing.TB, err error, code skill.Code, words ...string) {
	t.Helper()
	if !skill.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
	for _, word := range words {
		if !strings.Contains(skill.AsError(err).Message, word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

// start opens a registry on its own connections, as a separate process would.
func start(t testing.TB, location string, options Options) *Registry {
	t.Helper()
	db := must(store.Open(t.Context(), location))
	t.Cleanup(func() { _ = db.Close() })
	options.Log = slog.New(slog.DiscardHandler)
	r := must(Open(t.Context(), db, options))
	t.Cleanup(r.Close)
	return r
}

// local returns the local user's session on a new registry.
func local(t testing.TB, location string) *Session {
	t.Helper()
	return must(start(t, location, Options{Options: replica.Options{LocalUser: true}}).Authenticate(""))
}

// onEachEngine runs test as the local user of an empty registry.
func onEachEngine(t *testing.T, test func(*testing.T, *Session)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, location string) { test(t, local(t, location)) })
}

// signIn makes a token for a user and starts a session with it.
func signIn(t testing.TB, r *Registry, user string, role skill.Role) *Session {
	t.Helper()
	_, secret, err := account.ForOperator(r.replica.Store()).CreateToken(t.Context(),
		skill.TokenRequest{User: user, Role: role})
	if err != nil {
		t.Fatal(err)
	}
	return must(r.Authenticate(secret))
}

func sample(name, body string) skill.Content {
	return skill.Content{Name: name, Description: "About " + name + ".", Body: body}
}

func withBody(body string) func(*skill.Content) { return func(c *skill.Content) { c.Body = body } }

// bundle returns a skill with files, given as pairs of path and text.
func bundle(name, body string, files ...string) *skill.Bundle {
	b := &skill.Bundle{Content: sample(name, body)}
	for i := 0; i < len(files); i += 2 {
		b.Attach(files[i], []byte(files[i+1]), strings.HasSuffix(files[i], ".sh"))
	}
	return b
}

func create(t testing.TB, s *Session, layer skill.Layer, content skill.Content) (id string) {
	t.Helper()
	return must(s.create(t.Context(), Target{Private: layer == skill.Private}, content)).Skill.ID
}

// idOf returns the id of a live skill in the newest snapshot.
func idOf(s *Session, ref string) string { return must(must(s.Renew()).View().Find(ref)).ID }

// listing maps the names of the live skills in the newest snapshot to their bodies.
func listing(s *Session) map[string]string {
	bodies := map[string]string{}
	for e := range must(s.Renew()).View().Skills() {
		bodies[e.Name] = e.Body()
	}
	return bodies
}

// actions returns what each revision of a skill did, oldest first.
func actions(t testing.TB, s *Session, ref string) string {
	t.Helper()
	all := ""
	for _, revision := range must(s.History(t.Context(), ref, MaxRevisions, 0)).Revisions {
		all = string(revision.Action) + " " + all
	}
	return strings.TrimSpace(all)
}

// inBubble runs a test under synctest. A pooled compressor that was made there has a channel that is fatal to use
// anywhere else, so it then empties the pools, which takes two collections.
func inBubble(t *testing.T, test func(*testing.T)) {
	defer runtime.GC()
	defer runtime.GC()
	synctest.Test(t, test)
}
