package harness

import (
	"fmt"
)

// All is every harness that can be installed into.
var All = []*Harness{claudeCode, codex, pi, openCode, gemini, copilot, cursor}

// sharedSkills is the folder of skills that all but Claude Code read, in a project and under the user's home.
const sharedSkills = ".agents/skills"

var claudeCode = &Harness{
	Name: "claude-code", program: "claude", marker: "CLAUDECODE",
	ContextBytes: 10_000, ListBytes: 9_000,
	homeVariable: "CLAUDE_CONFIG_DIR", home: ".claude", projectFolder: ".claude", extension: "settings.json",
	ownSkills: true, NativeCommand: "/",
	Hooks: []Binding{
		{Started, "SessionStart", ""},
		{Prompted, "UserPromptSubmit", ""},
		{Delegated, "SubagentStart", ""},
		{UsedTool, "PostToolUse", "Skill"},
	},
	Dialect: Dialect{
		Timeout: 5, TakesBOM: true, NamesShell: true, Answer: claudeAnswer, OffSwitch: "/disableAllHooks", Off: true,
	},
	AllowLists: []AllowList{
		{"permissions", "allow", rulesFor("Bash(skillgraph %s *)", readCommands...)},
		{"permissions", "ask", rulesFor("Bash(skillgraph %s*)", "file* -o", "file* --output", "*--url")},
		{"sandbox", "excludedCommands", rulesFor("skillgraph %s *", cacheCommands...)},
	},
}

// Codex takes 2,500 tokens from a hook, and a list of hyphenated names has one for about every three bytes.
var codex = &Harness{
	Name: "codex", program: "codex", marker: "CODEX_THREAD_ID",
	ContextBytes: 7_500, ListBytes: 7_000,
	homeVariable: "CODEX_HOME", home: ".codex", projectFolder: ".codex", extension: "hooks.json",
	nestsSkills: true, NativeCommand: "$",
	Hooks: []Binding{
		{Started, "SessionStart", ""},
		{Prompted, "UserPromptSubmit", ""},
		{Delegated, "SubagentStart", ""},
		{UsedTool, "PostToolUse", "Bash"},
	},
	Dialect:   Dialect{Timeout: 5, Answer: claudeAnswer},
	RulesFile: "rules/skillgraph.rules",
	Rules: fmt.Sprintf("prefix_rule(pattern = [\"skillgraph\", %s], decision = \"allow\")\n",
		quotedList(cacheCommands)),
	UserNotice:    "Codex skips hooks that you have not trusted: start codex, type /hooks, and approve those from skillgraph.",
	SandboxNotice: "Its sandbox has no network, so `skillgraph get` serves what the hook has cached; `skillgraph install codex --allow` lets reads out.",
	ProjectNotice: "Codex reads a project's hooks only once you trust the project.",
}

// pluginHooks are the events that Skillgraph's own plugins send.
var pluginHooks = []Binding{
	{Started, "SessionStart", ""},
	{Prompted, "UserPromptSubmit", ""},
	{UsedTool, "PostToolUse", ""},
	{RanSkill, "SkillCommand", ""},
	{Configuring, "Configure", ""},
}

var pi = &Harness{
	Name: "pi", program: "pi", marker: "PI_CODING_AGENT",
	ContextBytes: 100_000, ListBytes: 16_000,
	homeVariable: "PI_CODING_AGENT_DIR", home: ".pi/agent", projectFolder: ".pi", extension: "extensions/skillgraph.ts",
	nestsSkills: true,
	Hooks:       pluginHooks, Dialect: Dialect{Answer: claudeAnswer},
	ProjectNotice: "Pi loads a project's extensions only once you trust the project.",
}

var openCode = &Harness{
	Name: "opencode", program: "opencode", marker: "OPENCODE",
	ContextBytes: 100_000, ListBytes: 16_000,
	homeVariable: "OPENCODE_CONFIG_DIR", home: ".config/opencode", projectFolder: ".opencode",
	extension:   "plugins/skillgraph.ts",
	nestsSkills: true,
	Hooks:       pluginHooks, Dialect: Dialect{Answer: claudeAnswer},
}

var gemini = &Harness{
	Name: "gemini", program: "gemini", marker: "GEMINI_CLI",
	ContextBytes: 100_000, ListBytes: 16_000,
	rootVariable: "GEMINI_CLI_HOME", home: ".gemini", projectFolder: ".gemini", extension: "settings.json",
	Hooks: []Binding{
		{Started, "SessionStart", ""},
		{Prompted, "BeforeAgent", ""},
		{UsedTool, "AfterTool", "activate_skill"},
		{Compacting, "PreCompress", ""},
	},
	Dialect: Dialect{Timeout: 5000, TakesComments: true, Answer: claudeAnswer, OffSwitch: "/hooksConfig/enabled"},
	// Without a terminal it joins the start's text to the first prompt, and drops both when it resumes.
	ListsAtPrompt: true,
	RulesFile:     "policies/skillgraph.toml",
	Rules: "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 100\n" +
		"commandPrefix = " + quotedList(rulesFor("skillgraph %s", cacheCommands...)) + "\n",
	AllowAdvice:   "Gemini CLI reads only a user's rules, so each person runs `skillgraph install gemini --allow`.",
	ProjectNotice: "Gemini CLI reads a project's settings only once you trust the folder.",
}

var copilot = &Harness{
	Name: "copilot", program: "copilot", marker: "COPILOT_CLI",
	ContextBytes: 10_000, ListBytes: 9_000,
	homeVariable: "COPILOT_HOME", home: ".copilot", projectFolder: ".github", extension: "hooks/skillgraph.json",
	nestsSkills: true,
	Hooks: []Binding{
		{Started, "sessionStart", ""},
		{Prompted, "userPromptTransformed", ""},
		{Delegated, "subagentStart", ""},
		{UsedTool, "postToolUse", "skill"},
		{Compacting, "preCompact", ""},
	},
	Dialect:       Dialect{Timeout: 5, Flat: true, Answer: copilotAnswer},
	AllowAdvice:   "Copilot has no file for that: start it with --allow-tool 'shell(skillgraph get)', and likewise for match, list and path.",
	ProjectNotice: "Copilot runs a project's hooks only once you trust the folder.",
}

var cursor = &Harness{
	Name: "cursor", program: "cursor-agent", marker: "CURSOR_AGENT",
	ContextBytes: 10_000, ListBytes: 9_000,
	home: ".cursor", projectFolder: ".cursor", extension: "hooks.json",
	NativeCommand: "/",
	Hooks: []Binding{
		{Started, "sessionStart", ""},
		{Prompted, "beforeSubmitPrompt", ""},
		{UsedTool, "postToolUse", "Read"},
		{Compacting, "preCompact", ""},
	},
	Dialect:     Dialect{Timeout: 5, Flat: true, Answer: cursorAnswer},
	AllowAdvice: "In Cursor's settings, add skillgraph get, match, list and path to the command allowlist.",
	UserNotice:  "Cursor documents added context only for the start of a conversation, so suggestions may not reach its model.",
}
