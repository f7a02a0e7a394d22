package skill

import (
	"slices"
	"strings"
	"testing"
)

func TestAToolIsMentionedOnlyAsAWholeWordInItsOwnCase(t *testing.T) {
	mentions := Mentions{}.With([]string{
		"update_node", "update_nodes_from_markdown", "git.log", "git.log-all", "get-page",
	}...)
	for text, want := range map[string]string{
		"update_node":                      "update_node",
		"call `update_node(id)`, twice.":   "update_node",
		"update_node, then update_node":    "update_node",
		"pre-update_node-hook":             "update_node",
		"update_nodes_from_markdown":       "update_nodes_from_markdown",
		"update node":                      "",
		"Update_Node":                      "",
		"_update_node update_node2":        "",
		"éupdate_node update_nodeж":        "",
		"mcp__other__update_node":          "",
		"mcp__my-server__update_node":      "",
		"mcp__other__get-page":             "",
		"先调用update_node更新节点":               "update_node",
		"まずupdate_nodeを呼ぶ":                 "update_node",
		"サーバーupdate_nodeツール":               "update_node",
		"get-page then git.log":            "get-page git.log",
		"git.logs get-pages forget-page":   "",
		"git.log-all":                      "git.log git.log-all",
		"\xffupdate_node\xff and git. log": "update_node",
	} {
		if got := strings.Join(mentions.In(text), " "); got != want {
			t.Errorf("%q mentions %q, want %q", text, got, want)
		}
	}
}

func TestAWhitelistPatternListsItsTool(t *testing.T) {
	c := Content{ToolWhitelist: []string{"Bash(git add:*)", "Shell (ls)", "Read"}}
	if got := c.ListedTools(); !slices.Equal(got, []string{"Bash", "Shell", "Read"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPlainWordCountsOnlyInCodeFormatting(t *testing.T) {
	mentions := Mentions{}.With([]string{"Read", "grep", "GET", "WebFetch", "s3"}...)
	for text, want := range map[string]string{
		"Read the file, grep it, and GET it.":     "",
		"Use WebFetch and s3.":                    "WebFetch s3",
		"Call `Read`, then read on.":              "Read",
		"Run `git log | grep x` and Read `this`.": "grep",
		"``a ` Read`` grep":                       "Read",
		"A stray ` and Read\nthen `grep`":         "grep",
		"```sh\ngrep x\n```\nRead it.":            "grep",
		"1. ~~~\n   GET /\n   ~~~\nRead it.":      "GET",
	} {
		if got := strings.Join(mentions.In(text), " "); got != want {
			t.Errorf("%q mentions %q, want %q", text, got, want)
		}
	}
}
