// The built server against the reference clients of the two GraphQL transports.
import assert from "node:assert/strict";
import { test } from "node:test";
import { serverAudits } from "graphql-http";
import { createClient } from "graphql-ws";
import WebSocket from "ws";
import { base } from "./server.js";

const url = base + "/graphql";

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
