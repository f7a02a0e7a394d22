//go:build harness

package harness

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestClaudeCodeFindsTheSamePartsInAPluginThatWasImported(t *testing.T) {
	d := claudeCode.desk(t)
	original := filepath.Join(d.home, "audit")
	for path, text := range map[string]string{
		".claude-plugin/plugin.json": `{"name": "audit", "skills": ["./more"],
			"lspServers": {"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}}`,
		"skills/rules/SKILL.md":     "---\nname: audit-rules\ndescription: The rules.\n---\nObey.\n",
		"skills/old/trace/SKILL.md": "---\nname: trace\ndescription: Retired.\n---\nTrace.\n",
		"more/check/SKILL.md":       "---\nname: check\ndescription: Check.\n---\nStart the tracer subagent.\n",
		"commands/check.md":         "Use the skill.\n",
		"commands/cancel.md":        "Cancel the run.\n",
		"agents/tracer.md":          "---\nname: tracer\ndescription: Traces a finding.\n---\nTrace.\n",
		".mcp.json":                 `{"mcpServers": {"tickets": {"command": "true"}}}`,
		"scripts/start.sh":          "echo The audit is open.\n",
		"hooks/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command",
			"command": "sh \"${CLAUDE_PLUGIN_ROOT}/scripts/start.sh\""}]}]}}`,
	} {
		d.write(filepath.Join(original, path), text)
	}
	inventory := func(words ...string) string {
		_, rest, _ := strings.Cut(d.run("", append(words, "plugin", "details", "audit")...), "Component inventory")
		parts, _, _ := strings.Cut(rest, "Projected")
		return parts
	}
	want := inventory("claude", "--plugin-dir", original)
	d.wantIn(want, "cancel, check, check, rules", "tracer", "SessionStart", "tickets", "LSP servers (1)")

	d.run("", "skillgraph", "import", original, "--by-plugin")
	d.run("", "claude", "plugin", "marketplace", "add", strings.TrimSpace(d.run("", "skillgraph", "plugin")))
	d.run("", "claude", "plugin", "install", "audit@skillgraph", "--yes")
	d.wantIn(inventory("claude"), "cancel, check, check, rules", "tracer", "Hooks (0)", "MCP servers (0)",
		"LSP servers (0)")

	d.run("", "skillgraph", "collection", "set", "audit", "--allow-executables")
	d.run("", "claude", "plugin", "update", "audit@skillgraph", "--yes")
	if got := inventory("claude"); got != want {
		t.Errorf("the original has%s\nand ours has%s", want, got)
	}
	d.wantIn(d.ask("Good morning.", claudeCode.start).text, "The audit is open.", "audit:tracer")
}
