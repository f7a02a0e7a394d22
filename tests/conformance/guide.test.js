// The plugin in the guide to the API, run as it is printed.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { base, folder, program } from "./server.js";

test("the guide's plugin prints the list again after a change", async (t) => {
  const [, source] = readFileSync("../../docs/guides/api-plugin.md", "utf8").match(/```js\n(.*?)```/s);
  const env = { HOME: folder, SKILLGRAPH_URL: base };
  const plugin = spawn(process.execPath, ["--input-type=module", "--eval", source], { env, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => plugin.kill());
  const lines = createInterface({ input: plugin.stdout })[Symbol.asyncIterator]();

  assert.match((await lines.next()).value, /web-research/);
  execFileSync(program, ["archive", "web-research"], { env });
  assert.doesNotMatch((await lines.next()).value, /web-research/);
});
