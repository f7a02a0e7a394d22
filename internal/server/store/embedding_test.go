package store

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
)

func TestVectorsAreSavedOnceAndLeaveTheChangeLogAlone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		check(t, s.SaveVectors(t.Context(), nil))
		check(t, s.SaveVectors(t.Context(), map[string][]float32{"a": {1, -0.25, 3e-9}}))
		check(t, s.SaveVectors(t.Context(), map[string][]float32{"a": {7}}))
		check(t, s.SaveVectors(t.Context(), map[string][]float32{"a": {8}, "b": {2}}))

		got, err := open(t, location).Vectors(t.Context(), []string{"a", "b", "absent"})
		check(t, err)
		if diff := cmp.Diff(map[string][]float32{"a": {1, -0.25, 3e-9}, "b": {2}}, got); diff != "" {
			t.Error(diff)
		}
		if position := read(t, s, (*Reader).Mark).Position; position != 0 {
			t.Errorf("the change log is at %d", position)
		}
	})
}

func TestOnlyUnwantedVectorsAreDeleted(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		vectors := map[string][]float32{}
		for i := range 2*chunk + 1 {
			vectors[fmt.Sprint(i)] = []float32{float32(i)}
		}
		check(t, s.SaveVectors(t.Context(), vectors))
		check(t, s.DeleteVectors(t.Context(), func(id string) bool { return id != "700" }))

		got, err := s.Vectors(t.Context(), slices.Collect(maps.Keys(vectors)))
		check(t, err)
		if diff := cmp.Diff(map[string][]float32{"700": {700}}, got); diff != "" {
			t.Error(diff)
		}
	})
}
