package tests

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const event = "payload.data.skillsChanged"

func eachProtocol(t *testing.T, test func(t *testing.T, protocol string)) {
	for _, protocol := range []string{rig.Modern, rig.Legacy} {
		t.Run(protocol, func(t *testing.T) { test(t, protocol) })
	}
}

func TestASubscriberGetsTheVersionAtOnceAndAtEachChange(t *testing.T) {
	t.Parallel()
	eachProtocol(t, func(t *testing.T, protocol string) {
		s := rig.Start(t, server.Config{})
		socket := s.Subscribe(protocol, rig.Changes)
		expect(t, socket.Next(), "id", "1", event,
			fmt.Sprintf(`{"added":[],"changed":[],"removed":[],"version":%q}`, s.Version()))
		id := s.Create("one", "The first.", "Use get_skill.")
		expect(t, socket.Next(), event+".added", `["one"]`, event+".version", s.Version())

		references := s.Subscribe(protocol, `subscription { skillsChanged(includeReferences: true) { changed } }`)
		references.Next()
		s.Must(`mutation { putToolNative(input: {name: "get_skill", cliCommand: "other"}) { id } }`, nil)
		if changed := references.Next().At(event + ".changed"); !strings.Contains(changed, `"one"`) {
			t.Errorf("a tool's command changed %s", changed)
		}
		s.SetBody(id, "Changed.")
		expect(t, socket.Next(), event+".changed", `["one"]`, event+".version", s.Version())
	})
}

func TestQueriesAndMutationsTravelOverAWebsocket(t *testing.T) {
	t.Parallel()
	eachProtocol(t, func(t *testing.T, protocol string) {
		socket := rig.Start(t, server.Config{}).Subscribe(protocol, createQuery)
		if reply := socket.Next(); reply.At("payload.extensions.position") == "" {
			t.Errorf("got %+v", reply)
		}
		expect(t, socket.Next(), "type", "complete")
		socket.Run("1", `{ nothing }`)
		expect(t, socket.Next(), "type", "error", "payload.0.extensions.code", "INVALID")
		socket.Run("1", `{ skill(name: "planted") { name } }`)
		expect(t, socket.Next(), "payload.data.skill.name", "planted")
	})
}

func TestAStoppedSubscriptionFreesItsID(t *testing.T) {
	t.Parallel()
	socket := rig.Start(t, server.Config{}).Subscribe(rig.Modern, rig.Changes)
	socket.Next()
	socket.Write(rig.Vars{"type": "complete", "id": "1"})
	socket.Run("1", rig.Changes)
	expect(t, socket.Next(), "type", "next")
	socket.Write(rig.Vars{"type": "ping"})
	expect(t, socket.Next(), "type", "pong")
}

func TestABrokenProtocolClosesTheSocketWithItsCode(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	for code, message := range map[int]rig.Vars{
		4409: {"type": "subscribe", "id": "1", "payload": rig.Vars{"query": rig.Changes}},
		4429: {"type": "connection_init"},
		4400: {"type": "nonsense"},
	} {
		socket := s.Subscribe(rig.Modern, rig.Changes)
		socket.Next()
		socket.Write(message)
		if reply := socket.Next(); reply.Status != code {
			t.Errorf("%v: got %+v, want %d", message, reply, code)
		}
	}
	socket, _ := s.Dial(nil, rig.Legacy, rig.Modern)
	socket.Run("1", rig.Changes)
	if reply := socket.Next(); reply.Status != 4401 || socket.Subprotocol() != rig.Modern {
		t.Errorf("before connection_init, in %s: got %+v", socket.Subprotocol(), reply)
	}
}

func TestASocketRunsABoundedNumberOfOperations(t *testing.T) {
	t.Parallel()
	socket := rig.Start(t, server.Config{}).Subscribe(rig.Modern, rig.Changes)
	for id := 2; id <= 33; id++ {
		expect(t, socket.Next(), "type", "next")
		socket.Run(fmt.Sprint(id), rig.Changes)
	}
	expect(t, socket.Next(), "id", "33", "payload.0.extensions.code", "TOO_LARGE")
}

func TestAStalledReaderHoldsUpNobodyAndThenGetsTheNewestState(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	id := s.Create("one", "The first.", "")
	large := "subscription { skillsChanged { version " + numbered(strings.Repeat("a", 20_000)+"#: version ", 3) + "} }"
	stalled, prompt := s.Subscribe(rig.Modern, large), s.Subscribe(rig.Modern, rig.Changes)
	for i := 2; i <= 30; i++ { // together, many times what the connection's buffers hold
		stalled.Run(fmt.Sprint(i), large)
	}
	prompt.Next()
	// The server drops a reader that stalls for ten seconds, so a slow machine makes fewer edits.
	edits := 0
	for began := time.Now(); edits < 10 || edits < 40 && time.Since(began) < 2*time.Second; edits++ {
		s.SetBody(id, fmt.Sprint(edits))
		expect(t, prompt.Next(), event+".version", s.Version())
	}
	events, version := 0, s.Version()
	for reply := stalled.Next(); reply.At("id") != "1" ||
		reply.At(event+".version") != version; reply = stalled.Next() {
		if reply.Status != 0 {
			t.Fatalf("got %+v", reply)
		} else if reply.At("id") == "1" {
			events++
		}
	}
	if events >= edits {
		t.Errorf("%d events were queued", events)
	}
}

func TestASocketClosesWhenItsCredentialEnds(t *testing.T) {
	t.Parallel()
	eachProtocol(t, func(t *testing.T, protocol string) {
		s := rig.Start(t, server.Config{})
		closes := func(c rig.Caller, when string, end func()) {
			socket := c.Subscribe(protocol, rig.Changes)
			socket.Next()
			end()
			if reply := socket.Next(); reply.Status != 4403 {
				t.Errorf("when %s: got %+v", when, reply)
			}
		}
		var admin rig.Caller
		closes(s.Caller, "the first token is made", func() { admin = s.User("root", skill.Admin) })
		ann := s.User("ann", skill.Reader)
		closes(ann, "the token is revoked", func() {
			admin.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": ann.TokenID})
		})
		var socket *rig.Socket
		lifetime := rig.BeforeExpiry(t, func(lifetime time.Duration) (err error) {
			const create = `mutation($at: Time) { createToken(user: "ann", role: READER, expiresAt: $at) { secret } }`
			ann.Token = admin.Ask(create, rig.Vars{"at": time.Now().Add(lifetime)}).At("data.createToken.secret")
			socket, err = ann.TrySubscribe(protocol, rig.Changes)
			return err
		})
		if reply := socket.NextAfter(lifetime); reply.Status != 4403 {
			t.Errorf("when the token expires: got %+v", reply)
		}
	})
}

// It runs alone, since it counts the goroutines of the whole process.
func TestShutdownLeavesNoGoroutineBehind(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	s := rig.Start(t, server.Config{})
	s.Subscribe(rig.Modern, rig.Changes).Next()
	s.Subscribe(rig.Legacy, rig.Changes).Next()
	s.Dial(nil, rig.Modern)
	s.Must(createQuery, nil)
	s.Stop()
}
