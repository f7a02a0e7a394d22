//go:build harness

package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// An agent is how to run one harness without a terminal.
type agent struct {
	name string
	// configure points it at the model, and turns off whatever else it would call.
	configure func(*desk)
	// start and resume take a prompt on standard input; trust is what they need besides in a project.
	start, resume, trust []string
	shell                func(command string) move
	// allowScripts stands for a person who approves running a script.
	allowScripts []string
	// load is how its model takes one of the agent's own skills.
	load func(folder string) move
}

var agents = []agent{claudeCode, codex, pi, openCode, gemini, copilot}

var claudeCode = agent{
	name: "claude-code",
	configure: func(d *desk) {
		d.env = append(d.env, "ANTHROPIC_BASE_URL="+d.model.url, "ANTHROPIC_API_KEY=none",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1")
		d.write(filepath.Join(d.home, ".claude", "settings.json"),
			`{"permissions": {"defaultMode": "default", "allow": ["Bash(skillgraph get:*)", "Bash(skillgraph list:*)", "Skill", "mcp__skillgraph"]}}`)
	},
	start:        []string{"claude", "--print"},
	resume:       []string{"claude", "--print", "--continue"},
	allowScripts: []string{"--allowed-tools", "Bash(sh:*)"},
	shell:        func(command string) move { return move{"Bash", object{"command": command}} },
	load:         func(folder string) move { return move{"Skill", object{"skill": filepath.Base(folder)}} },
}

// The hooks that Codex is told to run unapproved are the test's own. Its sandbox is opened to the registry.
var codex = agent{
	name: "codex",
	configure: func(d *desk) {
		d.write(filepath.Join(d.home, ".codex", "config.toml"), fmt.Sprintf(`
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
sandbox_workspace_write.network_access = true
allow_login_shell = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none", trace_exporter = "none" }
features = { plugins = false, apps = false }
model_providers.scripted = { name = "scripted", base_url = "%s/v1", wire_api = "responses" }
`, d.model.url))
	},
	start: []string{"codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-"},
	resume: []string{
		"codex", "exec", "resume", "--last", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-",
	},
	trust: []string{"--trust"},
	shell: func(command string) move { return move{"exec_command", object{"cmd": command}} },
	load: func(folder string) move {
		return move{"exec_command", object{"cmd": shellquote.Join("cat", folder+"/SKILL.md")}}
	},
}

var pi = agent{
	name: "pi",
	configure: func(d *desk) {
		d.env = append(d.env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0")
		d.write(filepath.Join(d.home, ".pi", "agent", "models.json"),
			asJSON(object{"providers": object{"scripted": object{
				"baseUrl": d.model.url + "/v1", "api": "openai-completions", "apiKey": "none",
				"models": []any{object{"id": "scripted"}},
			}}}))
	},
	start:  []string{"pi", "--model", "scripted/scripted", "--print"},
	resume: []string{"pi", "--model", "scripted/scripted", "--print", "--continue"},
	trust:  []string{"--approve"},
	shell:  func(command string) move { return move{"bash", object{"command": command}} },
	load:   func(folder string) move { return move{"read", object{"path": folder + "/SKILL.md"}} },
}

var openCode = agent{
	name: "opencode",
	configure: func(d *desk) {
		for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"} {
			d.env = append(d.env, "OPENCODE_DISABLE_"+feature+"=1")
		}
		d.write(filepath.Join(d.home, ".config", "opencode", "opencode.json"), asJSON(object{
			"model": "scripted/scripted",
			"provider": object{"scripted": object{
				"npm": "@ai-sdk/openai-compatible", "models": object{"scripted": object{}},
				"options": object{"baseURL": d.model.url + "/v1", "apiKey": "none"},
			}},
		}))
	},
	start:  []string{"opencode", "run"},
	resume: []string{"opencode", "run", "--continue"},
	shell: func(command string) move {
		return move{"bash", object{"command": command, "description": "Run skillgraph"}}
	},
	load: func(folder string) move { return move{"skill", object{"name": filepath.Base(folder)}} },
}

var gemini = agent{
	name: "gemini",
	configure: func(d *desk) {
		d.env = append(d.env, "GOOGLE_GEMINI_BASE_URL="+d.model.url, "GEMINI_API_KEY=none",
			"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
		d.write(filepath.Join(d.home, ".gemini", "settings.json"), asJSON(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":  object{"usageStatisticsEnabled": false},
			"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"model":    object{"name": "gemini-2.5-pro"},
			"tools":    object{"useRipgrep": false},
		}))
		d.write(filepath.Join(d.home, ".gemini", "policies", "own.toml"), `
			[[rule]]
			toolName = "activate_skill"
			decision = "allow"
			priority = 1

			[[rule]]
			toolName = "run_shell_command"
			commandPrefix = ["skillgraph get", "skillgraph list"]
			decision = "allow"
			priority = 1`)
	},
	start:        []string{"gemini"},
	resume:       []string{"gemini", "--resume", "latest"},
	allowScripts: []string{"--approval-mode", "yolo"},
	shell:        func(command string) move { return move{"run_shell_command", object{"command": command}} },
	load:         func(folder string) move { return move{"activate_skill", object{"name": filepath.Base(folder)}} },
}

var copilot = agent{
	name: "copilot",
	configure: func(d *desk) {
		d.env = append(d.env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			"COPILOT_PROVIDER_BASE_URL="+d.model.url+"/v1", "COPILOT_MODEL=scripted")
		d.write(filepath.Join(d.home, ".copilot", "config.json"), asJSON(object{"trustedFolders": []string{d.project}}))
	},
	start:        []string{"copilot", "--allow-tool", "shell(skillgraph:*)"},
	resume:       []string{"copilot", "--continue", "--allow-tool", "shell(skillgraph:*)"},
	allowScripts: []string{"--allow-tool", "shell(sh:*)", "--allow-all-paths"},
	shell: func(command string) move {
		return move{"bash", object{"command": command, "description": "Run skillgraph"}}
	},
	load: func(folder string) move { return move{"skill", object{"skill": filepath.Base(folder)}} },
}

func (a agent) skills(root string) string {
	if a.name == "claude-code" {
		return filepath.Join(root, ".claude", "skills")
	}
	return filepath.Join(root, ".agents", "skills")
}

func (a agent) desk(t *testing.T) *desk {
	d := newDesk(t)
	a.configure(d)
	return d
}

func eachAgent(t *testing.T, test func(*desk, agent)) {
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			test(a.desk(t), a)
		})
	}
}

// ask sends one prompt, and returns the last request that the model got for it.
func (d *desk) ask(prompt string, command ...[]string) request {
	d.Helper()
	d.run(prompt, slices.Concat(command...)...)
	seen := d.model.take()
	if len(seen) == 0 {
		d.Fatal("the model was not asked")
	}
	return seen[len(seen)-1]
}

// closeCodexSandbox gives Codex, if it is set up, its default sandbox.
func (d *desk) closeCodexSandbox() {
	config := filepath.Join(d.home, ".codex", "config.toml")
	if text, err := os.ReadFile(config); err == nil {
		d.write(config, strings.Replace(string(text), "sandbox_workspace_write.network_access = true\n", "", 1))
	}
}
