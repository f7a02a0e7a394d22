package graph

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// An error never echoes a large input, nor does a response hold one for each of its parts.
const (
	maxMessageLength = 1000
	maxErrors        = 20
)

// Failure is the response to a request that was not executed.
func Failure(err error) *graphql.Response {
	list, ok := errors.AsType[gqlerror.List](err)
	if !ok {
		list = gqlerror.List{gqlerror.Wrap(skill.AsError(err))}
	}
	response := &graphql.Response{}
	for _, e := range list[:min(len(list), maxErrors)] {
		response.Errors = append(response.Errors, withCode(e))
	}
	return response
}

// withCode gives an error its code and its safe message. Every resolver's failure
// is a skill.Error, so any other comes from reading the query or its arguments.
func withCode(e *gqlerror.Error) *gqlerror.Error {
	message := e.Message
	extensions := map[string]any{"code": skill.Invalid}
	if known, ok := errors.AsType[*skill.Error](e); ok {
		message, extensions = known.Message, known.Extensions()
	}
	return &gqlerror.Error{
		Message: skill.Shorten(message, maxMessageLength), Path: e.Path, Locations: e.Locations, Extensions: extensions,
	}
}

func (e *Executor) present(ctx context.Context, err error) *gqlerror.Error {
	if known, ok := errors.AsType[*skill.Error](err); ok && known.Cause != nil && ctx.Err() == nil {
		e.log.Error("an operation failed", "code", known.Code, "error", known.Cause)
	}
	return withCode(graphql.DefaultErrorPresenter(ctx, err))
}

func recovered(_ context.Context, value any) error {
	return skill.AsError(fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
}
