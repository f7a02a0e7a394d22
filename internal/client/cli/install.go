package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/install"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const program = "skillgraph"

func agentsCommand(name, short string) *cobra.Command {
	return &cobra.Command{
		Use: name + " [" + strings.Join(harness.Names(), "|") + "]...", Short: short, ValidArgs: harness.Names(),
	}
}

// targetsOf returns the named agents, or without names, the others.
func targetsOf(names []string, others []*harness.Harness, project bool) (targets []install.Target, err error) {
	if len(names) > 0 {
		others = nil
	}
	for _, name := range names {
		h, err := harness.Named(name)
		if err != nil {
			return nil, usageError{err}
		}
		others = append(others, h)
	}
	for _, h := range others {
		target, err := targetOf(h, project)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func targetOf(h *harness.Harness, project bool) (target install.Target, err error) {
	target = install.Target{Place: harness.Place{Harness: h, Project: project}}
	if project {
		target.Root, err = os.Getwd()
	} else {
		target.Root, err = os.UserHomeDir()
	}
	return target, err
}

type installOptions struct {
	project bool
	allow   bool
}

func newInstallCommand(a *app) *cobra.Command {
	opts := &installOptions{}
	command := agentsCommand("install", "Connect coding agents to the registry")
	command.Long = "Add Skillgraph's hook and entry-point skill to the named coding agents, or to each that is on this machine.\n" +
		"Other settings stay as they are, and no token is written."
	command.Flags().BoolVar(&opts.project, "project", false,
		"install in the current folder, for everyone who works in it")
	command.Flags().BoolVar(&opts.allow, "allow", false,
		"also write the rules that let the agent read skills without asking, and from its sandbox")
	command.RunE = a.local(opts.run)
	return command
}

func (opts *installOptions) run(_ context.Context, a *app, names []string) error {
	home, _ := os.UserHomeDir()
	targets, err := targetsOf(names, harness.Found(home), opts.project)
	if err != nil {
		return err
	} else if len(targets) == 0 {
		return skill.Errorf(skill.NotFound, "no coding agent was found on this machine; name one of %s",
			strings.Join(harness.Names(), ", "))
	}
	return installAll(a, targets, opts.project, opts.allow)
}

// installAll goes on after an agent that fails.
func installAll(a *app, targets []install.Target, project, allow bool) error {
	arguments, err := hookArguments(a)
	if err != nil {
		return err
	}
	self := hookProgram(a, project)
	var results []skilldir.Result
	var done, notices []string
	for _, target := range targets {
		var written []skilldir.Result
		var advice string
		var failure error
		if allow {
			written, advice, failure = target.Allow()
		}
		if failure == nil {
			installed, err := target.Install(self, arguments...)
			written = append(written, installed...)
			notices = append(notices, advice)
			failure = err
		}
		err = errors.Join(err, failure)
		if failure == nil {
			results = addResults(results, written)
			done = append(done, target.Name)
			notices = append(notices, target.Notice())
		}
	}
	if done == nil {
		return err
	}
	err = errors.Join(err, a.print(results, func() {
		printResults(a, results, true)
		a.printf("New %s conversations will know the registry's skills. `skillgraph doctor` checks the set-up.",
			strings.Join(done, ", "))
	}))
	for _, notice := range skill.Distinct(notices) {
		a.notef("%s", notice)
	}
	return err
}

// addResults keeps one result for a path: the first that changed it.
func addResults(results, more []skilldir.Result) []skilldir.Result {
	for _, r := range more {
		at := slices.IndexFunc(results, func(earlier skilldir.Result) bool { return earlier.Path == r.Path })
		if at < 0 {
			results = append(results, r)
		} else if results[at].Outcome == skilldir.Unchanged {
			results[at] = r
		}
	}
	return results
}

// hookArguments names the server, where a bare command would use another.
func hookArguments(a *app) ([]string, error) {
	logins, err := registries.ReadLogins(loginPath())
	if err != nil {
		return nil, err
	}
	chosen, err := logins.Choose("", a.url, a.token)
	if err != nil {
		return nil, usageError{err}
	}
	bare, err := logins.Choose("", "", "")
	if bare.URL == registries.Default && chosen.URL == registries.DefaultURL {
		bare.URL = chosen.URL
	}
	if chosen != bare {
		a.notef("Run `skillgraph login %s` too, so that the hook and the agent's own commands reach that server.",
			chosen.URL)
	}
	if chosen.URL == bare.URL {
		return nil, err
	}
	return []string{"--url", chosen.URL}, err
}

// hookProgram is this program's path, since an agent started from a desktop has a short PATH.
// A project is shared, so there it is a name.
func hookProgram(a *app, project bool) string {
	self, err := os.Executable()
	onPath, missing := exec.LookPath(program)
	if missing != nil {
		a.notef("Put %s on your PATH: the agent runs it by name to get a skill.", program)
	}
	if project || err != nil {
		return program
	}
	if resolved, err := filepath.EvalSymlinks(onPath); err == nil && resolved == self && filepath.IsAbs(onPath) {
		return filepath.ToSlash(onPath) // a package manager's link outlives the release behind it
	}
	return filepath.ToSlash(self)
}

type uninstallOptions struct {
	project bool
}

func newUninstallCommand(a *app) *cobra.Command {
	opts := &uninstallOptions{}
	command := agentsCommand("uninstall", "Disconnect the named coding agents, or all of them")
	command.Flags().BoolVar(&opts.project, "project", false, "uninstall from the current folder")
	command.RunE = a.local(opts.run)
	return command
}

func (opts *uninstallOptions) run(_ context.Context, a *app, names []string) error {
	targets, err := targetsOf(names, harness.All, opts.project)
	if err != nil {
		return err
	}
	results := []skilldir.Result{}
	for _, target := range targets {
		if len(names) == 0 && !target.Installed() {
			continue
		}
		removed, err := target.Uninstall()
		if err != nil {
			return err
		}
		results = addResults(results, removed)
	}
	if !slices.ContainsFunc(results, func(r skilldir.Result) bool { return r.Outcome != skilldir.Unchanged }) {
		a.notef("Nothing was installed in %s.", targets[0].Root)
	}
	return a.print(results, func() { printResults(a, results, true) })
}
