package graph

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Limits on a query's text. They are checked before validation, whose time grows faster than its input.
const (
	maxQueryBytes = 64 << 10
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
	"references": lookupCost, "referencedBy": lookupCost, "purgeSkill": 10 * databaseCost,
	"skillFile": databaseCost, "skillHistory": databaseCost, "skillDiff": databaseCost, "changes": databaseCost,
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

// A meter adds up what a document costs with its fragments expanded, and stops at the first limit.
type meter struct {
	document *ast.QueryDocument
	cost     int
	writing  bool
	// places numbers each path of aliases; repeats counts the selections at it.
	places  map[place]int
	repeats []int
	// open is true for the fragments being expanded, and false for those that were.
	open map[string]bool
}

type place struct {
	parent int
	alias  string
}

func checkCost(document *ast.QueryDocument) error {
	m := meter{document: document, places: map[place]int{}, open: map[string]bool{}}
	for i, op := range document.Operations {
		m.writing = op.Operation == ast.Mutation
		m.cost += fragmentCost + len(op.VariableDefinitions)
		if err := m.walk(op.SelectionSet, -1-i, 1); err != nil {
			return err
		}
	}
	for _, fragment := range document.Fragments {
		if _, used := m.open[fragment.Name]; !used || document.Fragments.ForName(fragment.Name) != fragment {
			return skill.Errorf(skill.Invalid, "the fragment %s is never used, or is defined twice", skill.Quote(fragment.Name))
		}
	}
	return nil
}

func (m *meter) walk(selections ast.SelectionSet, parent, depth int) (err error) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			err = m.field(s, parent, depth)
		case *ast.InlineFragment:
			err = m.fragment(s.Directives, s.SelectionSet, parent, depth)
		case *ast.FragmentSpread:
			err = m.spread(s, parent, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *meter) field(field *ast.Field, parent, depth int) error {
	at, known := m.places[place{parent, field.Alias}]
	if !known {
		at, m.repeats = len(m.repeats), append(m.repeats, 0)
		m.places[place{parent, field.Alias}] = at
	}
	if m.repeats[at]++; m.repeats[at] > maxRepeats {
		return skill.Errorf(skill.TooLarge, "the query selects %s more than %d times in one place", skill.Quote(field.Alias), maxRepeats)
	}
	if depth > maxDepth {
		return skill.Errorf(skill.TooLarge, "the query is more than %d fields deep", maxDepth)
	}
	if m.writing && depth == 1 {
		m.cost += writeCost
	}
	if err := m.spend(costOf(field, depth)); err != nil {
		return err
	}
	return m.walk(field.SelectionSet, at, depth+1)
}

func costOf(field *ast.Field, depth int) int {
	if depth == 1 && field.Arguments.ForName("revision") != nil && field.Name != "restoreSkill" {
		return databaseCost
	}
	return max(1, fieldCosts[field.Name])
}

func (m *meter) spread(spread *ast.FragmentSpread, parent, depth int) error {
	if m.open[spread.Name] {
		return skill.Errorf(skill.Invalid, "the fragment %s spreads itself", skill.Quote(spread.Name))
	}
	var selections ast.SelectionSet
	if fragment := m.document.Fragments.ForName(spread.Name); fragment != nil { // validation reports an unknown one
		selections = fragment.SelectionSet
	}
	m.open[spread.Name] = true
	defer func() { m.open[spread.Name] = false }()
	return m.fragment(spread.Directives, selections, parent, depth)
}

func (m *meter) fragment(directives ast.DirectiveList, selections ast.SelectionSet, parent, depth int) error {
	if directives.ForName("defer") != nil {
		return skill.Errorf(skill.Invalid, "@defer is not supported")
	}
	if err := m.spend(fragmentCost); err != nil {
		return err
	}
	return m.walk(selections, parent, depth)
}

func (m *meter) spend(cost int) error {
	if m.cost += cost; m.cost > maxCost {
		return skill.Errorf(skill.TooLarge, "the query is too complex: its fields cost more than %d; split it", maxCost)
	}
	return nil
}
