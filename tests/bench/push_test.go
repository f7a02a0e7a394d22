package bench

import (
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// An audience is many websockets, each of which counts down arrivals for every message.
type audience struct {
	size     int
	arrivals sync.WaitGroup
}

func gather(size int, open func() *rig.Socket) *audience {
	a := &audience{size: size}
	for range size {
		socket := open()
		_ = socket.SetReadDeadline(time.Time{})
		go func() {
			for _, message, err := socket.NextReader(); err == nil; _, message, err = socket.NextReader() {
				_, _ = io.Copy(io.Discard, message)
				a.arrivals.Done()
			}
		}()
	}
	return a
}

// reach returns the time from the start of send until everyone has its message.
func (a *audience) reach(send func()) float64 {
	a.arrivals.Add(a.size)
	return milliseconds(func() {
		send()
		a.arrivals.Wait()
	})
}

func BenchmarkPushTo5000(b *testing.B) {
	const subscribers = 5000
	s := serveLibrary(b, storetest.SQLite(b))
	id, first := s.Create("pushed", "Pushed.", ""), s.Subscribe(rig.Modern, rig.Changes)
	first.Next()
	s.SetBody(id, "first")
	bare := spawnBare(b, []string{first.Next().Body})
	ours := gather(subscribers, func() *rig.Socket {
		socket := s.Subscribe(rig.Modern, rig.Changes)
		socket.Next()
		return socket
	})
	theirs := gather(subscribers, func() *rig.Socket {
		socket, _ := bare.Dial(nil)
		return socket
	})
	n := 0
	own, base, ratio := alternate(31,
		func() float64 { n++; return ours.reach(func() { s.SetBody(id, fmt.Sprint(n)) }) },
		func() float64 { return theirs.reach(func() { bare.Send("POST", "/broadcast", "") }) })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(own, "ms")
	b.ReportMetric(base, "bare-ms")
	b.ReportMetric(ratio, "x-bare")
}

// BenchmarkReplicaPush times from before the write is sent, so it overstates the time from its commit.
func BenchmarkReplicaPush(b *testing.B) {
	db := storetest.Postgres(b)
	writer := serveLibrary(b, db)
	id, reader := writer.Create("pushed", "Pushed.", ""), rig.Spawn(b, db)
	socket := reader.Subscribe(rig.Modern, rig.Changes)
	socket.Next()
	var times []float64
	for n := range 1000 {
		times = append(times, milliseconds(func() {
			if version := writer.SetBody(id,
				fmt.Sprint(n)).
				At("data.updateSkill.version"); socket.Next().At("payload.data.skillsChanged.version") != version {
				b.Fatal("the other replica pushed another version")
			}
		}))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(times, 50), "p50-ms")
	b.ReportMetric(percentile(times, 99), "p99-ms")
}
