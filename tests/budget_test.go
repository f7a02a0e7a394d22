package tests

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func statusOf(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // closing would read it
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode
}

// It runs alone, so that it seldom lasts until the server drops the first stalled download.
func TestStalledDownloadsUseUpOnlyTheirOwnCallersMemory(t *testing.T) {
	s := rig.Start(t, server.Config{Rate: server.DefaultRate})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	file := strings.Repeat("x", 15<<20)
	importFile(ann, "big", "COMMONS", "data.bin", file)
	var stalled []net.Conn
	began := time.Now()
	rig.Eventually(t, "a download to be refused", func() bool {
		conn := bob.Begin("GET /files/big/data.bin HTTP/1.1", "")
		stalled = append(stalled, conn)
		status := statusOf(t, conn)
		if status != http.StatusOK && status != http.StatusTooManyRequests {
			t.Fatalf("download %d got %d", len(stalled), status)
		}
		return status != http.StatusOK
	})
	// After ten seconds the server may drop a stalled download, which makes room for another.
	if noneDropped := time.Since(began) < 10*time.Second; len(stalled) < 4 || len(stalled) > 4 && noneDropped {
		t.Fatalf("download %d was the first to be refused", len(stalled))
	}
	if ann.Get("/files/big/data.bin").Body != file {
		t.Error("another caller could not download")
	}
	ann.Must(`{ skillHistory(skill: "big") { id } skillFile(skill: "big", path: "data.bin") { data } }`, nil)
	for _, conn := range stalled {
		_ = conn.Close()
	}
	rig.Eventually(t, "the memory to be given back", func() bool {
		return ann.Metric("skillgraph_request_bytes") < 1<<20
	})
}

func TestNeitherWebsocketsNorIdleConnectionsShutOthersOut(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{MaxConnections: 40})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	watching := ann.Subscribe(rig.Modern, rig.Changes)
	watching.Next()
	admitted := 0
	for range 60 {
		if reply := bob.Connect(rig.Modern).Next(); reply.At("type") == "connection_ack" {
			admitted++
		} else if reply.Status != 1013 {
			t.Fatalf("a refusal was %+v", reply)
		}
		bob.Dial(nil, rig.Modern)
		bob.Open()
	}
	if admitted > 20 || bob.Get("/skills/x").Status != http.StatusTooManyRequests {
		t.Errorf("one caller got %d of 40 connections, or more requests beside them", admitted)
	}
	s.Transport.CloseIdleConnections()
	if status := s.Get("/healthz").Status; status != http.StatusOK {
		t.Errorf("/healthz answered %d", status)
	}
	ann.Create("new", "New.", "")
	expect(t, watching.Next(), event+".added", `["new"]`)
}

func TestAConnectionInUseOutlastsNewerOnesThatSayNothing(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{MaxConnections: 10})
	conn := s.Open()
	answers := bufio.NewReader(conn)
	for n := range 30 {
		s.Open()
		_, _ = io.WriteString(conn, "GET /graphql?query={__typename} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			t.Fatalf("after %d other connections: %v", n, err)
		}
		_ = response.Body.Close()
		installSame(t, response.StatusCode, http.StatusOK)
		s.Get("/healthz") // the server has now accepted all that came before
		s.Transport.CloseIdleConnections()
	}
}

func TestOneCallersSocketsSendOneLargeMessageAtATime(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{Rate: server.DefaultRate})
	ann, bob := s.User("ann", skill.Reader), s.User("bob", skill.Reader)
	ping := rig.Vars{"type": "ping", "payload": strings.Repeat("x", 100<<10)}
	connect := func(c rig.Caller) *rig.Socket {
		socket := c.Connect(rig.Modern)
		socket.Next()
		return socket
	}
	rig.Eventually(t, "a second large message to be refused", func() bool {
		// The server may read this one last, and refuse it instead, so each try has its own.
		unfinished, err := connect(ann).NextWriter(websocket.TextMessage)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = unfinished.Write(make([]byte, 100<<10))
		second := connect(ann)
		second.Write(ping)
		return second.Next().Status == websocket.CloseTryAgainLater
	})
	other := connect(bob)
	other.Write(ping)
	expect(t, other.Next(), "type", "pong")
}

