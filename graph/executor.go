package graph

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/skillgraph/skillgraph/internal/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Request is what a client sends, over any transport.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
}

// Executor prepares and runs operations.
type Executor struct {
	schema      *ast.Schema
	rules       *rules.Rules
	dispatcher  *executor.Executor
	documents   *lru.LRU[*ast.QueryDocument]
	largePlaces chan struct{}
	log         *slog.Logger
}

// NewExecutor returns an Executor that logs the causes of the failures that it hides from callers.
func NewExecutor(log *slog.Logger) *Executor {
	const cachedDocuments = 256
	schema := NewExecutableSchema(Config{Resolvers: root{}})
	e := &Executor{
		schema: schema.Schema(), rules: rules.NewDefaultRules(), dispatcher: executor.New(schema),
		documents: lru.New[*ast.QueryDocument](cachedDocuments), largePlaces: make(chan struct{}, largeAnswers), log: log,
	}
	e.dispatcher.SetErrorPresenter(e.present)
	e.dispatcher.SetRecoverFunc(recovered)
	return e
}

// Schema is the schema that the executor serves.
func (e *Executor) Schema() *ast.Schema { return e.schema }

// Operation is a request that is valid and within the limits, ready to run once.
type Operation struct {
	executor *Executor
	context  *graphql.OperationContext
}

// Prepare parses and validates a request. Failure makes a response of its error.
func (e *Executor) Prepare(ctx context.Context, request *Request) (*Operation, error) {
	document, err := e.document(ctx, request.Query)
	if err != nil {
		return nil, err
	}
	definition := document.Operations.ForName(request.OperationName)
	if definition == nil {
		return nil, skill.Errorf(skill.Invalid, "operationName must name one of the query's operations, and %s does not", skill.Quote(request.OperationName))
	}
	variables, err := validator.VariableValues(e.schema, definition, request.Variables)
	if err != nil {
		return nil, gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	return &Operation{executor: e, context: &graphql.OperationContext{
		RawQuery: request.Query, OperationName: request.OperationName, Doc: document, Operation: definition, Variables: variables,
		RecoverFunc:            recovered,
		ResolverMiddleware:     resolveWithinBudget,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}}, nil
}

func (e *Executor) document(ctx context.Context, text string) (*ast.QueryDocument, error) {
	if document, ok := e.documents.Get(ctx, text); ok {
		return document, nil
	}
	source := &ast.Source{Input: text}
	if err := checkText(source); err != nil {
		return nil, err
	}
	const maxTokens = 20_000
	document, err := parser.ParseQueryWithTokenLimit(source, maxTokens)
	if syntax, ok := errors.AsType[*gqlerror.Error](err); ok && len(syntax.Locations) > 0 {
		return nil, gqlerror.List{syntax}
	} else if err != nil {
		return nil, skill.Errorf(skill.TooLarge, "the query has more than %d tokens; split it", maxTokens)
	}
	if err := checkCost(document); err != nil {
		return nil, err
	}
	if invalid := validator.ValidateWithRules(e.schema, document, e.rules); len(invalid) > 0 {
		return nil, invalid
	}
	const cachedBytes = 4 << 10 // a parsed query is a hundred times its text
	if len(text) <= cachedBytes {
		e.documents.Add(ctx, text, document)
	}
	return document, nil
}

// Kind says whether the operation is a query, a mutation or a subscription.
func (o *Operation) Kind() ast.Operation { return o.context.Operation.Operation }

// viewFields answer from the caller's view alone. Matches are not among them: they seldom repeat, and a model may take part.
var viewFields = []string{"skill", "findSkill", "skills", "tools", "tool", "rules", "rule", "schemas", "schema", "slashCommands", "__typename"}

// Cacheable reports whether the answer is the same for as long as the caller's view is.
func (o *Operation) Cacheable() bool {
	return o.Kind() == ast.Query && !slices.ContainsFunc(o.context.Operation.SelectionSet, func(selection ast.Selection) bool {
		field, ok := selection.(*ast.Field)
		return !ok || !slices.Contains(viewFields, field.Name) || field.Arguments.ForName("revision") != nil
	})
}

// Execute runs a query or a mutation. End ctx once the response is sent: a large one holds a place until then.
func (o *Operation) Execute(ctx context.Context, session *registry.Session) *graphql.Response {
	b := &budget{places: o.executor.largePlaces}
	response := o.dispatch(ctx, &operation{session: session, budget: b})()
	switch {
	case b.exceeded() != nil:
		response = Failure(b.exceeded())
	case response == nil:
		response = Failure(skill.Errorf(skill.Unavailable, "the request was cancelled"))
	}
	response.Errors = response.Errors[:min(len(response.Errors), maxErrors)]
	if position := session.Position(); position > 0 {
		extend(response, "position", position)
	}
	if signals := session.MatchedBy(); signals != "" {
		extend(response, "matchedBy", signals)
	}
	return response
}

func extend(response *graphql.Response, key string, value any) {
	if response.Extensions == nil {
		response.Extensions = map[string]any{}
	}
	response.Extensions[key] = value
}

// Subscribe starts a subscription. Each call of next waits for an event, which is good until the next call; nil ends the stream.
func (o *Operation) Subscribe(ctx context.Context, credential *registry.Credential) (next func() *graphql.Response) {
	return o.dispatch(ctx, &operation{credential: credential})
}

func (o *Operation) dispatch(ctx context.Context, op *operation) func() *graphql.Response {
	responses, ctx := o.executor.dispatcher.DispatchOperation(context.WithValue(ctx, operationKey{}, op), o.context)
	return func() *graphql.Response { return responses(ctx) }
}

// An operation is what the resolvers of one request share.
// A subscription has only a credential, because it must not keep a snapshot alive.
type operation struct {
	session    *registry.Session
	budget     *budget
	credential *registry.Credential
}

type operationKey struct{}

func operationOf(ctx context.Context) *operation {
	op, _ := ctx.Value(operationKey{}).(*operation)
	return op
}

func session(ctx context.Context) *registry.Session { return operationOf(ctx).session }
