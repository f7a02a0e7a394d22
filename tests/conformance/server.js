// Runs the built server for the tests of one file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

export const program = "../../bin/skillgraph";
export const folder = mkdtempSync(join(tmpdir(), "skillgraph-"));
const server = spawn(program, ["serve", "--addr", "127.0.0.1:0", "--db", join(folder, "db"), "--log-format", "json"]);
const [firstLine] = await once(createInterface({ input: server.stderr }), "line");
export const base = JSON.parse(firstLine).url;

after(async () => {
  server.kill();
  await once(server, "exit");
  rmSync(folder, { recursive: true });
});
