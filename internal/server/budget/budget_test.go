package budget

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func connect(t *testing.T, b *Budgets, caller string) *Meter {
	t.Helper()
	m, err := b.Connect(t.Context(), caller)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func expect(t *testing.T, err error, exhausted string) {
	t.Helper()
	got, _ := errors.AsType[Exhausted](err)
	if got.Of != exhausted || exhausted == "" && err != nil {
		t.Fatalf("got %v, want too many %q", err, exhausted)
	}
}

func TestNoCallerHoldsMoreConnectionsThanStayFree(t *testing.T) {
	b := New(Options{Connections: 16})
	for i, want := range []int{8, 4, 2, 1, 1, 0} {
		held := 0
		for _, err := b.Connect(t.Context(), string(rune('a'+i))); err == nil; _, err = b.Connect(t.Context(),
			string(rune('a'+i))) {
			held++
		}
		if held != want {
			t.Errorf("caller %d got %d connections, want %d", i, held, want)
		}
	}
}

func TestMemoryIsWaitedForAndThenRefusedToItsHolderAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Options{Rate: 200, Connections: 100})
		first, second, other := connect(t, b, "a"), connect(t, b, "a"), connect(t, b, "b")
		expect(t, first.Grow(30<<20), "")
		first.Answered()
		expect(t, second.Reserve(30<<20), errMemory.Of)
		second.Close()
		expect(t, other.Reserve(32<<20), "")

		third := connect(t, b, "a")
		time.AfterFunc(time.Second, first.Close)
		expect(t, third.Grow(30<<20), "")
		if err := third.Grow(11 << 20); !skill.Is(err, skill.TooLarge) {
			t.Errorf("an answer of 41 MiB got %v", err)
		}
		third.Close()
		other.Close()
		if b.Held() != 0 {
			t.Errorf("%d bytes were never given back", b.Held())
		}
	})
}

func TestWorkIsChargedAndEarnedBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Options{Rate: 200, Connections: 100})
		for range 11 { // without a pause, half of each second is earned back
			m := connect(t, b, "a")
			expect(t, m.Work(), "")
			time.Sleep(time.Second)
			m.Close()
			if _, err := b.Open(t.Context(), "a"); err != nil {
				expect(t, err, "costly requests")
				connect(t, b, "b").Close()
				time.Sleep(time.Second)
				connect(t, b, "a").Close()
				return
			}
		}
		t.Error("eleven seconds of work were never refused")
	})
}

func TestWaitingIsNotWorkAndHoldsUpNoRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // so that a caller has one slot
	synctest.Test(t, func(t *testing.T) {
		b := New(Options{Rate: 200, Connections: 100})
		writer, reader := connect(t, b, "a"), connect(t, b, "a")
		expect(t, writer.Work(), "")
		expect(t, reader.Work(), "requests at once")
		expect(t, writer.In(Writing, func() error {
			time.Sleep(time.Minute)
			defer reader.Close()
			return reader.Work()
		}), "")
		expect(t, writer.Check(), "")
		time.Sleep(maxWork)
		if err := writer.Check(); !skill.Is(err, skill.TooLarge) {
			t.Errorf("a request that ran on and on got %v", err)
		}
	})
}

func TestARequestStopsWhenItsCallerLeaves(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	m, err := New(Options{Connections: 1}).Connect(ctx, Owner)
	expect(t, err, "")
	leave()
	if err := m.Check(); !errors.Is(err, errCancelled) {
		t.Errorf("got %v", err)
	}
}
