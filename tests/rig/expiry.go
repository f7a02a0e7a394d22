package rig

import (
	"testing"
	"time"
)

// BeforeExpiry runs a set-up that makes a credential with the given lifetime, and must finish while that is valid.
// If the machine was too slow for that, it starts again with twice the lifetime. It returns the one that was enough.
func BeforeExpiry(t testing.TB, setUp func(lifetime time.Duration) error) time.Duration {
	t.Helper()
	for lifetime := 2 * time.Second; lifetime < 10*Patience; lifetime *= 2 {
		began := time.Now()
		err := setUp(lifetime)
		if time.Since(began) >= lifetime {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		return lifetime
	}
	t.Fatal("the set-up outlasted every lifetime")
	return 0
}
