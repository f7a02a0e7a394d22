package server

import "testing"

func TestOneCallerCannotTakeAwayTheExtraThreads(t *testing.T) {
	if got := threadsFor(1, DefaultRate); got != minThreads {
		t.Errorf("one caller at the default rate left %d threads", got)
	}
	if got := threadsFor(2, 10_000); got != 2 {
		t.Errorf("a busy machine with two cores has %d threads", got)
	}
}
