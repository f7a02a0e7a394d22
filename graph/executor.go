package graph

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Request is what a client sends, over any transport.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
}

// Executor prepares and runs operations. It is gqlgen's, with the limits as an extension.
type Executor struct {
	*executor.Executor
	schema *ast.Schema
	log    *slog.Logger
}

// NewExecutor returns an Executor that logs the causes of the failures that it hides from callers.
func NewExecutor(log *slog.Logger) *Executor {
	schema := NewExecutableSchema(Config{Resolvers: root{}})
	e := &Executor{Executor: executor.New(schema), schema: schema.Schema(), log: log}
	e.SetErrorPresenter(e.present)
	e.SetRecoverFunc(recovered)
	e.SetQueryCache(newQueryCache[*ast.QueryDocument]())
	e.Use(extension.Introspection{})
	e.Use(limits{schema: e.schema, shapes: newQueryCache[*shape]()})
	return e
}

// Schema is the schema that the executor serves.
func (e *Executor) Schema() *ast.Schema { return e.schema }

// Operation is a request that is valid and within the limits, ready to run once. Its resolvers share it.
type Operation struct {
	executor *Executor
	context  *graphql.OperationContext
	shape    *shape
	meter    *budget.Meter
	// A subscription has only a credential, because it must not keep a snapshot alive.
	session    *registry.Session
	credential registry.Credential

	// stopped says why the answer is abandoned; nil if it is not.
	stopped error
	// failures counts the fields that failed.
	failures int
	// warnings are those of the scopes that were used.
	warnings []skill.ScopeProblem
	// ending says why a subscription's stream ended; it is nil until that starts.
	ending func() error
}

type operationKey struct{}

func operationOf(ctx context.Context) *Operation {
	op, _ := ctx.Value(operationKey{}).(*Operation)
	return op
}

func session(ctx context.Context) *registry.Session { return operationOf(ctx).session }

// Prepare parses and validates a request, for the caller whom meter charges. Failure makes a response of its error.
func (e *Executor) Prepare(ctx context.Context, request *Request, meter *budget.Meter) (*Operation, error) {
	const parsedPerByte = 50 // with the meter's own factor, about what a parsed query takes
	if err := meter.Reserve(int64(min(len(request.Query), maxQueryBytes)) * parsedPerByte); err != nil {
		return nil, err
	}
	op := &Operation{executor: e, meter: meter}
	ctx = graphql.StartOperationTrace(context.WithValue(ctx, operationKey{}, op))
	prepared, invalid := e.CreateOperationContext(ctx, &graphql.RawParams{
		Query: request.Query, OperationName: request.OperationName, Variables: request.Variables,
		Extensions: request.Extensions,
	})
	switch {
	case invalid == nil:
		op.context = prepared
		return op, nil
	case prepared.Doc != nil && prepared.Operation == nil:
		return nil, skill.Errorf(skill.Invalid,
			"operationName must name one of the query's operations, and %s does not",
			skill.Quote(request.OperationName))
	}
	return nil, invalid
}

// Kind says whether the operation is a query, a mutation or a subscription.
func (o *Operation) Kind() ast.Operation { return o.context.Operation.Operation }

// viewFields answer from the caller's view alone, and featuredSkills from its popularity too.
// Matches are not among them: they seldom repeat, and a model may take part.
var viewFields = []string{
	"skill", "findSkill", "skills", "featuredSkills", "tools", "tool", "rules", "rule", "schemas", "schema",
	"slashCommands", "recalls", "recallsVersion", "__typename",
}

// Cacheable reports whether the answer that Execute gave is the same for as long as the caller's view and the
// popularity are.
func (o *Operation) Cacheable() bool {
	return o.Kind() == ast.Query && !o.session.Uncacheable &&
		!slices.ContainsFunc(o.context.Operation.SelectionSet, func(selection ast.Selection) bool {
			field, ok := selection.(*ast.Field)
			return !ok || !slices.Contains(viewFields, field.Name) || field.Arguments.ForName("revision") != nil
		})
}

// Execute runs a query or a mutation. It fails only if the caller's budget ran out before anything was written,
// so that they may try again.
func (o *Operation) Execute(ctx context.Context, session *registry.Session) (*graphql.Response, error) {
	o.session = session
	response := o.dispatch(ctx)()
	if _, exhausted := errors.AsType[budget.Exhausted](o.stopped); exhausted && session.Position() == 0 {
		return nil, o.stopped
	}
	if response == nil {
		response = Failure(skill.Errorf(skill.Unavailable, "the request was cancelled"))
	}
	if position := session.Position(); position > 0 {
		extend(response, "position", position)
	}
	if signals := session.MatchedBy(); signals != "" {
		extend(response, "matchedBy", signals)
	}
	if len(o.warnings) > 0 {
		extend(response, "scopeWarnings", o.warnings)
	}
	return response, nil
}

func extend(response *graphql.Response, key string, value any) {
	if response.Extensions == nil {
		response.Extensions = map[string]any{}
	}
	response.Extensions[key] = value
}

// Subscribe starts a subscription. Each call of next waits for an event,
// which is good until the next call; nil ends the stream.
func (o *Operation) Subscribe(ctx context.Context, credential registry.Credential) (next func() *graphql.Response) {
	o.credential = credential
	return o.dispatch(ctx)
}

// Ending says why a subscription can go on no longer; nil if its client or its socket ended it.
func (o *Operation) Ending() error {
	if o.ending == nil {
		return nil
	}
	return o.ending()
}

func (o *Operation) dispatch(ctx context.Context) func() *graphql.Response {
	responses, ctx := o.executor.DispatchOperation(context.WithValue(ctx, operationKey{}, o), o.context)
	return func() *graphql.Response {
		o.stopped, o.failures = nil, 0
		response := responses(ctx)
		if o.stopped != nil {
			return Failure(o.stopped) // one error for the answer, not one for each field
		}
		if response != nil {
			response.Errors = response.Errors[:min(len(response.Errors), maxErrors)]
		}
		return response
	}
}
