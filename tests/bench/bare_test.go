package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/skillgraph/skillgraph/tests/rig"
)

const bareVariable = "SKILLGRAPH_BENCH_BARE"

// TestMain lets the benchmarks run this same binary as the bare server, in a process of its own as Skillgraph is.
func TestMain(m *testing.M) {
	if path := os.Getenv(bareVariable); path != "" {
		fmt.Fprintln(os.Stderr, serveBare(path))
		os.Exit(1)
	}
	m.Run()
}

// spawnBare starts a server that does nothing but write these answers in turn.
func spawnBare(b *testing.B, answers []string) *rig.Process {
	path := filepath.Join(b.TempDir(), "answers.json")
	data, _ := json.Marshal(answers)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		b.Fatal(err)
	}
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), bareVariable+"="+path)
	return rig.SpawnCommand(b, command)
}

func serveBare(path string) error {
	var texts []string
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &texts)
	}
	if err != nil {
		return err
	}
	var answers [][]byte
	for _, text := range texts {
		answers = append(answers, []byte(text))
	}
	var turn atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		answer := answers[int(turn.Add(1))%len(answers)]
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
		_, _ = w.Write(answer)
	})
	addBroadcast(mux, answers[0])
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, `{"msg": "serving", "url": "http://%s"}`+"\n", listener.Addr())
	return http.Serve(listener, mux)
}

// addBroadcast accepts websockets, and writes message to each of them at every POST /broadcast.
func addBroadcast(mux *http.ServeMux, message []byte) {
	var mu sync.Mutex
	var sockets []*websocket.Conn
	mux.HandleFunc("GET /graphql", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if conn, err := (&websocket.Upgrader{}).Upgrade(w, r, nil); err == nil {
			sockets = append(sockets, conn)
		}
	})
	mux.HandleFunc("POST /broadcast", func(http.ResponseWriter, *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		for _, conn := range sockets {
			_ = conn.WriteMessage(websocket.TextMessage, message)
		}
	})
}
