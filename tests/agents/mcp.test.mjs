// The MCP server through the official clients.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createProject } from "../project.mjs";

const REVISIONS = {
  "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  "2025-03-26": { supportedProtocolVersions: ["2025-03-26"] },
};

for (const [revision, options] of Object.entries(REVISIONS)) {
  test(`protocol revision ${revision}`, async (t) => {
    const { root, write } = createProject();
    const client = new Client({ name: "test", version: "1" }, options);
    await client.connect(new StdioClientTransport({ command: process.env.WHICHRULES, args: ["mcp"], cwd: root }));
    t.after(() => client.close());
    assert.equal(client.getNegotiatedProtocolVersion(), revision);

    const { tools } = await client.listTools();
    assert.deepEqual(
      tools
        .filter((tool) => tool.annotations.readOnlyHint)
        .map((tool) => tool.name)
        .sort(),
      ["affected", "check", "diff", "explain", "rules_for"],
    );
    const call = async (name, path) => (await client.callTool({ name, arguments: { path } })).content[0].text;
    assert.match(await call("rules_for", "src/api/users.ts"), /Validate every input/);
    write(".elowen/rules/api.md", "---\nglobs: [src]\n---\n");
    assert.match(await call("check", "."), /api\.md:2:1: error\[unknown-key\]/);
    assert.match(await call("explain", "src/api/users.ts"), /`globs` is not a key it knows/);
    assert.match(await call("rules_for", "../home"), /outside the project/);
  });
}
