package generate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	callTimeout    = 10 * time.Minute
	maxOutputBytes = 1 << 20
)

// Agent is a coding agent that answers a prompt on standard input, without a terminal.
type Agent struct {
	// Name is that of its harness.
	Name    string
	program string
	// arguments returns those that take away its tools, hooks and MCP servers.
	arguments func(context.Context, *Agent) ([]string, error)
}

var agents = []*Agent{
	{Name: "claude-code", program: "claude", arguments: claudeArguments},
	{Name: "codex", program: "codex", arguments: codexArguments},
}

// AgentNames lists those that can write examples.
func AgentNames() (names []string) {
	for _, a := range agents {
		names = append(names, a.Name)
	}
	return names
}

// AgentNamed returns the agent with a name, or whose program has it; nil if there is none.
func AgentNamed(name string) *Agent {
	for _, a := range agents {
		if strings.EqualFold(name, a.Name) || strings.EqualFold(name, a.program) {
			return a
		}
	}
	return nil
}

// FindAgent returns the first of some agents that is on the PATH, or without any, of all.
func FindAgent(among ...*Agent) (*Agent, error) {
	if len(among) == 0 {
		among = agents
	}
	var programs []string
	for _, a := range among {
		if _, err := exec.LookPath(a.program); err == nil {
			return a, nil
		}
		programs = append(programs, "`"+a.program+"`")
	}
	return nil, fmt.Errorf("your own coding agent writes the examples, and there is no %s on the PATH",
		strings.Join(programs, " or "))
}

// Safe mode leaves out hooks, plugins, skills and CLAUDE.md, and keeps the person's login and model.
func claudeArguments(context.Context, *Agent) ([]string, error) {
	return []string{
		"--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
		"--no-session-persistence", "--system-prompt", "You write example messages for a search index.",
	}, nil
}

// Codex has no one switch for its tools, and ignoring its config.toml would lose the person's provider and model.
// It keeps apply_patch whatever is set, so the sandbox is read-only and nothing is approved.
func codexArguments(ctx context.Context, a *Agent) ([]string, error) {
	var settings []string
	for _, feature := range []string{
		"shell_tool", "unified_exec", "shell_snapshot", "code_mode", "code_mode_host", "view_image",
		"image_generation", "browser_use", "computer_use", "multi_agent", "multi_agent_v2", "goals", "sleep_tool",
		"tool_suggest", "memories", "hooks", "plugins", "apps",
	} {
		settings = append(settings, "-c", "features."+feature+"=false")
	}
	servers, err := codexServersOff(ctx, a, settings)
	if err != nil {
		return nil, err
	}
	for _, setting := range []string{
		servers, "approval_policy=never", "web_search=disabled", "notify=[]", "agents.enabled=false",
		"project_doc_max_bytes=0", "skills.include_instructions=false",
	} {
		settings = append(settings, "-c", setting)
	}
	run := []string{"exec", "--skip-git-repo-check", "--ephemeral", "--ignore-rules", "--sandbox", "read-only"}
	return slices.Concat(run, settings, []string{"-"}), nil
}

// codexServersOff returns the setting that disables each MCP server. An empty table would change nothing.
func codexServersOff(ctx context.Context, a *Agent, settings []string) (string, error) {
	listed, err := a.run(ctx, "", slices.Concat([]string{"mcp", "list", "--json"}, settings))
	if err != nil {
		return "", err
	}
	var servers []struct{ Name string }
	if err := json.Unmarshal([]byte(listed), &servers); err != nil {
		return "", fmt.Errorf("the MCP servers of %s could not be listed, and so not turned off: %w", a.program, err)
	}
	var off []string
	for _, server := range servers {
		off = append(off, fmt.Sprintf("%q={enabled=false}", server.Name))
	}
	return "mcp_servers={" + strings.Join(off, ",") + "}", nil
}

// run runs the program in a new, empty folder, without Skillgraph's settings, and returns its standard output.
func (a *Agent) run(parent context.Context, input string, arguments []string) (string, error) {
	dir, err := os.MkdirTemp("", "skillgraph-generate-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(parent, callTimeout)
	defer cancel()
	var out, diagnostics tail
	command := exec.CommandContext(ctx, a.program, arguments...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = dir, strings.NewReader(input), &out, &diagnostics
	command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SKILLGRAPH_")
	})
	// A launcher can pass an interrupt on to the real program, but not a kill.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 3 * time.Second
	switch err := command.Run(); {
	case parent.Err() != nil:
		return "", parent.Err()
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not answer in %.0f minutes", a.program, callTimeout.Minutes())
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		said := lastLines(string(diagnostics)+"\n"+string(out), input)
		return "", fmt.Errorf("%s failed (%w): %s", a.program, err, said)
	}
	return string(out), nil
}

// lastLines returns the end of what a program said, without any echo of its input.
func lastLines(output, input string) string {
	const maxLines, maxLength = 3, 300
	echoed := skill.Lines(input, "")
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !echoed[line] {
			lines = append(lines, skill.Brief(line, maxLength))
		}
	}
	return strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}

// A tail keeps the last maxOutputBytes that are written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-maxOutputBytes):]
	return len(data), nil
}
