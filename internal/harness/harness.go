// Package harness connects coding agents to a registry: the hook that tells an agent about skills, its install, and MCP on stdio.
package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Harness is a coding agent, and where it looks for extensions.
type Harness struct {
	Name string
	// contextBytes is the most that it takes from a hook; listBytes, how much of that the skill list may use.
	contextBytes, listBytes int
	// homeVariable moves its folder from home; projectFolder is its folder in a project.
	homeVariable, home, projectFolder string
	// extension is its hook settings or its plugin, inside its folder. A plugin has its source in plugins.
	extension string
	// marker is a variable that it sets for the commands that it runs.
	marker string
	// ownSkills says that its skills lie in its folder, and not in the shared .agents.
	ownSkills bool
	// notice is what the user still has to do after an install; projectNotice, what a project adds to that.
	notice, projectNotice string
}

// All is every harness that can be installed into.
var All = []*Harness{
	{
		Name: "claude-code", marker: "CLAUDECODE", contextBytes: 10_000, listBytes: 9_000, ownSkills: true,
		homeVariable: "CLAUDE_CONFIG_DIR", home: ".claude", projectFolder: ".claude", extension: "settings.json",
	},
	{
		// Its limit is 2,500 tokens, and a list of hyphenated names has one for about every three bytes.
		Name: "codex", marker: "CODEX_THREAD_ID", contextBytes: 7_500, listBytes: 7_000,
		homeVariable: "CODEX_HOME", home: ".codex", projectFolder: ".codex", extension: "hooks.json",
		notice: "Codex skips hooks that you have not trusted: start codex, type /hooks, and approve the two from skillgraph. " +
			"Its sandbox has no network, so `skillgraph get` serves what the hook has cached. For other commands, approve them when asked, or connect `skillgraph mcp`.",
		projectNotice: "Codex reads a project's hooks only once you trust the project.",
	},
	{
		Name: "pi", marker: "PI_CODING_AGENT", contextBytes: 100_000, listBytes: 16_000,
		homeVariable: "PI_CODING_AGENT_DIR", home: ".pi/agent", projectFolder: ".pi", extension: "extensions/skillgraph.ts",
		projectNotice: "Pi loads a project's extensions only once you trust the project.",
	},
	{
		Name: "opencode", marker: "OPENCODE", contextBytes: 100_000, listBytes: 16_000,
		homeVariable: "OPENCODE_CONFIG_DIR", home: ".config/opencode", projectFolder: ".opencode", extension: "plugins/skillgraph.ts",
	},
}

// Names lists the harnesses.
func Names() (names []string) {
	for _, h := range All {
		names = append(names, h.Name)
	}
	return names
}

// Calling returns the harness that runs this program; nil if none is known to.
func Calling() *Harness {
	for _, h := range All {
		if os.Getenv(h.marker) != "" {
			return h
		}
	}
	return nil
}

// Named returns the harness with a name.
func Named(name string) (*Harness, error) {
	for _, h := range All {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return nil, fmt.Errorf("there is no harness %q; choose from %s", name, strings.Join(Names(), ", "))
}

// Target is a harness as set up for one user or for one project.
type Target struct {
	*Harness
	// Root is the user's home, or the project's folder.
	Root    string
	Project bool
}

// Notice is what the user still has to do after an install; empty if nothing.
func (t Target) Notice() string {
	if t.Project {
		return strings.TrimSpace(t.projectNotice + " " + t.notice)
	}
	return t.notice
}

func (t Target) folder() string {
	if t.Project {
		return filepath.Join(t.Root, t.projectFolder)
	}
	folder := filepath.Join(t.Root, t.home)
	if rest, ok := strings.CutPrefix(t.home, ".config/"); ok && os.Getenv("XDG_CONFIG_HOME") != "" {
		folder = filepath.Join(os.Getenv("XDG_CONFIG_HOME"), rest)
	}
	return cmp.Or(os.Getenv(t.homeVariable), folder)
}

func (t Target) extensionPath() string { return filepath.Join(t.folder(), t.extension) }

func (t Target) skillsDir() string {
	if t.ownSkills {
		return filepath.Join(t.folder(), "skills")
	}
	return filepath.Join(t.Root, ".agents", "skills")
}

func (t Target) hasPlugin() bool { return filepath.Ext(t.extension) == ".ts" }
