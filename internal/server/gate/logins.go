package gate

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/skillgraph/skillgraph/internal/server/budget"
)

// failedLogins limits the bad tokens from each of the addresses seen most recently.
type failedLogins struct {
	byAddress *lru.Cache[string, *rate.Limiter]
}

func newFailedLogins() failedLogins {
	const remembered = 20_000
	byAddress, _ := lru.New[string, *rate.Limiter](remembered) // fails only for a size below 1
	return failedLogins{byAddress}
}

func (f failedLogins) count(address string) error {
	const atOnce = 10
	limiter, ok := f.byAddress.Get(address)
	if !ok {
		limiter = rate.NewLimiter(1, atOnce)
		f.byAddress.Add(address, limiter)
	}
	if limiter.Allow() {
		return nil
	}
	return budget.Exhausted{Of: "failed logins", Wait: time.Second}
}
