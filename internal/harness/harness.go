// Package harness connects coding agents to a registry: the hook that tells an agent about skills, its install, and MCP on stdio.
package harness

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Harness is a coding agent, and where it looks for extensions.
type Harness struct {
	Name string
	// program starts it, and marker is a variable that it sets for the commands that it runs.
	program, marker string
	// contextBytes is the most that it takes from a hook; listBytes, how much of that the skill list may use.
	contextBytes, listBytes int

	// home is its folder under the user's. homeVariable moves that folder, and rootVariable the one around it.
	home, homeVariable, rootVariable string
	// projectFolder is its folder in a project.
	projectFolder string
	// extension is its hook settings or its plugin, inside its folder. A plugin has its source in plugins.
	extension string
	hooks     []binding
	// listsAtPrompt keeps the list for the first prompt.
	listsAtPrompt bool
	dialect       dialect

	// ownSkills says that it reads skills only from its folder, and not from the shared one.
	ownSkills, readsClaudeSkills bool
	// nativeCommand comes before a skill's name in a prompt that it adds the skill to by itself; empty if the hook never sees such a prompt.
	nativeCommand string

	// It approves commands ahead of time through lists in its settings, or a file of rules, or as the advice says, or never asks.
	allowLists                    []allowList
	rulesFile, rules, allowAdvice string

	// notice is what the user still has to do after an install; projectNotice, what a project adds to that.
	notice, projectNotice string
	// sandboxNotice is added until the rules file is there.
	sandboxNotice string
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
	notices := []string{t.notice}
	if t.Project {
		notices = []string{t.projectNotice, t.notice}
	}
	if _, err := os.Stat(filepath.Join(t.folder(), t.rulesFile)); err != nil {
		notices = append(notices, t.sandboxNotice)
	}
	if problem := t.switchedOff(); problem != "" {
		notices = append(notices, "The hook will not run yet: "+problem+".")
	}
	return strings.TrimSpace(strings.Join(notices, " "))
}

func (t Target) folder() string {
	if t.Project {
		return filepath.Join(t.Root, t.projectFolder)
	}
	folder := filepath.Join(cmp.Or(t.movedRoot(), t.Root), t.home)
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
	return filepath.Join(cmp.Or(t.movedRoot(), t.Root), sharedSkills)
}

func (t Target) hasPlugin() bool { return filepath.Ext(t.extension) == ".ts" }

func (t Target) movedRoot() string {
	if t.Project {
		return ""
	}
	return os.Getenv(t.rootVariable)
}

// Found returns the harnesses that are on the PATH, or that have been run by the user with this home.
func Found(home string) (found []*Harness) {
	for _, h := range All {
		_, notOnPath := exec.LookPath(h.program)
		_, neverRun := os.Stat(Target{Harness: h, Root: home}.folder())
		if notOnPath == nil || neverRun == nil {
			found = append(found, h)
		}
	}
	return found
}

// TargetsFrom returns the places that a harness reads when it works in a folder: that one, those above it up to the repository's root, and the user's.
func (h *Harness) TargetsFrom(dir string) (targets []Target) {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		targets = append(targets, Target{h, dir, true})
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		targets = append(targets, Target{h, home, false})
	}
	return targets
}
