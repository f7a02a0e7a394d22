package graph

import (
	"context"
	"errors"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// fieldBytes is about what one resolved field takes in memory, and so does one value of a variable.
	fieldBytes = 200
	// maxRepeatedBytes bounds the work that a query gets from using its variables more than once.
	maxRepeatedBytes = 32 << 20
)

// limits is the extension of gqlgen that checks a query before it is validated,
// its variables before it runs, and its answer as each field resolves.
type limits struct {
	schema *ast.Schema
	shapes queryCache[*shape]
}

var _ interface {
	graphql.OperationParameterMutator
	graphql.OperationContextMutator
	graphql.FieldInterceptor
} = limits{}

func (limits) ExtensionName() string                   { return "Limits" }
func (limits) Validate(graphql.ExecutableSchema) error { return nil }

func (l limits) MutateOperationParameters(ctx context.Context, request *graphql.RawParams) *gqlerror.Error {
	known, ok := l.shapes.Get(ctx, request.Query)
	if !ok {
		var err error
		if known, err = measure(l.schema, request.Query); err != nil {
			return gqlerror.WrapIfUnwrapped(err)
		}
		l.shapes.Add(ctx, request.Query, known)
	}
	operationOf(ctx).shape = known
	return nil
}

func (limits) MutateOperationContext(ctx context.Context, prepared *graphql.OperationContext) *gqlerror.Error {
	repeated := 0
	for name, uses := range operationOf(ctx).shape.uses {
		if uses > 1 {
			repeated += (uses - 1) * weightOf(prepared.Variables[name])
		}
	}
	if repeated > maxRepeatedBytes {
		return gqlerror.Wrap(skill.Errorf(skill.TooLarge, "the query repeats more than 32 MiB of variables; split it"))
	}
	return nil
}

// weightOf is about the memory of a variable's value.
func weightOf(value any) int {
	weight := fieldBytes
	switch v := value.(type) {
	case string:
		weight += len(v)
	case []any:
		for _, item := range v {
			weight += weightOf(item)
		}
	case map[string]any:
		for _, item := range v {
			weight += weightOf(item)
		}
	}
	return weight
}

// InterceptField runs every resolver. Once the operation is stopped it runs none, and the whole answer is replaced.
func (limits) InterceptField(ctx context.Context, next graphql.Resolver) (any, error) {
	op := operationOf(ctx)
	field := graphql.GetFieldContext(ctx)
	if field.Object == "SkillListChange" || field.Object == "ProposalEvent" {
		op.meter.WorkWhenDue() // a subscription has no slot while it waits for its event
	}
	if op.stopped == nil && (field.IsResolver || field.IsMethod) {
		op.stopped = op.meter.Check()
	}
	if op.stopped != nil {
		return graphql.Null, nil //nolint:nilerr // dispatch reports it, once
	}
	if err := op.useScope(ctx, field); err != nil {
		return nil, op.fail(err)
	}
	value, err := next(ctx)
	if err != nil {
		return nil, op.fail(err)
	}
	size, objects := sizeOf(value)
	if len(field.Field.Selections) > 0 {
		size += max(1, objects) * op.shape.typenameBytes
	}
	op.stopped = op.meter.Grow(size + len(field.Field.Alias) + (1+objects)*fieldBytes)
	return value, nil
}

// fail notes a resolver's error, and returns it as the caller is to see it.
func (o *Operation) fail(err error) error {
	if _, exhausted := errors.AsType[budget.Exhausted](err); exhausted {
		o.stopped = err
	} else {
		o.stopped = o.meter.Grow(2 * fieldBytes)
	}
	o.failures++
	if o.failures == maxErrors && o.session != nil {
		o.session.NoHints = true // later errors are dropped
	}
	return skill.AsError(err)
}

// sizeOf returns the bytes of a field's value, and its number of objects if it is a list.
// Those count before any is resolved, which is what stops a walk round a cycle of references.
func sizeOf(value any) (size, objects int) {
	switch v := value.(type) {
	case string:
		return len(v), 0
	case *string:
		return len(orZero(v)), 0
	case skill.JSON:
		return len(v), 0
	case []byte:
		return len(v) * 4 / 3, 0
	case *catalog.List:
		return v.Chosen() * fieldBytes / 4, 0
	case []string:
		for _, item := range v {
			size += len(item) + fieldBytes/4
		}
		return size, 0
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		return 0, list.Len()
	}
	return 0, 0
}

// A queryCache keeps something for each of the short queries seen last.
type queryCache[T any] struct{ *lru.LRU[T] }

func newQueryCache[T any]() queryCache[T] { return queryCache[T]{lru.New[T](128)} }

func (c queryCache[T]) Add(ctx context.Context, query string, value T) {
	const longest = 4 << 10 // a parsed query is a hundred times its text
	if len(query) <= longest {
		c.LRU.Add(ctx, query, value)
	}
}
