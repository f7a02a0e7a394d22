import type { Plugin } from "@opencode-ai/plugin";
import { hook } from "./hook.js";

/** A permission is one word for everything, or a word for each pattern. */
function asRules(permission: unknown): Record<string, unknown> {
  return typeof permission === "string" ? { "*": permission } : { ...(permission as object) };
}

export const Skillgraph: Plugin = async ({ directory }) => {
  const lists = new Map<string, string>();

  return {
    // OpenCode ignores disable-model-invocation, and leaves out a skill that is denied.
    config: async (config) => {
      const userOnly = await hook("Configure", "", directory);
      if (!userOnly) return;
      const permission = asRules(config.permission);
      const denied = Object.fromEntries(userOnly.split("\n").map((name) => [name, "deny"]));
      Object.assign(config, { permission: { ...permission, skill: { ...asRules(permission.skill), ...denied } } });
    },

    "tool.execute.after": async ({ tool, sessionID, args }) => {
      if (tool === "skill") await hook("PostToolUse", sessionID, directory, { tool_input: args });
    },

    "command.execute.before": async ({ command: name, sessionID }) => {
      await hook("SkillCommand", sessionID, directory, { tool_input: { name } });
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (!lists.has(sessionID)) lists.set(sessionID, await hook("SessionStart", sessionID, directory));
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
      const text = await hook("UserPromptSubmit", sessionID, directory, { prompt });
      if (text) {
        const id = `${parts.at(-1)?.id ?? "prt_"}skillgraph`; // parts are ordered by id
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const list = lists.get(sessionID ?? "");
      if (list) system.push(list);
    },
  };
};
