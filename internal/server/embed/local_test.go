package embed

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/encoder/encodertest"
)

func TestALongTaskIsCutToItsEndsForAPromptOrASlowMachine(t *testing.T) {
	source, err := newLocal(Options{Model: encodertest.Folder(t)})
	if err == nil {
		err = source.Prepare(t.Context(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	reads := func(at int, typed bool, perToken time.Duration) bool {
		var vectors [2][]float32
		for i, word := range []string{"cat", "dog"} {
			source.perToken.Store(int64(perToken))
			words := slices.Repeat([]string{"word"}, 40)
			words[at] = word
			if vectors[i], err = source.Query(ctx, strings.Join(words, " "), typed); err != nil {
				t.Fatal(err)
			}
		}
		return !slices.Equal(vectors[0], vectors[1])
	}
	if !reads(0, true, 0) || !reads(39, true, 0) || reads(20, true, 0) {
		t.Error("a prompt is not cut to its start and its end")
	}
	if !reads(20, false, 0) || reads(20, false, time.Hour) {
		t.Error("a task is not cut to what fits the time")
	}
}
