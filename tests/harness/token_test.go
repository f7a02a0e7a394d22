//go:build harness

package harness

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestAnMCPClientWithoutATokenSaysHowToGetOne(t *testing.T) {
	advice := []string{"skillgraph login URL", "Authorization: Bearer TOKEN"}
	t.Run("claude-code", func(t *testing.T) {
		d := claudeCode.desk(t)
		d.registry.User("ann", skill.Admin)
		d.run("", "claude", "mcp", "add", "--transport", "http", "skillgraph", d.registry.URL+"/mcp")
		d.wantIn(d.run("", "claude", "mcp", "list"), advice...)
	})
	t.Run("codex", func(t *testing.T) {
		d := codex.desk(t)
		d.registry.User("ann", skill.Admin)
		d.run("", "codex", "mcp", "add", "skillgraph", "--url", d.registry.URL+"/mcp")
		d.wantIn(d.run("Good morning.", codex.start...), advice...)
		d.wantIn(d.run("", "sh", "-c", "! codex mcp login skillgraph"), advice...)
	})
}
