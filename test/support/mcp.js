import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { BINARY, childEnv } from "./world.js";

/** A real client of the built server. */
export async function connect(cwd, args = [], nodeFlags = []) {
  const client = new Client({ name: "test", version: "1" });
  const env = nodeFlags.length > 0 ? {} : childEnv();
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [...nodeFlags, BINARY, "mcp", ...args],
      cwd,
      env,
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  // Listing the tools makes the client check each answer against its output schema.
  const { tools } = await client.listTools();
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  return { client, tools, call, ask: async (...question) => (await call(...question)).structuredContent };
}
