package tests

import (
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

const (
	versionQuery = `{ skills { version } }`
	createQuery  = `mutation { createSkill(input: {name: "planted", description: "d", body: ""}) { version } }`
)

func queryPath(query string) string { return "/graphql?query=" + url.QueryEscape(query) }

func TestRequestsThatCannotRunHaveTheRightStatus(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	const strict = "application/graphql-response+json"
	for name, c := range map[string]struct {
		reply  rig.Reply
		status int
	}{
		"malformed JSON":             {s.Send("POST", "/graphql", `{"query": "secret`), 400},
		"two documents":              {s.Send("POST", "/graphql", rig.Request(versionQuery, nil)+"{}"), 400},
		"not UTF-8":                  {s.Send("POST", "/graphql", "{\"query\": \"\xff\"}"), 400},
		"no query":                   {s.Get("/graphql"), 400},
		"a form":                     {s.Ask(versionQuery, nil, "Content-Type", "text/plain"), 415},
		"a mutation by GET":          {s.Get(queryPath(createQuery)), 405},
		"a subscription":             {s.Ask(rig.Changes, nil), 400},
		"invalid, as plain JSON":     {s.Ask(`{ nothing }`, nil), 200},
		"invalid, as GraphQL's JSON": {s.Ask(`{ nothing }`, nil, "Accept", strict), 400},
		"a bad position":             {s.Ask(versionQuery, nil, "Skillgraph-Position", "soon"), 400},
	} {
		if c.reply.Status != c.status || c.reply.Code() != "INVALID" || strings.Contains(c.reply.Body, `"data"`) ||
			strings.Contains(c.reply.Body, "secret") {
			t.Errorf("%s: got %+v, want status %d", name, c.reply, c.status)
		}
	}
	if reply := s.Ask(versionQuery, nil, "Upgrade", "h2c", "Connection",
		"Upgrade"); reply.At("data.skills.version") == "" {
		t.Errorf("a POST that offers h2c was not answered: %+v", reply)
	}
}

func TestAnotherOriginCanNeitherReadNorWrite(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	for name, headers := range map[string][]string{
		"another site":           {"Origin", "https://evil.example"},
		"another port":           {"Origin", "http://127.0.0.1:1"},
		"a sandboxed page":       {"Origin", "null"},
		"a rebound name":         {"Host", "evil.example", "Origin", "http://evil.example"},
		"a rebound name, by GET": {"Host", "localhost.evil.example"},
		"a proxy":                {"X-Forwarded-For", "203.0.113.7"},
	} {
		for _, reply := range []rig.Reply{
			s.Ask(createQuery, nil, headers...), s.Get(queryPath(versionQuery), headers...), s.Get("/", headers...),
			s.Send("POST", "/mcp", "{}", headers...), s.Send("POST", "/new", "markdown=x", headers...),
			s.Get("/.well-known/skills/index.json", headers...),
		} {
			if reply.Status != http.StatusForbidden || reply.Header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s: got %+v", name, reply)
			}
		}
		header := http.Header{}
		for i := 0; i < len(headers); i += 2 {
			header.Set(headers[i], headers[i+1])
		}
		if socket, _ := s.Dial(header, rig.Modern); socket != nil {
			socket.Write(rig.Vars{"type": "connection_init"})
			if reply := socket.Next(); reply.Status != 4403 {
				t.Errorf("%s: the websocket got %+v", name, reply)
			}
		}
	}
	expectCode(t, s.Ask(`{ skill(name: "planted") { id } }`, nil, "Origin", s.URL), "NOT_FOUND")
}

func TestOthersAreServedOnlyOnceATokenExists(t *testing.T) {
	t.Parallel()
	config := server.Config{
		Addr: "127.0.0.1:0", BehindProxy: true, DB: storetest.SQLite(t), Log: slog.New(slog.DiscardHandler),
	}
	everywhere := config
	everywhere.Addr, everywhere.BehindProxy = ":0", false
	for _, config := range []server.Config{config, everywhere} {
		if _, err := server.Start(context.Background(), config); err == nil ||
			!strings.Contains(err.Error(), "token create") {
			t.Fatalf("got %v", err)
		}
	}
	_, secret, err := server.Operator(config.DB).CreateToken(context.Background(),
		skill.TokenRequest{User: "ann", Role: skill.Reader})
	if err != nil {
		t.Fatal(err)
	}
	s := rig.Start(t, config)
	expectCode(t, s.Ask(versionQuery, nil), "UNAUTHENTICATED")
	s.Token = secret
	expect(t, s.Ask(`{ viewer { user } }`, nil, "Host", "skills.example", "X-Forwarded-For", "203.0.113.7"),
		"data.viewer.user", "ann")
}

func TestTLSIsServedFromACertificateAndKey(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(nil)
	defer issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(path, both, 0o600); err != nil {
		t.Fatal(err)
	}
	response, err := issuer.Client().Get(rig.Start(t, server.Config{TLSCert: path, TLSKey: path}).URL +
		queryPath(versionQuery))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.TLS == nil {
		t.Errorf("got %+v", response)
	}
}

