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
	maxCost    = 5000

	// A field costs 1, unless it does more than read a value.
	fragmentCost = 10
	lookupCost   = 10
	writeCost    = 50
	databaseCost = 100
	rankingCost  = 200
)

var fieldCosts = map[string]int{
	"skill": lookupCost, "findSkill": lookupCost, "tool": lookupCost, "skills": lookupCost, "slashCommands": lookupCost,
	"references": lookupCost, "requirements": lookupCost, "collections": lookupCost, "collection": lookupCost, "sources": databaseCost, "referencedBy": lookupCost, "purgeSkill": 10 * databaseCost,
	"skillFile": databaseCost, "skillFiles": 5 * databaseCost, "skillHistory": databaseCost, "skillDiff": databaseCost, "changes": databaseCost,
	"bundledFiles":       40 * databaseCost,
	"skillsChangedSince": databaseCost, "storage": databaseCost, "purgeUser": 10 * databaseCost,
	"proposals": databaseCost, "proposal": databaseCost, "comments": databaseCost, "conflict": databaseCost, "approveProposals": 10 * databaseCost,
	"tokens": databaseCost, "others": databaseCost, "users": databaseCost, "webhooks": databaseCost, "leftovers": databaseCost,
	"usage": 5 * databaseCost, "days": databaseCost, "projects": databaseCost, "agents": databaseCost, "unused": databaseCost,
	"stalePins": 5 * databaseCost, "misses": 10 * databaseCost, "suggestedExamples": 10 * databaseCost, "teachSkill": 5 * databaseCost,
	"featuredSkills": rankingCost, "suggestions": rankingCost, "recordUse": rankingCost,
	"skillMatch": rankingCost, "turn": rankingCost, "explanation": 5 * rankingCost,
}

// checkText refuses a query that is too long, or too nested to parse cheaply.
func checkText(source *ast.Source) error {
	if len(source.Input) > maxQueryBytes {
		return skill.Errorf(skill.TooLarge, "the query is %d bytes; the limit is 64 KiB, so pass long text in variables", len(source.Input))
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
func measure(text string) (*shape, error) {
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
	w := walker{shape: &shape{uses: map[string]int{}}, document: document, paths: map[path]int{}, open: map[string]bool{}}
	return w.shape, w.check()
}

// A walker adds up what a document costs with its fragments expanded, and stops at the first limit.
type walker struct {
	*shape
	document *ast.QueryDocument
	cost     int
	writing  bool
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

func (w *walker) check() error {
	document := w.document
	for i, op := range document.Operations {
		w.writing = op.Operation == ast.Mutation
		w.cost += fragmentCost + len(op.VariableDefinitions)
		if err := w.walk(op.SelectionSet, -1-i, 1); err != nil {
			return err
		}
	}
	for _, fragment := range document.Fragments {
		if _, used := w.open[fragment.Name]; !used || document.Fragments.ForName(fragment.Name) != fragment {
			return skill.Errorf(skill.Invalid, "the fragment %s is never used, or is defined twice", skill.Quote(fragment.Name))
		}
	}
	return nil
}

func (w *walker) walk(selections ast.SelectionSet, parent, depth int) (err error) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			err = w.field(s, parent, depth)
		case *ast.InlineFragment:
			err = w.fragment(s.Directives, s.SelectionSet, parent, depth)
		case *ast.FragmentSpread:
			err = w.spread(s, parent, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) field(field *ast.Field, parent, depth int) error {
	at, known := w.paths[path{parent, field.Alias}]
	if !known {
		at, w.repeats = len(w.repeats), append(w.repeats, 0)
		w.paths[path{parent, field.Alias}] = at
	}
	if w.repeats[at]++; w.repeats[at] > maxRepeats {
		return skill.Errorf(skill.TooLarge, "the query selects %s more than %d times in one place", skill.Quote(field.Alias), maxRepeats)
	}
	if depth > maxDepth {
		return skill.Errorf(skill.TooLarge, "the query is more than %d fields deep", maxDepth)
	}
	if w.writing && depth == 1 {
		w.cost += writeCost
	}
	if err := w.spend(costOf(field, depth)); err != nil {
		return err
	}
	if field.Name == "__typename" && field.Alias != field.Name {
		w.typenameBytes += fieldBytes + len(field.Alias)
	}
	for _, argument := range field.Arguments {
		w.countUses(argument.Value)
	}
	return w.walk(field.SelectionSet, at, depth+1)
}

func (w *walker) countUses(value *ast.Value) {
	if value.Kind == ast.Variable {
		w.uses[value.Raw]++
	}
	for _, child := range value.Children {
		w.countUses(child.Value)
	}
}

func costOf(field *ast.Field, depth int) int {
	if depth == 1 && field.Arguments.ForName("revision") != nil && field.Name != "restoreSkill" {
		return max(databaseCost, fieldCosts[field.Name])
	}
	if field.Arguments.ForName("leaveOut") != nil { // the skill is read again
		return 5 * rankingCost
	}
	if field.Arguments.ForName("filter") != nil { // every name is read
		return rankingCost
	}
	if field.Name == "review" && len(field.SelectionSet) > 0 { // a proposal's, and not a collection's setting
		return 5 * rankingCost
	}
	return max(1, fieldCosts[field.Name])
}

func (w *walker) spread(spread *ast.FragmentSpread, parent, depth int) error {
	if w.open[spread.Name] {
		return skill.Errorf(skill.Invalid, "the fragment %s spreads itself", skill.Quote(spread.Name))
	}
	var selections ast.SelectionSet
	if fragment := w.document.Fragments.ForName(spread.Name); fragment != nil { // validation reports an unknown one
		selections = fragment.SelectionSet
	}
	w.open[spread.Name] = true
	defer func() { w.open[spread.Name] = false }()
	return w.fragment(spread.Directives, selections, parent, depth)
}

func (w *walker) fragment(directives ast.DirectiveList, selections ast.SelectionSet, parent, depth int) error {
	if directives.ForName("defer") != nil {
		return skill.Errorf(skill.Invalid, "@defer is not supported")
	}
	if err := w.spend(fragmentCost); err != nil {
		return err
	}
	return w.walk(selections, parent, depth)
}

func (w *walker) spend(cost int) error {
	if w.cost += cost; w.cost > maxCost {
		return skill.Errorf(skill.TooLarge, "the query is too complex: its fields cost more than %d; split it", maxCost)
	}
	return nil
}
