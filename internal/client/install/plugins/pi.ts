import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { hook } from "./hook.js";

export default function skillgraph(pi: ExtensionAPI): void {
  let list: Promise<string> = Promise.resolve("");

  pi.on("session_start", (_event, context) => {
    list = hook("SessionStart", context.sessionManager.getSessionId(), context.cwd);
  });

  pi.on("input", async (event, context) => {
    const name = /^\/skill:(\S+)/.exec(event.text)?.[1];
    if (name) await hook("SkillCommand", context.sessionManager.getSessionId(), context.cwd, { tool_input: { name } });
  });

  pi.on("tool_result", async (event, context) => {
    if (event.toolName !== "read" || !String(event.input.path).endsWith("SKILL.md")) return;
    await hook("PostToolUse", context.sessionManager.getSessionId(), context.cwd, { tool_input: event.input });
  });

  pi.on("before_agent_start", async (event, context) => {
    const skills = await list;
    const prompt = "prompt" in event ? event.prompt : ""; // another extension can start a turn without one
    const news = await hook("UserPromptSubmit", context.sessionManager.getSessionId(), context.cwd, { prompt });
    return {
      systemPrompt: skills ? `${event.systemPrompt}\n\n${skills}` : undefined,
      message: news ? { customType: "skillgraph", content: news, display: false } : undefined,
    };
  });
}
