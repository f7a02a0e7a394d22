package search

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestHoldingFindsTheFewDocumentsThatMayHaveAName(t *testing.T) {
	docs := []*doc{
		{Name: "a", Body: "Call get_node, or c++."},
		{Name: "b", Body: "A node."},
		{Name: "c", Body: "WebFetch a node_list"},
		{Name: "d", Body: "## When not to use\nTo delete, call drop_table."},
	}
	x := indexOf(docs...)
	for text, want := range map[string]string{
		"node_list": "c", "WebFetch": "c", "node": "a b c", "drop_table": "d", "absent": "", "the": "?", "c": "?",
	} {
		items, ok := x.Holding(text)
		var got, caught []string
		for d := range items {
			got = append(got, d.Name)
		}
		for _, d := range docs {
			if NewSieve([]string{"unheard_of", text}).Catches(new(Analyzer).Analyze(new(d.Document()))) {
				caught = append(caught, d.Name)
			}
		}
		if !ok && len(caught) == len(docs) {
			got, caught = []string{"?"}, []string{"?"}
		}
		if strings.Join(got, " ") != want || !slices.Equal(got, caught) {
			t.Errorf("%s is held by %v and caught in %v, want %s", text, got, caught, want)
		}
	}
}

func TestNoMentionOfAToolEscapesTheIndexOrTheSieve(t *testing.T) {
	names := strings.Fields("get_node getHTTPServer s3:PutObject x_ray run_c read the_end v2.1 mcp__a__b")
	pieces := slices.Concat(names, []string{
		" ", " ", "`", "`", "\n", "\n## When not to use\n", "\n# Steps\n", "\n```\n", "++", "#", "-", "_", "é",
		"\u0301", "\ufe0f", "用", "ー", "ก", "the", "A", "7",
	})
	rapid.Check(t, func(t *rapid.T) {
		d := &doc{Name: "d", Body: strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 40).Draw(t, "body"), "")}
		for _, name := range (skill.Mentions{}).With(names...).In(d.Body) {
			if items, ok := indexOf(d).Holding(name); ok && slices.Collect(items) == nil {
				t.Errorf("the index misses %s", name)
			}
			if !NewSieve([]string{name}).Catches(new(Analyzer).Analyze(new(d.Document()))) {
				t.Errorf("the sieve misses %s", name)
			}
		}
	})
}
