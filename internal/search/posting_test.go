package search

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRadixSortOrdersListsOfEverySize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{3, 5000, 1 << 20} {
		values := make([]uint64, size)
		var sum uint64
		for i := range values {
			values[i] = random.Uint64N(50_000)*0x9e3779b97f4a7c15>>20<<20 | uint64(i)
			sum += values[i]
		}
		sortFrom(20, values)
		for _, value := range values {
			sum -= value
		}
		if !slices.IsSorted(values) || sum != 0 {
			t.Errorf("%d values are out of order, or some were lost", size)
		}
	}
}