func TestTheCacheNeverGivesAStaleOrForeignAnswer(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{PublicRead: true})
	admin, ann := s.User("root", skill.Admin), s.User("ann", skill.Reader)
	id := admin.Create("shared", "Shared.", "first")
	ann.Create("shared", "Hers.", "private", "layer", "PRIVATE")
	const query = `{ skill(name: "shared") { body } }`
	twice := func(c rig.Caller, pathsAndValues ...string) {
		t.Helper()
		for range 2 {
			expect(t, c.Ask(query, nil), pathsAndValues...)
			expect(t, c.Get(queryPath(query)), pathsAndValues...)
		}
	}
	twice(ann, "data.skill.body", "private")
	twice(admin, "data.skill.body", "first")
	twice(s.Caller, "data.skill.body", "first")
	if metrics := admin.Get("/metrics").Body; !strings.Contains(metrics, "skillgraph_cache_hits_total 8\n") {
		t.Errorf("the repeats were not answered from the cache:\n%s", metrics)
	}
	admin.SetBody(id, "second")
	twice(s.Caller, "data.skill.body", "second")
	twice(ann, "data.skill.body", "private")
	admin.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": ann.TokenID})
	twice(ann, "errors.0.extensions.code", "UNAUTHENTICATED")
	for _, c := range []rig.Caller{admin, s.Caller, admin} { // one view, two callers
		if user := c.Ask(`{ skills { version } viewer { user } }`,
			nil).At("data.viewer.user"); (user == "root") != (c.Token != "") {
			t.Errorf("the viewer is %q", user)
		}
	}
}

func TestTheCacheIsBoundedInBytes(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	s.Create("large", "Large.", strings.Repeat("x", 500_000))
	for i := range 50 {
		s.Must(fmt.Sprintf(`{ a%d: skill(name: "large") { body } }`, i), nil)
	}
	if size := s.Metric("skillgraph_cache_bytes"); size < 8<<20 || size > 16<<20 {
		t.Errorf("the cache holds %v bytes", size)
	}
}

func TestAGetAnswersIfNoneMatchUntilTheAnswerChanges(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	etag := s.Get(queryPath(versionQuery)).Header.Get("Etag")
	if reply := s.Get(queryPath(versionQuery), "If-None-Match",
		`"other", W/`+etag); reply.Status != http.StatusNotModified || reply.Body != "" {
		t.Errorf("got %+v", reply)
	}
	s.Must(createQuery, nil)
	if reply := s.Get(queryPath(versionQuery), "If-None-Match", etag); reply.Status != http.StatusOK ||
		reply.Header.Get("Etag") == etag {
		t.Errorf("got %+v", reply)
	}
}

func TestACallerPastItsRateIsToldWhenToRetry(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{Rate: 0.01})
	began := time.Now()
	ann := s.User("ann", skill.Reader) // who has now used her one request
	reply := ann.Ask(versionQuery, nil)
	wait, _ := strconv.ParseFloat(reply.Header.Get("Retry-After"), 64)
	if reply.Status != http.StatusTooManyRequests || wait > 100 || wait < 100-time.Since(began).Seconds() {
		t.Errorf("got %+v", reply)
	}
	bob := s.User("bob", skill.Reader)
	if reply := bob.Connect(rig.Modern).Next(); reply.Status != 1013 {
		t.Errorf("the websocket got %+v", reply)
	}
}

func TestTheTokensThatAReaderMakesShareOneBudget(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	ann := s.User("ann", skill.Reader)
	first, second := newToken(ann, `user: "ann", role: READER, readOnly: true`),
		newToken(ann, `user: "ann", role: READER, readOnly: true`)
	s.Stop()
	s = rig.Start(t, server.Config{NoSeeds: true, DB: s.DB, Rate: 0.01})
	first.URL, second.URL, ann.URL = s.URL, s.URL, s.URL
	first.Must(versionQuery, nil)
	installSame(t, second.Ask(versionQuery, nil).Status, http.StatusTooManyRequests)
	ann.Must(versionQuery, nil)
}

func TestFailedLoginsAreLimitedWithoutLockingOthersOut(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	ann := s.User("ann", skill.Reader)
	s.Token = "sgt_wrong"
	rig.Eventually(t, "429", func() bool { return s.Ask(versionQuery, nil).Status == http.StatusTooManyRequests })
	ann.Must(versionQuery, nil)
}

func TestNoTaskOrTokenIsLogged(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	s := rig.Start(t, server.Config{
		Log: slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	ann := s.User("ann", skill.Admin)
	made := ann.Must(`mutation { createToken(user: "bob", role: READER) { secret } }`,
		nil).At("data.createToken.secret")
	ann.Get(queryPath(`{ skillMatch(task: "confidential") { confidence } }`))
	ann.Get("/?q=confidential")
	s.Stop()
	if text := log.String(); !strings.Contains(text, `"route":"GET /graphql"`) ||
		strings.Contains(text, "confidential") || strings.Contains(text, ann.Token) || strings.Contains(text, made) {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestShutdownFinishesARequestInProgress(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	body, replies := rig.Request(createQuery, nil), bufio.NewReader(conn)
	status := func() int {
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	fmt.Fprintf(conn,
		"POST /graphql HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		len(body))
	status() // the handler is now reading
	socket := s.Subscribe(rig.Modern, rig.Changes)
	socket.Next()
	go s.Stop()
	if reply := socket.Next(); reply.Status != 1001 {
		t.Errorf("the websocket got %+v", reply)
	}
	fmt.Fprint(conn, body)
	if got := status(); got != http.StatusOK {
		t.Errorf("the request got %d", got)
	}
	s.Stop()
	rig.Start(t, server.Config{DB: s.DB}).Must(`{ skill(name: "planted") { id } }`, nil)
}
