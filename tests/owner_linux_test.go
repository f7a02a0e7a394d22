package tests

import (
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// asAnotherAccount makes a caller's sockets belong to an account that is neither this process's nor root.
func asAnotherAccount(t *testing.T, c rig.Caller) rig.Caller {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another account")
	}
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) { _ = syscall.Fchown(int(fd), 4321, -1) })
	}}
	transport := &http.Transport{DialContext: dialer.DialContext}
	t.Cleanup(transport.CloseIdleConnections)
	c.Transport = transport
	return c
}

func TestAServerWithoutTokensAnswersOnlyTheAccountThatStartedIt(t *testing.T) {
	t.Parallel()
	s := rig.Start(t, server.Config{PublicRead: true})
	other := asAnotherAccount(t, s.Caller)
	wildcard := regexp.MustCompile(`\{\w+(\.\.\.)?\}`)
	for _, route := range append(s.Routes, "GET /no/such/page") {
		method, path, _ := strings.Cut(route, " ")
		path = wildcard.ReplaceAllString(strings.TrimSuffix(path, "{$}"), "x")
		reply := other.Send(method, path, "", "Accept", "text/html")
		isProbe := path == "/healthz" || path == "/readyz"
		refused := reply.Status == http.StatusForbidden && strings.Contains(reply.Body, "the account that started it")
		if refused == isProbe {
			t.Errorf("%s answered another account %d %.200s", route, reply.Status, reply.Body)
		}
	}
	if reply := other.Get("/graphql", "Connection", "Upgrade", "Upgrade", "websocket"); reply.Code() != "FORBIDDEN" {
		t.Errorf("a websocket's handshake got %+v", reply)
	}
	other.Token = "sgt_made_up"
	expectCode(t, other.Ask(versionQuery, nil), "FORBIDDEN")
	s.Must(createQuery, nil)

	_, secret, err := server.Operator(s.DB).CreateToken(t.Context(),
		skill.TokenRequest{User: "ann", Role: skill.Reader})
	if err != nil {
		t.Fatal(err)
	}
	for _, token := range []string{secret, ""} { // without one, it is a public read
		other.Token = token
		other.Must(versionQuery, nil)
	}
}
