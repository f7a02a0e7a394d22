import { execFile } from "node:child_process";

const command: string[] = ["skillgraph"];

type HookEvent = "SessionStart" | "UserPromptSubmit" | "PostToolUse" | "SkillCommand" | "Configure";

/** Returns what the agent should be told about an event. Any failure is an empty answer. */
export function hook(event: HookEvent, session: string, cwd: string, details: { prompt?: string; tool_input?: unknown } = {}): Promise<string> {
  return new Promise((resolve) => {
    const child = execFile(command[0], command.slice(1), { timeout: 1000 }, (_error, stdout) => {
      try {
        resolve(JSON.parse(stdout).hookSpecificOutput.additionalContext);
      } catch {
        resolve("");
      }
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify({ hook_event_name: event, session_id: session, cwd, ...details }));
  });
}
