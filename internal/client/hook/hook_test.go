package hook

import (
	"testing"
	"time"
)

func TestAStartAndAPromptInOneTurnWaitLessThanASecondTogether(t *testing.T) {
	const ms = time.Millisecond
	now := time.Now()
	for name, c := range map[string]struct {
		before start
		want   time.Duration
	}{
		"no start":             {start{}, 700 * ms},
		"a quick start":        {start{now, 10 * ms}, 700 * ms},
		"a slow start":         {start{now, 500 * ms}, 375 * ms},
		"a start in vain":      {start{now, 720 * ms}, 175 * ms},
		"one in vain long ago": {start{now.Add(-time.Minute), 720 * ms}, 700 * ms},
	} {
		if got := c.before.patienceAfter(Patience, now); got != c.want {
			t.Errorf("after %s a prompt may wait %s, want %s", name, got, c.want)
		}
	}
}
