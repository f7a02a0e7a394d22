package tests

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestAWebhookGetsEachMessageSignedFromOneReplicaAndAgainAfterAFailure(t *testing.T) {
	t.Parallel()
	type delivery struct {
		header http.Header
		body   string
	}
	var requests atomic.Int32
	received := make(chan delivery, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if received <- (delivery{r.Header, string(body)}); requests.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer receiver.Close()
	next := func() delivery {
		rig.Eventually(t, "a request", func() bool { return len(received) > 0 })
		return <-received
	}
	config := server.Config{DB: storetest.Postgres(t), PublicURL: "https://skills.example.com", NoSeeds: true}
	team := newReviewTeam(t, config)
	rig.Start(t, config)
	rig.Start(t, config)
	admin := installLogin(t, team.root)
	secret := strings.TrimSpace(admin.run("", "webhook", "add", receiver.URL+"/T000/hush").out)
	output := admin.must("webhook", "list") + admin.must("changes")
	assertContains(t, output, receiver.URL)
	assertLacks(t, output, "hush", secret)

	team.root.Must(`mutation { createCollection(name: "vault", input: {visibility: MEMBERS}) { name } }`, nil)
	retire(team.root, team.root.Create("hidden", "d", "", "collection", "vault"))
	p := proposeEdit(team.rae, team.kiln, "---\nname: <!channel>\ndescription: d\n---\nUnapproved words.")
	failed, retried := next(), next()
	installSame(t, retried.body, failed.body)
	installSame(t, rig.Reply{Body: retried.body}.At("text"),
		"rae opened a proposal to change &lt;!channel&gt; (https://skills.example.com/proposals/"+p.At("data.p.id")+")")
	assertLacks(t, retried.body, "Unapproved")
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", retried.header.Get("Webhook-Id"), retried.header.Get("Webhook-Timestamp"),
		retried.body)
	installSame(t, retried.header.Get("Webhook-Signature"), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))

	// A second replica's copy of any message would come in the place of the one after it.
	for _, text := range []string{"one", "two"} {
		team.mia.Must(`mutation($id: ID!, $text: String!) { commentOnProposal(id: $id, text: $text) { id } }`,
			rig.Vars{"id": p.At("data.p.id"), "text": text})
		assertContains(t, next().body, `"proposal.commented"`)
	}
	expectCode(t, approve(team.mia, p), "")
	assertContains(t, next().body, `"proposal.approved"`)
}