func TestAnMCPBatchIsBoundedAndEachCallCounts(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{Rate: 100})
	ann := s.User("ann", skill.Editor)
	ann.Create("large", "Large.", strings.Repeat("word ", 200_000))
	batch := func(c rig.Caller, name string, calls int) rig.Reply {
		call := `{"jsonrpc": "2.0", "id": +, "method": "tools/call", "params": {"name": "get_skill", "arguments": {"name": "` + name + `"}}},`
		return c.Send("POST", "/mcp", "["+strings.TrimSuffix(numbered(call, calls), ",")+"]", "Accept",
			"application/json, text/event-stream")
	}
	expectCode(t, batch(ann, "large", 1500), "TOO_LARGE")
	if answer := batch(ann, "large", 100).Body; len(answer) > 40<<20 || !strings.Contains(answer, "TOO_LARGE") ||
		!strings.Contains(answer, "word word") {
		t.Errorf("100 calls gave %d bytes: %.300s", len(answer), answer)
	}
	bob := rig.Start(t, server.Config{Rate: 5}).User("bob", skill.Reader)
	if reply := batch(bob, "web-research", 50); reply.Status != http.StatusTooManyRequests {
		t.Errorf("50 calls at a rate of 5 got %d", reply.Status)
	}
}

func TestPagesOfTextThatIsHardToShowStaySmall(t *testing.T) {
	t.Parallel()
	s := rig.Spawn(t, t.TempDir()+"/db")
	for name, body := range map[string]string{
		"lines": strings.Repeat("a\n", 500_000),
		"items": strings.Repeat("- a\n\n", 200_000),
		"cells": strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("a\n", 20_000),
		"links": "[a]: http://localhost/" + strings.Repeat("a", 500_000) + "\n\n" + strings.Repeat("[a]\n\n", 10_000),
	} {
		s.Create(name, "Hard.", body)
		for _, page := range []string{"", "/history", "/edit"} {
			if reply := s.Get("/skills/" + name + page); reply.Status != http.StatusOK || len(reply.Body) > 3<<20 {
				t.Errorf("%s%s answered %d with %d bytes", name, page, reply.Status, len(reply.Body))
			}
		}
	}
	assertContains(t, s.Get("/skills/lines/history").Body, "too long to show here")
	expectWithinAGibibyte(t, s.Caller)
}

func TestAProposalThatIsHardToShowIsRefusedOrStaysSmall(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	const propose = `mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill], propose: true) { results { proposal { id } } } }`
	for text, want := range map[string]string{
		strings.Repeat("\x01\n", 2<<20): "TOO_LARGE", strings.Repeat("a\x01\n", 1000): "more of this kind",
	} {
		offered := rig.Vars{
			"name": "lines", "description": "Lines.", "body": "",
			"files": []rig.Vars{{"path": "a.txt", "data": []byte(text)}},
		}
		id := s.Must(propose, rig.Vars{"skill": offered}).At("data.importSkills.results.0.proposal.id")
		assertContains(t,
			s.Ask(`query($id: ID!) { proposal(id: $id) { review { findings { message } } } }`, rig.Vars{"id": id}).Body,
			want)
	}
	deep := skill.JSON(strings.Repeat("[", 3000) + strings.Repeat("0,", 100_000) + "0" + strings.Repeat("]", 3000))
	installSame(t, len(deep.Indented()), len(deep))
}

func TestEmptyFilesCountAgainstTheQuota(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true, Quota: 50 << 10})
	var files []rig.Vars
	for i := range 200 {
		files = append(files, rig.Vars{"path": strconv.Itoa(i), "data": ""})
	}
	const store = `mutation($skill: ImportSkillInput!) { importSkills(skills: [$skill], layer: PRIVATE) { results { message } } }`
	assertContains(t,
		s.Must(store,
			rig.Vars{"skill": rig.Vars{"name": "empty", "description": "Empty.", "body": "", "files": files}}).Body,
		"quota")
}

