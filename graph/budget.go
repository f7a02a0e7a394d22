package graph

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/skillgraph/skillgraph/graph/model"
	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Limits on answers. A short query can ask for a great deal, so they are counted as fields resolve.
const (
	// maxAnswerBytes holds a skill's largest file in base64, or a page of a thousand ordinary skills.
	maxAnswerBytes = 40 << 20
	// fieldBytes is about what one resolved field takes in memory.
	fieldBytes = 200
	// An answer past largeAnswerBytes waits for one of a few places, so that memory is bounded however many ask.
	largeAnswerBytes = 2 << 20
	largeAnswers     = 3
	largeAnswerWait  = 10 * time.Second
)

var (
	errAnswerTooLarge = skill.Errorf(skill.TooLarge, "the answer would be larger than 40 MiB; ask for fewer skills or fields")
	errBusy           = skill.Errorf(skill.Unavailable, "the server is busy with other large answers; try again shortly")
)

// A budget counts the bytes of one answer.
type budget struct {
	spent atomic.Int64
	// places is shared by all answers. One is held until the operation's context ends.
	places chan struct{}
	enter  sync.Once
	busy   atomic.Bool
	// loading is held while a field reads the database.
	loading sync.Mutex
}

// exceeded says why the answer is abandoned; nil if it is not.
func (b *budget) exceeded() error {
	switch {
	case b.spent.Load() > maxAnswerBytes:
		return errAnswerTooLarge
	case b.busy.Load():
		return errBusy
	}
	return nil
}

func (b *budget) spend(ctx context.Context, bytes int) {
	if b.spent.Add(int64(bytes)) > largeAnswerBytes {
		b.takePlace(ctx)
	}
}

func (b *budget) takePlace(ctx context.Context) {
	b.enter.Do(func() {
		select {
		case b.places <- struct{}{}:
			context.AfterFunc(ctx, func() { <-b.places })
		case <-time.After(largeAnswerWait):
			b.busy.Store(true)
		case <-ctx.Done():
			b.busy.Store(true)
		}
	})
}

// resolveWithinBudget runs every resolver. Past the budget it runs none, and Execute replaces the whole answer.
func resolveWithinBudget(ctx context.Context, next graphql.Resolver) (any, error) {
	b, field := operationOf(ctx).budget, graphql.GetFieldContext(ctx)
	if b != nil && field.Object == "Query" && readsDatabase(field) {
		// What it reads may be large, and is not known until it is in memory.
		b.loading.Lock()
		defer b.loading.Unlock()
		b.takePlace(ctx)
	}
	if b != nil && b.exceeded() != nil {
		return graphql.Null, nil // one error for the answer, not one for each field
	}
	value, err := next(ctx)
	if err != nil {
		return nil, skill.AsError(err)
	}
	if b != nil {
		b.spend(ctx, fieldBytes+len(field.Field.Alias)+sizeOf(value))
	}
	return value, nil
}

func readsDatabase(field *graphql.FieldContext) bool {
	revision, _ := field.Args["revision"].(*int)
	return revision != nil || fieldCosts[field.Field.Name] == databaseCost
}

// sizeOf counts what was read from the database by half, since its fields count again if they are selected.
// A list of objects counts before any is resolved, which is what stops a walk round a cycle of references.
func sizeOf(value any) (size int) {
	switch v := value.(type) {
	case string:
		return len(v)
	case *string:
		return len(orZero(v))
	case skill.JSON:
		return len(v)
	case []byte:
		return len(v) * 4 / 3
	case *registry.FileContent:
		return len(v.Data) / 2
	case *registry.History:
		for _, revision := range v.Revisions {
			size += len(revision.Body) / 2
		}
	case []*catalog.Entry:
		return len(v) * fieldBytes
	case []catalog.Entry:
		return len(v) * fieldBytes
	case []catalog.Reference:
		return len(v) * fieldBytes
	case []model.Tool:
		return len(v) * fieldBytes
	case *catalog.List:
		return v.Chosen() * fieldBytes / 4
	case []string:
		for _, item := range v {
			size += len(item) + fieldBytes/4
		}
	}
	return size
}
