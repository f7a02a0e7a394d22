package search

import (
	"slices"
	"strings"
	"testing"
)

func wordsOf(text string) string {
	var words []string
	newTokenizer().scan(text, func(o occurrence) {
		if o.term.kind() == stem {
			words = append(words, o.first)
		}
	})
	return strings.Join(words, " ")
}

func TestTextSplitsIntoWords(t *testing.T) {
	for text, want := range map[string]string{
		"Please fix the build, thanks!":     "fix build",
		`"quoted" (AND) near* -x:y`:         "quoted near x y",
		"call search_nodes(query=1)":        "call search nodes query 1",
		"getUserName":                       "getUserName get User Name",
		"HTTPServer PDFs":                   "HTTPServer HTTP Server PDFs",
		"C++, C# or C?":                     "C++ C# C",
		"don't":                             "",
		"key " + strings.Repeat("ab12", 13): "key",
		"bad \xff\x00 bytes 🎉":              "bad bytes",
		"请帮我生成报告":                           "生成 成报 报告",
		"リリースを書いてください":                      "リリ リー ース 書",
		"用Python分析":                         "用 Python 分析",
		"Übersetzung перевод cafe\u0301 हिन्दी": "Übersetzung перевод cafe\u0301 हिन्दी",
	} {
		if got := wordsOf(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestSpellingsOfOneWordFindEachOther(t *testing.T) {
	for _, c := range []struct{ text, task string }{
		{"deploying", "Deployed"},
		{"résumé", "RESUME"},
		{"cafe\u0301", "café"},
		{"ＰＤＦ", "pdf"},
		{"GitHub", "github"},
		{"camelCase", "camel case"},
		{"search_nodes", "searchNodes"},
		{"C++", "is c++ hard?"},
		{"生成季度财务报告", "请帮我写一份财务报告"},
		{"リリースノートを作成する", "ﾘﾘｰｽﾉｰﾄを書いてください"},
		{"데이터베이스 설계", "데이터베이스를 만들어줘"},
	} {
		x := indexOf(&doc{Name: "one", Description: c.text}, &doc{Name: "two", Description: "C, C# 天气预报 カレンダー"})
		if got := names(x.Rank(Query{Task: c.task, Limit: 2})); !slices.Equal(got, []string{"one"}) {
			t.Errorf("%q against %q found %v", c.task, c.text, got)
		}
	}
}

func FuzzAnyTextIsRankedAndExplained(f *testing.F) {
	f.Add("# Title\nC++ getUser 生成报告", "c++ \xff 报告")
	f.Add("\u0301ー", "\u0301ー")
	f.Fuzz(func(t *testing.T, text, task string) {
		x := indexOf(&doc{Name: "one", Description: task, Body: text, NotFor: text})
		for _, hit := range x.Rank(Query{Task: task, Limit: 1}) {
			checkExplanation(t, hit)
		}
	})
}
