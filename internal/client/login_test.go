package client

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func answerJSON(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestALoginPollsThroughAnOutageUntilItsCodeExpires(t *testing.T) {
	t.Parallel()
	dropped := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	cutShort := func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") }
	denied := answerJSON(http.StatusBadRequest, `{"error": "access_denied", "error_description": "denied"}`)
	busy := answerJSON(http.StatusServiceUnavailable, `{"error_description": "busy"}`)
	for name, c := range map[string]struct {
		firstPoll http.HandlerFunc
		seconds   int
		want      string
	}{
		"502":                  {answerJSON(http.StatusBadGateway, "<html>"), 60, "the-token"},
		"503":                  {busy, 60, "the-token"},
		"504":                  {answerJSON(http.StatusGatewayTimeout, ""), 60, "the-token"},
		"429":                  {answerJSON(http.StatusTooManyRequests, ""), 60, "the-token"},
		"a dropped connection": {dropped, 60, "the-token"},
		"an answer cut short":  {cutShort, 60, "the-token"},
		"a refusal":            {denied, 60, "denied"},
		"an outage to the end": {dropped, 2, "not approved in time"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var polls atomic.Int32
			const grant = `{"device_code": "d", "user_code": "u", "interval": 1, "expires_in": %d}`
			routes := http.NewServeMux()
			routes.Handle("/auth/device", answerJSON(http.StatusOK, fmt.Sprintf(grant, c.seconds)))
			routes.HandleFunc("/auth/token", func(w http.ResponseWriter, r *http.Request) {
				if polls.Add(1) == 1 || c.seconds < 60 {
					c.firstPoll(w, r)
					return
				}
				answerJSON(http.StatusOK, `{"access_token": "the-token"}`)(w, r)
			})
			server := httptest.NewServer(routes)
			defer server.Close()

			client, err := New(server.URL, "")
			if err != nil {
				t.Fatal(err)
			}
			login, err := client.StartLogin(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(login.Wait(t.Context())); !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
