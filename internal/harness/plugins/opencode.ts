import type { Plugin } from "@opencode-ai/plugin";
import { hook } from "./hook.js";

export const Skillgraph: Plugin = async ({ directory }) => {
  const lists = new Map<string, string>();

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (!lists.has(sessionID)) lists.set(sessionID, await hook("SessionStart", sessionID, directory));
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
      const text = await hook("UserPromptSubmit", sessionID, directory, prompt);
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
