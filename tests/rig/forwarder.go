package rig

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// Forwarder stands for a host name that can move. New connections go to its target, and open ones stay where they are.
type Forwarder struct {
	Addr   string
	target atomic.Value
}

// NewForwarder forwards a free port on loopback to a target, until the test ends.
func NewForwarder(t testing.TB, target string) *Forwarder {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	f := &Forwarder{Addr: listener.Addr().String()}
	f.Move(target)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go f.forward(client)
		}
	}()
	return f
}

// Move changes the target.
func (f *Forwarder) Move(target string) { f.target.Store(target) }

func (f *Forwarder) forward(client net.Conn) {
	defer client.Close()
	target, _ := f.target.Load().(string)
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
