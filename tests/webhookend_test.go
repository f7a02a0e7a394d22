package tests

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A webhookReceiver records requests. While answer is set, that writes the response.
type webhookReceiver struct {
	url    string
	got    chan http.Header
	answer atomic.Pointer[http.HandlerFunc]
}

func newWebhookReceiver(t *testing.T, admin rig.Caller) *webhookReceiver {
	r := &webhookReceiver{got: make(chan http.Header, 100)}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if answer := r.answer.Load(); answer != nil {
			(*answer)(w, request)
		}
		r.got <- request.Header
	}))
	t.Cleanup(listener.Close)
	r.url = listener.URL
	admin.Must(`mutation($url: String!) { createWebhook(url: $url) { secret } }`, rig.Vars{"url": r.url})
	return r
}

func (r *webhookReceiver) next(t *testing.T) http.Header {
	t.Helper()
	rig.Eventually(t, "a webhook's request", func() bool { return len(r.got) > 0 })
	return <-r.got
}

func TestDisablingAnAdminStopsTheirWebhookAndNamesWhatTheyLeave(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"through the server", "in the database"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := rig.Start(t, server.Config{NoSeeds: true})
			root, ann := s.User("root", skill.Admin), s.User("ann", skill.Admin)
			s.User("rae", skill.Reader)
			s.User("ed", skill.Editor)
			theirs, other := newWebhookReceiver(t, ann), newWebhookReceiver(t, root)
			ann.Must(`mutation {
				a: createCollection(name: "alone") { name }
				b: addMember(collection: "alone", user: "rae", maintainer: true) { name }
				c: createCollection(name: "shared") { name }
				d: addMember(collection: "shared", user: "ed", maintainer: true) { name }
			}`, nil)
			kiln, bot := ann.Create("kiln", "d", ""), newToken(ann, `user: "bot", role: EDITOR`)
			proposal := retire(ann, kiln).At("data.p.id")
			theirs.next(t)
			other.next(t)
			out := root.Get("/people?disable=ann").Body
			assertContains(t, out, "/collections/alone", "/proposals/"+proposal)
			assertLacks(t, out, "/collections/shared")

			command := []string{"user", "disable", "ann"}
			if way == "in the database" {
				command = append(command, "--db", s.DB)
			}
			admin := installLogin(t, root)
			out = admin.must(command...)
			assertContains(t, out, theirs.url, "collection alone", proposal, bot.TokenID)
			assertLacks(t, out, "shared", other.url)
			assertContains(t, admin.must(append(command, "--json")...), `"leftovers"`, `"disabled":true`)
			assertContains(t, admin.must("webhook", "list"), "stopped, since ann was disabled")

			retire(root, kiln)
			other.next(t)
			s.Stop()
			installSame(t, len(theirs.got), 0)
		})
	}
}

func TestAWebhookStopsWhenItsAdminIsGivenALowerRole(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	root := s.User("root", skill.Admin)
	newWebhookReceiver(t, s.User("ann", skill.Admin))
	root.Must(`mutation { updateUser(name: "ann", input: {role: ADMIN}) { name } }`, nil)
	expect(t, root.Must(`{ webhooks { stopped } }`, nil), "data.webhooks.0.stopped", "false")
	root.Must(`mutation { updateUser(name: "ann", input: {role: EDITOR}) { name } }`, nil)
	expect(t, root.Must(`{ webhooks { stopped createdBy } }`, nil), "data.webhooks.0",
		`{"createdBy":"ann","stopped":true}`)
}

func TestAWebhookWaitsAsLongAsItIsAskedAndStopsAt410(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	root := s.User("root", skill.Admin)
	busy, gone := newWebhookReceiver(t, root), newWebhookReceiver(t, root)
	busy.answer.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusTooManyRequests)
	})))
	gone.answer.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusGone)
	})))
	retire(root, root.Create("kiln", "d", ""))
	rig.Eventually(t, "both answers to be recorded", func() bool {
		return root.Must(`{ webhooks { failures stopped } }`, nil).At("data.webhooks") ==
			`[{"failures":1,"stopped":false},{"failures":0,"stopped":true}]`
	})

	db, err := store.Open(t.Context(), s.DB)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var hooks []skill.Webhook
	err = db.Read(t.Context(), func(r *store.Reader) (err error) { hooks, err = r.Accounts.Webhooks(); return err })
	if err != nil || time.Until(hooks[0].NotBefore) < 110*time.Minute {
		t.Errorf("got %+v and %v", hooks, err)
	}
}

func TestWebhookIdsDoNotRepeatAfterARecovery(t *testing.T) {
	t.Parallel()
	config := server.Config{DB: storetest.SQLite(t), NoSeeds: true}
	s := rig.Start(t, config)
	root, backup := s.User("root", skill.Admin), storetest.SQLite(t)
	receiver, kiln := newWebhookReceiver(t, root), root.Create("kiln", "d", "")
	if _, err := server.Operator(config.DB).Backup(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	retire(root, kiln)
	before := receiver.next(t).Get("Webhook-Id")
	s.Stop()
	if _, err := server.Operator(config.DB).Recover(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	root.URL = rig.Start(t, config).URL
	retire(root, kiln)
	if after := receiver.next(t).Get("Webhook-Id"); after == before {
		t.Errorf("both events have the id %s", after)
	}
}
