package graph

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestEveryFieldThatRunsCodeHasACost(t *testing.T) {
	generated, err := os.ReadFile("generated.go")
	if err != nil {
		t.Fatal(err)
	}
	// A resolver, or a method that takes a context, can reach the registry.
	runsCode := regexp.MustCompile(`(?s)^_(\w+)_(\w+)\(.*return (?:ec\.Resolvers\.\w+\(\)|obj)\.\w+\(ctx`)
	found := map[string]bool{}
	for function := range strings.SplitSeq(string(generated), "\nfunc (ec *executionContext) ") {
		if match := runsCode.FindStringSubmatch(function); match != nil {
			name := match[1] + "." + match[2]
			found[name] = true
			if fieldCosts[name] == 0 && match[1] != "Mutation" {
				t.Errorf("%s has no cost; add it to fieldCosts", name)
			}
		}
	}
	if !found["Query.skill"] || !found["Usage.misses"] {
		t.Errorf("the pattern no longer fits gqlgen's code: it found only %v", found)
	}
}

func TestEveryCostIsOfAFieldThatExists(t *testing.T) {
	schema := NewExecutableSchema(Config{}).Schema()
	for name := range fieldCosts {
		parent, field, _ := strings.Cut(name, ".")
		if schema.Types[parent] == nil || schema.Types[parent].Fields.ForName(field) == nil {
			t.Errorf("the schema has no %s", name)
		}
	}
}

func TestAFieldCostsTheSameHoweverItIsReached(t *testing.T) {
	schema := NewExecutableSchema(Config{}).Schema()
	const reviews = `a: review { x } b: review { x } c: review { x } d: review { x } e: review { x }`
	for query, tooCostly := range map[string]bool{
		`{ proposal { ` + reviews + ` } }`:                                true,
		`{ proposal { ... { ` + reviews + ` } } }`:                        true,
		`{ proposal { ...f } } fragment f on Proposal { ` + reviews + `}`: true,
		`mutation { rejectProposal { ` + reviews + ` } }`:                 true,
		`{ collection { ` + reviews + ` } }`:                              false,
		`{ unknown { ... on Unknown { ` + reviews + ` } } }`:              false,
	} {
		if _, err := measure(schema, query); skill.Is(err, skill.TooLarge) != tooCostly {
			t.Errorf("%s gave %v", query, err)
		}
	}
}
