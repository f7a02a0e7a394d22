package gql

import (
	"reflect"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/graph"
)

func TestALargeRequestDecodesAsASmallOneDoes(t *testing.T) {
	for _, value := range []string{
		`"a\"b\\"`, `"\\\"[{,"`, `"\ud83d\ude00 \ud83d é\u0000\/"`, `[1, 1.0, -0, 1e400, 12345678901234567890123]`,
		`{"a": 1, "a": {"b": null}, "A": [true, [], {}], "\u00e9": ""}`, strings.Repeat("[", 99) + strings.Repeat("]", 99),
		`01`, `1.`, `"\x"`, `"\u12"`, "\"\n\"", `[1,]`, `{"a" 1}`, `"open`, `nul`, `1}} {"x": {"y": 1`,
	} {
		text := `{"query": "q", "extensions": null, "other": 1, "variables": {"v": ` + value + "}}"
		var small, large graph.Request
		smallErr := decodeJSON("it", []byte(text), &small, nil)
		largeErr := decodeJSON("it", []byte(text+strings.Repeat(" ", bulkBytes)), &large, nil)
		if (smallErr == nil) != (largeErr == nil) {
			t.Errorf("%s: a small request gives %v, and a large one %v", value, smallErr, largeErr)
		} else if smallErr == nil && !reflect.DeepEqual(small, large) {
			t.Errorf("%s: a small request gives %v, and a large one %v", value, small, large)
		}
	}
}
