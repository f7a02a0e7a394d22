package harness

import (
	"fmt"
	"strings"
)

// All is every harness that can be installed into.
var All = []*Harness{claudeCode, codex, pi, openCode, gemini, copilot, cursor}

// sharedSkills is the folder of skills that all but Claude Code read, in a project and under the user's home.
const sharedSkills = ".agents/skills"

var claudeCode = &Harness{
	Name: "claude-code", program: "claude", marker: "CLAUDECODE",
	contextBytes: 10_000, listBytes: 9_000,
	homeVariable: "CLAUDE_CONFIG_DIR", home: ".claude", projectFolder: ".claude", extension: "settings.json",
	ownSkills: true, nativeCommand: "/",
	hooks: []binding{
		{started, "SessionStart", ""},
		{prompted, "UserPromptSubmit", ""},
		{delegated, "SubagentStart", ""},
		{usedTool, "PostToolUse", "Skill"},
	},
	dialect: dialect{timeout: 5, takesBOM: true, namesShell: true, answer: claudeAnswer, offSwitch: "/disableAllHooks", off: true},
	allowLists: []allowList{
		{"permissions", "allow", rulesFor("Bash(skillgraph %s *)", readCommands...)},
		{"permissions", "ask", rulesFor("Bash(skillgraph %s*)", "file* -o", "file* --output", "*--url")},
		{"sandbox", "excludedCommands", rulesFor("skillgraph %s *", cacheCommands...)},
	},
}

// Codex takes 2,500 tokens from a hook, and a list of hyphenated names has one for about every three bytes.
var codex = &Harness{
	Name: "codex", program: "codex", marker: "CODEX_THREAD_ID",
	contextBytes: 7_500, listBytes: 7_000,
	homeVariable: "CODEX_HOME", home: ".codex", projectFolder: ".codex", extension: "hooks.json",
	nativeCommand: "$",
	hooks: []binding{
		{started, "SessionStart", ""},
		{prompted, "UserPromptSubmit", ""},
		{delegated, "SubagentStart", ""},
		{usedTool, "PostToolUse", "Bash"},
	},
	dialect:       dialect{timeout: 5, answer: claudeAnswer},
	rulesFile:     "rules/skillgraph.rules",
	rules:         fmt.Sprintf("prefix_rule(pattern = [\"skillgraph\", %s], decision = \"allow\")\n", quotedList(cacheCommands)),
	notice:        "Codex skips hooks that you have not trusted: start codex, type /hooks, and approve those from skillgraph.",
	sandboxNotice: "Its sandbox has no network, so `skillgraph get` serves what the hook has cached; `skillgraph install codex --allow` lets reads out.",
	projectNotice: "Codex reads a project's hooks only once you trust the project.",
}

// pluginHooks are the events that Skillgraph's own plugins send.
var pluginHooks = []binding{
	{started, "SessionStart", ""},
	{prompted, "UserPromptSubmit", ""},
	{usedTool, "PostToolUse", ""},
	{ranSkill, "SkillCommand", ""},
	{configuring, "Configure", ""},
}

var pi = &Harness{
	Name: "pi", program: "pi", marker: "PI_CODING_AGENT",
	contextBytes: 100_000, listBytes: 16_000,
	homeVariable: "PI_CODING_AGENT_DIR", home: ".pi/agent", projectFolder: ".pi", extension: "extensions/skillgraph.ts",
	hooks: pluginHooks, dialect: dialect{answer: claudeAnswer},
	projectNotice: "Pi loads a project's extensions only once you trust the project.",
}

var openCode = &Harness{
	Name: "opencode", program: "opencode", marker: "OPENCODE",
	contextBytes: 100_000, listBytes: 16_000,
	homeVariable: "OPENCODE_CONFIG_DIR", home: ".config/opencode", projectFolder: ".opencode", extension: "plugins/skillgraph.ts",
	readsClaudeSkills: true,
	hooks:             pluginHooks, dialect: dialect{answer: claudeAnswer},
}

var gemini = &Harness{
	Name: "gemini", program: "gemini", marker: "GEMINI_CLI",
	contextBytes: 100_000, listBytes: 16_000,
	rootVariable: "GEMINI_CLI_HOME", home: ".gemini", projectFolder: ".gemini", extension: "settings.json",
	hooks: []binding{
		{started, "SessionStart", ""},
		{prompted, "BeforeAgent", ""},
		{usedTool, "AfterTool", "activate_skill"},
	},
	dialect:       dialect{timeout: 5000, takesComments: true, answer: claudeAnswer, offSwitch: "/hooksConfig/enabled"},
	listsAtPrompt: true, // without a terminal it joins the start's text to the first prompt, and drops both when it resumes
	rulesFile:     "policies/skillgraph.toml",
	rules: "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 100\n" +
		"commandPrefix = " + quotedList(rulesFor("skillgraph %s", cacheCommands...)) + "\n",
	allowAdvice:   "Gemini CLI reads only a user's rules, so each person runs `skillgraph install gemini --allow`.",
	projectNotice: "Gemini CLI reads a project's settings only once you trust the folder.",
}

var copilot = &Harness{
	Name: "copilot", program: "copilot", marker: "COPILOT_CLI",
	contextBytes: 10_000, listBytes: 9_000,
	homeVariable: "COPILOT_HOME", home: ".copilot", projectFolder: ".github", extension: "hooks/skillgraph.json",
	readsClaudeSkills: true,
	hooks: []binding{
		{started, "sessionStart", ""},
		{prompted, "userPromptTransformed", ""},
		{delegated, "subagentStart", ""},
		{usedTool, "postToolUse", "skill"},
	},
	dialect:       dialect{timeout: 5, flat: true, answer: copilotAnswer},
	allowAdvice:   "Copilot has no file for that: start it with --allow-tool 'shell(skillgraph get)', and likewise for match, list and path.",
	projectNotice: "Copilot runs a project's hooks only once you trust the folder.",
}

var cursor = &Harness{
	Name: "cursor", program: "cursor-agent", marker: "CURSOR_AGENT",
	contextBytes: 10_000, listBytes: 9_000,
	home: ".cursor", projectFolder: ".cursor", extension: "hooks.json",
	readsClaudeSkills: true, nativeCommand: "/",
	hooks: []binding{
		{started, "sessionStart", ""},
		{prompted, "beforeSubmitPrompt", ""},
		{usedTool, "postToolUse", "Read"},
	},
	dialect:     dialect{timeout: 5, flat: true, answer: cursorAnswer},
	allowAdvice: "In Cursor's settings, add skillgraph get, match, list and path to the command allowlist.",
	notice:      "Cursor documents added context only for the start of a conversation, so suggestions may not reach its model.",
}

func quotedList(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }
