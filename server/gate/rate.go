package gate

import (
	"math"
	"time"

	"github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// limiters holds a rate limiter for each of the callers seen most recently.
type limiters struct {
	rate  rate.Limit
	burst int
	byKey *lru.Cache[string, *rate.Limiter]
}

func newLimiters(perSecond float64, burst int) *limiters {
	const remembered = 20_000
	byKey, _ := lru.New[string, *rate.Limiter](remembered) // fails only for a size below 1
	return &limiters{rate: rate.Limit(perSecond), burst: burst, byKey: byKey}
}

func (l *limiters) take(key string) error {
	limiter, ok := l.byKey.Get(key)
	if !ok {
		limiter = rate.NewLimiter(l.rate, l.burst)
		l.byKey.Add(key, limiter)
	}
	if limiter.Allow() {
		return nil
	}
	return limitedError{retryAfter: time.Duration(math.Ceil(1/float64(l.rate))) * time.Second}
}

// A limitedError tells a caller to slow down.
type limitedError struct{ retryAfter time.Duration }

func (e limitedError) Error() string { return e.Unwrap().Error() }

func (e limitedError) Unwrap() error {
	return skill.Errorf(skill.Unavailable, "too many requests; try again in %s", e.retryAfter)
}
