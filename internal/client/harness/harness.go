// Package harness describes the coding agents: their folders, their events, and the form of their settings.
package harness

import (
	"fmt"
	"os"
	"strings"
)

// Harness is a coding agent, and where it looks for extensions.
type Harness struct {
	Name string
	// program starts it, and marker is a variable that it sets for the commands that it runs.
	program, marker string
	// ContextBytes is the most that it takes from a hook; ListBytes, how much of that the skill list may use.
	ContextBytes, ListBytes int

	// home is its folder under the user's. homeVariable moves that folder, and rootVariable the one around it.
	home, homeVariable, rootVariable string
	// projectFolder is its folder in a project.
	projectFolder string
	// extension is its hook settings or its plugin, inside its folder. A plugin has its source in install/plugins.
	extension string
	Hooks     []Binding
	// ListsAtPrompt keeps the list for the first prompt.
	ListsAtPrompt bool
	Dialect       Dialect

	// ownSkills says that it reads skills only from its folder, and not from the shared one.
	ownSkills bool
	// nestsSkills says that it also finds skills in the subfolders of subfolders.
	nestsSkills bool
	// NativeCommand comes before a skill's name in a prompt that it adds the skill to by itself; empty if the hook
	// never sees such a prompt.
	NativeCommand string

	// It approves commands ahead of time through lists in its settings, or a file of rules, or as the advice says,
	// or never asks.
	AllowLists                    []AllowList
	RulesFile, Rules, AllowAdvice string

	// UserNotice is what the user still has to do after an install; ProjectNotice, what a project adds to that.
	UserNotice, ProjectNotice string
	// SandboxNotice is added until the rules file is there.
	SandboxNotice string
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
	return nil, fmt.Errorf("there is no agent named %q; choose from %s", name, strings.Join(Names(), ", "))
}

// A Dialect is what one harness's settings and answers have of their own.
type Dialect struct {
	// Timeout is in the harness's own unit. It is a backstop: the hook gives up by itself within a second.
	Timeout int
	// Flat settings have a version, and list an event's handlers without groups around them.
	Flat bool
	// A harness drops the whole file for a comment or a byte order mark that it does not take.
	TakesComments, TakesBOM bool
	// NamesShell says that a handler has to ask for PowerShell.
	NamesShell bool
	// OffSwitch is the setting that stops every hook if it has the value Off.
	OffSwitch string
	Off       bool
	Answer    Answer
}
