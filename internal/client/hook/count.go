package hook

import (
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// countNative counts the synced skills that the harness has loaded by itself.
func (r *reply) countNative(e *harness.Event) {
	kind := skill.Fetched
	if e.Occasion == harness.RanSkill {
		kind = skill.Invoked
	}
	names := e.SkillNames()
	if len(names) > 0 && r.Agent != "" && r.claim(e) && r.enter(e.Dir) == nil {
		r.leaveUses(kind, e.Dir, names)
	}
}

// leaveUses leaves the counting to the process that outlives the hook.
// The server never hears of a skill that sync did not write.
func (r *reply) leaveUses(kind skill.UseKind, dir string, names []string) {
	for _, name := range names {
		if use, synced := dirsync.UseOf(r.Harness.NativeSkill(dir, name), kind); synced {
			r.Leave(use)
			r.prefetch.Usage = r.Agent != ""
		}
	}
}

// unexpanded returns the prompt, or nothing if the harness runs it as a command of its own.
func (r *reply) unexpanded(e *harness.Event) string {
	if r.Harness.NativeCommand == "$" {
		r.leaveUses(skill.Invoked, e.Dir, e.DollarNames())
	}
	name, _, isCommand := skill.SplitCommand(e.Prompt)
	if isCommand && r.Harness.NativeCommand == "/" && !strings.Contains(name, "/") &&
		r.Harness.NativeSkill(e.Dir, name) != "" {
		r.leaveUses(skill.Invoked, e.Dir, []string{name})
		return ""
	}
	return e.Prompt
}
