// The built server against the reference clients of the two GraphQL transports.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { serverAudits } from "graphql-http";
import { createClient } from "graphql-ws";
import WebSocket from "ws";

const folder = mkdtempSync(join(tmpdir(), "skillgraph-"));
const server = spawn("../../bin/skillgraph", ["serve", "--addr", "127.0.0.1:0", "--db", join(folder, "db"), "--log-format", "json"]);
const [firstLine] = await once(createInterface({ input: server.stderr }), "line");
const url = JSON.parse(firstLine).url + "/graphql";

after(async () => {
  server.kill();
  await once(server, "exit");
  rmSync(folder, { recursive: true });
});

for (const audit of serverAudits({ url })) {
  test(`graphql-http: ${audit.name}`, async () => {
    const result = await audit.fn();
    assert.equal(result.status, "ok", result.reason);
  });
}

test("graphql-ws gets the new version after an edit", async () => {
  const client = createClient({ url: url.replace("http", "ws"), webSocketImpl: WebSocket });
  const events = client.iterate({ query: "subscription { skillsChanged { version added } }" });
  await events.next();
  const edit = client.iterate({ query: 'mutation { createSkill(input: {name: "new", description: "d", body: ""}) { version } }' });
  const { version } = (await edit.next()).value.data.createSkill;
  assert.deepEqual((await events.next()).value.data.skillsChanged, { version, added: ["new"] });
  await client.dispose();
});
