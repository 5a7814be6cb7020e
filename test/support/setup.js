import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, afterEach, expect } from "vitest";
import "./loopback-only.cjs";

const folder = mkdtempSync(join(tmpdir(), "snapshot-guard-"));
process.env.ESCAPED_CONNECTIONS = join(folder, "hosts");
writeFileSync(process.env.ESCAPED_CONNECTIONS, "");
// No test, and no child that inherits the environment, may find the config of whoever runs them.
process.env.XDG_CONFIG_HOME = folder;
for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];

fc.configureGlobal({ seed: 20270102, numRuns: 200 });

afterEach(() => expect(readFileSync(process.env.ESCAPED_CONNECTIONS, "utf8"), "connections beyond loopback").toBe(""));
afterAll(() => rmSync(folder, { recursive: true }));
