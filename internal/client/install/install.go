// Package install writes the hook, the entry-point skill and the allow rules into a coding agent's folders,
// and takes them out again.
package install

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
)

//go:embed skill plugins/*.ts
var files embed.FS

// Target is a place to install in.
type Target struct{ harness.Place }

// TargetsFrom returns those that a harness reads when it works in a folder, nearest first.
func TargetsFrom(h *harness.Harness, dir string) (targets []Target) {
	for _, place := range h.PlacesFrom(dir) {
		targets = append(targets, Target{place})
	}
	return targets
}

// An extension is the file through which a harness runs the hook.
type extension interface {
	// command returns the hook command in the file; nil if it has none.
	command(file []byte) ([]string, error)
	// with returns the file running command, or for a nil command, without the hook. Empty means no file.
	with(file []byte, command []string) ([]byte, error)
}

func (t Target) format() extension {
	if t.HasPlugin() {
		return plugin(t.Name)
	}
	return t.settings()
}

func (t Target) settings() settings { return settings{t.Harness, runtime.GOOS == "windows"} }

// Install makes the harness run the hook through program, with extra arguments, and gives it the entry-point skill.
func (t Target) Install(program string, arguments ...string) ([]skilldir.Result, error) {
	hook, err := t.setCommand(append([]string{program, "hook", t.Name}, arguments...))
	if err != nil {
		return nil, err
	}
	placed, err := t.entrySkill().install()
	return []skilldir.Result{hook, placed}, err
}

// Uninstall removes what Install wrote. The entry-point skill stays while another harness reads the same folder.
func (t Target) Uninstall() ([]skilldir.Result, error) {
	var results []skilldir.Result
	if t.RulesFile != "" || t.AllowLists != nil {
		rules, err := t.setAllowed(false)
		if err != nil {
			return nil, err
		} else if rules.Outcome != skilldir.Unchanged && rules.Path != t.ExtensionPath() {
			results = append(results, rules)
		}
	}
	hook, err := t.setCommand(nil)
	if err != nil {
		return nil, err
	}
	results = append(results, hook)
	shared := slices.ContainsFunc(harness.All, func(h *harness.Harness) bool {
		other := t
		other.Harness = h
		return other.Installed() && other.SkillsDir() == t.SkillsDir()
	})
	if shared {
		return results, nil
	}
	removed, err := t.entrySkill().uninstall()
	return append(results, removed...), err
}

// Installed reports whether the harness runs the hook here.
func (t Target) Installed() bool {
	command, _ := t.command()
	return command != nil
}

func (t Target) command() ([]string, error) {
	file, err := safefile.Read(t.ExtensionPath())
	if err != nil {
		return nil, err
	}
	return t.format().command(file)
}

func (t Target) setCommand(command []string) (skilldir.Result, error) {
	return rewrite(t.ExtensionPath(), t.HasPlugin(), func(file []byte) ([]byte, error) {
		return t.format().with(file, command)
	})
}

// rewrite changes a file, or removes it if nothing is left.
// A link to settings stays, unless the whole file is Skillgraph's own.
func rewrite(path string, own bool, change func([]byte) ([]byte, error)) (skilldir.Result, error) {
	result := skilldir.Result{Path: path, Outcome: skilldir.Unchanged}
	// Locking makes the folder, so first see whether there is anything to write.
	before, after, err := propose(path, change)
	if err != nil || bytes.Equal(before, after) {
		return result, err
	}
	dir, err := safefile.Lock(filepath.Dir(path), safefile.Shared)
	if err != nil {
		return result, err
	}
	defer dir.Unlock()
	before, after, err = propose(path, change)
	if err != nil {
		return result, err
	}

	result.Outcome = skilldir.Updated
	switch {
	case len(after) == 0 && (own || !isLink(path)):
		result.Outcome = skilldir.Removed
		return result, safefile.Remove(path)
	case len(after) == 0:
		after = []byte("{}\n")
	case before == nil:
		result.Outcome = skilldir.Created
	}
	return result, dir.Write(filepath.Base(path), after)
}

// propose returns a file as it is, and as change would have it.
func propose(path string, change func([]byte) ([]byte, error)) (before, after []byte, err error) {
	before, err = safefile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	after, err = change(before)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w; nothing was changed", path, err)
	}
	return before, after, nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Check reports whether anything is installed here, the hook's command, and what is wrong with the install.
func (t Target) Check() (installed bool, command, problems []string) {
	command, err := t.command()
	if err != nil {
		return true, nil, []string{fmt.Sprintf("%s cannot be read: %v; mend it", t.ExtensionPath(), err)}
	} else if command == nil {
		return false, nil, nil
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		problems = append(problems, fmt.Sprintf("the hook runs %s, which is not there", command[0]))
	}
	file, _ := safefile.Read(t.ExtensionPath())
	if current, err := t.format().with(file, command); err != nil {
		problems = append(problems, fmt.Sprintf("%s: %v", t.ExtensionPath(), err))
	} else if !bytes.Equal(file, current) {
		problems = append(problems, t.ExtensionPath()+" is incomplete or out of date")
	}
	if problem := t.switchedOff(); problem != "" {
		problems = append(problems, problem)
	}
	if entry := t.entrySkill(); !entry.isCurrent() {
		problems = append(problems, string(entry)+" is missing or out of date")
	}
	return true, command, problems
}

// switchedOff says which of the user's settings keeps the hook from running; empty if none does.
func (t Target) switchedOff() string {
	file, _ := safefile.Read(t.ExtensionPath())
	if name := t.settings().switchedOff(file); name != "" {
		return fmt.Sprintf("%s turns every hook off with %s; remove that", t.ExtensionPath(), name)
	}
	return ""
}

// Notice is what the user still has to do after an install; empty if nothing.
func (t Target) Notice() string {
	notices := []string{t.UserNotice}
	if t.Project {
		notices = []string{t.ProjectNotice, t.UserNotice}
	}
	if _, err := os.Stat(filepath.Join(t.Folder(), t.RulesFile)); err != nil {
		notices = append(notices, t.SandboxNotice)
	}
	if problem := t.switchedOff(); problem != "" {
		notices = append(notices, "The hook will not run yet: "+problem+".")
	}
	return strings.TrimSpace(strings.Join(notices, " "))
}
