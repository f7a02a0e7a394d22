// The built server and its stdio bridge against MCP's reference client, under both generations of the protocol.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "yaml";
import { z } from "zod";
import { base, folder, program } from "./server.js";

const files = { "scripts/fire now.sh": "echo hot\r\n", "données/a#1.bin": "\0\xff", empty: "" };
const kiln = {
  name: "Kiln Firing", description: "Fire: stoneware #1", body: "Run it.", frontmatter: { license: "MIT", metadata: { cone: 6 } },
  files: Object.entries(files).map(([path, text]) => ({ path, data: Buffer.from(text, "latin1").toString("base64") })),
};
const query = `mutation($kiln: ImportSkillInput!) { createCollection(name: "studio") { name } importSkills(skills: [$kiln], collection: "studio") { version } }`;
await fetch(base + "/graphql", { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ query, variables: { kiln } }) });

const skill = z.object({ uri: z.string(), frontmatter: z.looseObject({ name: z.string() }), resources: z.array(z.object({ uri: z.string(), digest: z.string(), size: z.number() })) });
const cacheable = z.object({ ttlMs: z.number(), cacheScope: z.literal("private") });

const transports = {
  HTTP: () => new StreamableHTTPClientTransport(new URL(base + "/mcp")),
  stdio: () => new StdioClientTransport({ command: program, args: ["mcp", "--url", base], env: { HOME: folder } }),
};

// verify reads each file of a skill as a host would.
async function verify(client, { uri, frontmatter, resources }) {
  assert.ok(uri.endsWith(`/${frontmatter.name}/SKILL.md`));
  for (const resource of resources) {
    const [{ text, blob }] = (await client.readResource({ uri: resource.uri })).contents;
    const bytes = text === undefined ? Buffer.from(blob, "base64") : Buffer.from(text);
    assert.deepEqual([`sha256:${createHash("sha256").update(bytes).digest("hex")}`, bytes.length], [resource.digest, resource.size]);
    if (resource.uri === uri) assert.deepEqual(parse(text.split(/^---$/m)[1]), frontmatter);
  }
}

for (const [name, transport] of Object.entries(transports)) {
  for (const mode of ["legacy", { pin: "2026-07-28" }]) {
    test(`MCP over ${name}, ${mode.pin ?? mode}`, async (t) => {
      const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
      await client.connect(transport());
      t.after(() => client.close());

      const prompt = await client.getPrompt({ name: "research", arguments: { input: "uv vs poetry" } });
      assert.match(prompt.messages[0].content.text, /Input: uv vs poetry/);
      assert.match((await client.callTool({ name: "get_skill", arguments: { name: "release-notes" } })).content[0].text, /BEGIN SKILL/);

      assert.ok(client.getServerCapabilities().extensions["io.modelcontextprotocol/skills"]);
      const { skills } = await client.request({ method: "skills/list", params: {} }, cacheable.extend({ skills: z.array(skill) }));
      assert.deepEqual(skills.map((s) => s.uri), (await client.listResources()).resources.map((r) => r.uri));
      assert.ok(skills.some((s) => s.uri === "skill://release-notes/SKILL.md"));
      const get = async (uri) => (await client.request({ method: "skills/get", params: { uri } }, cacheable.extend({ skill }))).skill;
      const outside = await get("skill://studio/kiln-firing/SKILL.md");
      assert.equal(outside.resources.length, 4);
      for (const one of [...skills, outside]) await verify(client, one);
      for (const uri of ["skill://kiln-firing/SKILL.md", "skill://studio/kiln-firing/empty", "nonsense"]) await assert.rejects(get(uri), { code: -32602 });
    });
  }
}