func TestOnlyTheErrorsThatAreSentGetHints(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	reply := s.Ask("{"+numbered(`a#: findSkill(ref: "web-reserch#") { id } `, 400)+
		`found: findSkill(ref: "web-research") { name } }`, nil)
	assertContains(t, reply.At("errors.19.message"), `did you mean "web-research"`)
	expect(t, reply, "errors.20", "", "data.found.name", "web-research")
}

func TestVeryLongDescriptionsEndAPageEarly(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	const count = 150
	var skills []rig.Vars
	for i := range count {
		skills = append(skills, rig.Vars{
			"name": fmt.Sprint("s", i), "description": strings.Repeat("-", 60_000), "body": "", "userFacing": true,
		})
	}
	s.Must(`mutation($s: [ImportSkillInput!]!) { importSkills(skills: $s) { version } }`, rig.Vars{"s": skills})
	expect(t, s.Must(`{
		whole: skills(first: 1000) { pageInfo { hasNextPage } nodes { ... on Skill { description } } }
		cut: skills(first: 1000) { pageInfo { hasNextPage } nodes { description(maxLength: 3) } }
	}`, nil), "data.whole.pageInfo.hasNextPage", "true", "data.cut.pageInfo.hasNextPage", "false",
		"data.cut.nodes.149.description", "--…")
	if list, err := connect(t, s.Caller).ListAll(t.Context(), 0, false, false); err != nil || len(list.Nodes) != count {
		t.Errorf("the client's list failed: %v", err)
	}
	if menu, err := client.SlashCommands(t.Context(), connect(t, s.Caller), nil, nil); err != nil ||
		len(menu.SlashCommands[0].Description) > 5000 {
		t.Errorf("the menu failed, or has whole descriptions: %v", err)
	}
}

func TestASubscriptionsEventIsAnAnswerLikeAnyOther(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{NoSeeds: true})
	socket := s.Subscribe(rig.Modern, "subscription { skillsChanged {"+numbered("a#: added ", 4000)+"} }")
	socket.Next()
	var skills []rig.Vars
	for i := range 100 {
		skills = append(skills, rig.Vars{
			"name": fmt.Sprint(strings.Repeat("s", 150), i), "description": "d", "body": "",
		})
	}
	s.Must(`mutation($s: [ImportSkillInput!]!) { importSkills(skills: $s) { version } }`, rig.Vars{"s": skills})
	expect(t, socket.Next(), "payload.errors.0.extensions.code", "TOO_LARGE")
	s.Create("one", "One.", "")
	expect(t, socket.Next(), event+".a0", `["one"]`)
}

func TestWithoutTokensARequestThatCameThroughAProxyIsRefused(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	if status := statusOf(t, s.Begin("GET /api/chat/commands HTTP/1.0", "")); status != http.StatusForbidden {
		t.Errorf("HTTP/1.0 got %d", status)
	}
	for _, header := range []string{"Via", "X-Real-IP", "X-Forwarded-Host"} {
		expectCode(t, s.Ask(versionQuery, nil, header, "proxy"), "FORBIDDEN")
	}
	if status := statusOf(t,
		s.User("ann", skill.Reader).Begin("GET /api/chat/commands HTTP/1.0", "")); status != http.StatusOK {
		t.Errorf("HTTP/1.0 with a token got %d", status)
	}
}

func TestDoctorNoticesAProxyThatDropsWebsockets(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{})
	ann := s.User("ann", skill.Reader)
	target, _ := url.Parse(s.URL)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Upgrade")
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	for address, want := range map[string]string{s.URL: "ok       websockets", proxy.URL: "PROBLEM  websockets"} {
		doctor := exec.Command(rig.Binary(t), "doctor", "--url", address, "--token", ann.Token)
		doctor.Env = []string{"HOME=" + t.TempDir(), rig.PatientProgram}
		out, _ := doctor.Output()
		assertContains(t, string(out), want)
	}
}
