package graph

import (
	"errors"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Limits on a query's text. They are checked before validation, whose time grows faster than its input.
const (
	maxQueryBytes = 64 << 10
	maxTokens     = 20_000
	maxNesting    = 40
	// maxDepth leaves room for GraphiQL's introspection, which reaches 15.
	maxDepth = 20
	// maxRepeats bounds the selections of one field in one place: validation compares each pair.
	maxRepeats = 30
)

// checkText refuses a query that is too long, or too nested to parse cheaply.
func checkText(source *ast.Source) error {
	if len(source.Input) > maxQueryBytes {
		return skill.Errorf(skill.TooLarge,
			"the query is %d bytes; the limit is 64 KiB, so pass long text in variables", len(source.Input))
	}
	for tokens, nesting := lexer.New(source), 0; nesting <= maxNesting; {
		switch token, err := tokens.ReadToken(); {
		case err != nil || token.Kind == lexer.EOF:
			return nil //nolint:nilerr // the parser reports bad syntax
		case token.Kind == lexer.BraceL || token.Kind == lexer.BracketL:
			nesting++
		case token.Kind == lexer.BraceR || token.Kind == lexer.BracketR:
			nesting--
		}
	}
	return skill.Errorf(skill.TooLarge, "the query nests brackets more than %d deep", maxNesting)
}

// A shape is what the limits need to know of a query, with its fragments expanded.
type shape struct {
	// uses counts how often each variable is an argument, or part of one.
	uses map[string]int
	// typenameBytes is about what aliases of __typename can add to one object. No resolver runs for those.
	typenameBytes int
}

// measure parses a query, and refuses one that is past a limit.
func measure(schema *ast.Schema, text string) (*shape, error) {
	source := &ast.Source{Input: text}
	if err := checkText(source); err != nil {
		return nil, err
	}
	document, err := parser.ParseQueryWithTokenLimit(source, maxTokens)
	if syntax, ok := errors.AsType[*gqlerror.Error](err); ok && len(syntax.Locations) > 0 {
		return nil, syntax
	} else if err != nil {
		return nil, skill.Errorf(skill.TooLarge, "the query has more than %d tokens; split it", maxTokens)
	}
	w := walker{
		shape:    &shape{uses: map[string]int{}},
		schema:   schema,
		document: document,
		paths:    map[path]int{},
		open:     map[string]bool{},
	}
	return w.shape, w.check()
}

// A walker adds up what a document costs with its fragments expanded, and stops at the first limit.
type walker struct {
	*shape
	schema   *ast.Schema
	document *ast.QueryDocument
	cost     int
	// paths numbers each path of aliases; repeats counts the selections at it.
	paths   map[path]int
	repeats []int
	// open is true for the fragments being expanded, and false for those that were.
	open map[string]bool
}

type path struct {
	parent int
	alias  string
}

// A place is where in a query some selections are.
type place struct {
	// on is their type. It is nil if the query names one that does not exist, which validation reports.
	on *ast.Definition
	// path is the number of the aliases that lead there.
	path, depth int
}

func (w *walker) check() error {
	document := w.document
	roots := map[ast.Operation]*ast.Definition{
		ast.Query: w.schema.Query, ast.Mutation: w.schema.Mutation, ast.Subscription: w.schema.Subscription,
	}
	for i, op := range document.Operations {
		w.cost += fragmentCost + len(op.VariableDefinitions)
		if err := w.walk(op.SelectionSet, place{on: roots[op.Operation], path: -1 - i, depth: 1}); err != nil {
			return err
		}
	}
	for _, fragment := range document.Fragments {
		if _, used := w.open[fragment.Name]; !used || document.Fragments.ForName(fragment.Name) != fragment {
			return skill.Errorf(skill.Invalid, "the fragment %s is never used, or is defined twice",
				skill.Quote(fragment.Name))
		}
	}
	return nil
}

func (w *walker) walk(selections ast.SelectionSet, at place) (err error) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			err = w.field(s, at)
		case *ast.InlineFragment:
			err = w.fragment(s, at)
		case *ast.FragmentSpread:
			err = w.spread(s, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) field(field *ast.Field, at place) error {
	number, known := w.paths[path{at.path, field.Alias}]
	if !known {
		number = len(w.repeats)
		w.repeats = append(w.repeats, 0)
		w.paths[path{at.path, field.Alias}] = number
	}
	w.repeats[number]++
	if w.repeats[number] > maxRepeats {
		return skill.Errorf(skill.TooLarge,
			"the query selects %s more than %d times in one place", skill.Quote(field.Alias), maxRepeats)
	}
	if at.depth > maxDepth {
		return skill.Errorf(skill.TooLarge, "the query is more than %d fields deep", maxDepth)
	}
	if err := w.spend(costOf(w.schema, at.on, field)); err != nil {
		return err
	}
	if field.Name == "__typename" && field.Alias != field.Name {
		w.typenameBytes += fieldBytes + len(field.Alias)
	}
	for _, argument := range field.Arguments {
		w.countUses(argument.Value)
	}
	return w.walk(field.SelectionSet, place{on: w.typeOf(at.on, field.Name), path: number, depth: at.depth + 1})
}

// typeOf returns the type of a field, or nil.
func (w *walker) typeOf(parent *ast.Definition, name string) *ast.Definition {
	if parent == nil {
		return nil
	}
	field := parent.Fields.ForName(name)
	if field == nil {
		return nil
	}
	return w.schema.Types[field.Type.Name()]
}

func (w *walker) countUses(value *ast.Value) {
	if value.Kind == ast.Variable {
		w.uses[value.Raw]++
	}
	for _, child := range value.Children {
		w.countUses(child.Value)
	}
}

func (w *walker) spread(spread *ast.FragmentSpread, at place) error {
	if w.open[spread.Name] {
		return skill.Errorf(skill.Invalid, "the fragment %s spreads itself", skill.Quote(spread.Name))
	}
	inlined := &ast.InlineFragment{Directives: spread.Directives}
	if fragment := w.document.Fragments.ForName(spread.Name); fragment != nil { // validation reports an unknown one
		inlined.TypeCondition = fragment.TypeCondition
		inlined.SelectionSet = fragment.SelectionSet
	}
	w.open[spread.Name] = true
	defer func() { w.open[spread.Name] = false }()
	return w.fragment(inlined, at)
}

func (w *walker) fragment(fragment *ast.InlineFragment, at place) error {
	if fragment.Directives.ForName("defer") != nil {
		return skill.Errorf(skill.Invalid, "@defer is not supported")
	}
	if err := w.spend(fragmentCost); err != nil {
		return err
	}
	if fragment.TypeCondition != "" {
		at.on = w.schema.Types[fragment.TypeCondition]
	}
	return w.walk(fragment.SelectionSet, at)
}

func (w *walker) spend(cost int) error {
	w.cost += cost
	if w.cost > maxCost {
		return skill.Errorf(skill.TooLarge, "the query is too complex: its fields cost more than %d; split it", maxCost)
	}
	return nil
}
