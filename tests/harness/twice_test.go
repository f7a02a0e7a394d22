//go:build harness

package harness

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheModelIsToldOnceOfASkillWhicheverFolderHasACopy(t *testing.T) {
	folders := []string{
		"~/.claude/skills", "~/.agents/skills", "~/.agents/skills/group", "~/.codex/skills", "~/.pi/agent/skills",
		"~/.config/opencode/skills", "~/.gemini/skills", "~/.copilot/skills", ".claude/skills", ".claude/skills/group",
		".agents/skills", ".codex/skills", ".pi/skills", ".opencode/skills", ".gemini/skills", ".github/skills",
		"../.claude/skills", "../.agents/skills",
	}
	eachAgent(t, func(d *desk, a agent) {
		description := func(i int) string { return fmt.Sprintf("Mix glaze %d, from %s.", i, folders[i]) }
		for i, folder := range folders {
			name := fmt.Sprint("glaze-", i)
			document := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nStir.\n", name, description(i))
			dir := filepath.Join(d.project, folder)
			if rest, ok := strings.CutPrefix(folder, "~"); ok {
				dir = d.home + rest
			}
			d.write(filepath.Join(dir, name, "SKILL.md"), document)
			d.write(filepath.Join(d.home, "from", name, "SKILL.md"), document)
		}
		d.run("", "skillgraph", "import", filepath.Join(d.home, "from"))
		d.run("", "skillgraph", "install", a.name)
		text := d.ask("Good morning.", a.start, a.trust).text
		for i := range folders {
			nameAlone := fmt.Sprintf("- glaze-%d: (file", i) // as Codex lists its own for this model
			if times := strings.Count(text, description(i)) + strings.Count(text, nameAlone); times != 1 {
				d.Errorf("%q is told %d times", description(i), times)
			}
		}
	})
}
