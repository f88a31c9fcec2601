// A workspace of two folders, which starts untrusted.
import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { after, before, test } from "node:test";
import { createProject } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const [shop, ledger] = [createProject("shop", "shop"), createProject("majordomus", "ledger")];
const workspace = `${shop.scratch}/both.code-workspace`;
const folders = [{ path: shop.root }, { path: ledger.root }];
let code, page;

before(async () => {
  shop.write("server", `#!/bin/sh\ntouch "${shop.scratch}/ran"\n`);
  chmodSync(`${shop.root}/server`, 0o755);
  const settings = { "whichrules.path": `${shop.root}/server`, "whichrules.root": "lib/payments" };
  shop.write(workspace, JSON.stringify({ folders, settings }));
  code = await openWorkbench(shop, "lib/payments/charge.ts", { workspace, isTrusted: false });
  page = code.page;
});
after(() => code?.close());

test("an untrusted workspace is answered for, but chooses neither the program nor the root", async () => {
  await page.locator('[id="status.workspaceTrust"]', { hasText: "Restricted Mode" }).waitFor();
  await code.status("6 rule documents").waitFor();
  assert.ok(!existsSync(`${shop.scratch}/ran`));
});

test("each folder has its own tools", async () => {
  shop.write(workspace, JSON.stringify({ folders }));
  shop.write(".vscode/settings.json", '{"whichrules.tools": ["codex"]}');
  await code.status(/^\s*1 rule document\s*$/).waitFor();
  await code.open("lib/payments/charge.rb");
  await code.status("3 rule documents").waitFor();
});

test("with no file open, the audit asks which folder is meant", async () => {
  await code.command("View: Close All Editors");
  await code.command("whichrules: Audit This Project");
  await code.pick("ledger");
  await code.webview("Majordomus");
  await code.command("View: Close All Editors");
});

test("references to an id are found, and an invalid tree is called that", async () => {
  await code.open("cents.v1.md");
  await page.locator(".view-line", { hasText: "project.cents" }).click({ position: { x: 70, y: 8 } });
  await code.command("References: Find All References");
  await page.locator(".sidebar .monaco-list-row", { hasText: "audit.v1.md" }).waitFor();
  await code.open("lib/payments/charge.rb");
  ledger.write(".ai/manifest.yaml", "schema: [\n");
  await code.status("Majordomus loads no documents").waitFor();
});

test("once trusted, a root may start with the folder's variable, and a missing one is reported", async () => {
  await code.command("Workspaces: Manage Workspace Trust");
  await page
    .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ })
    .first()
    .click();
  await page.locator('[id="status.workspaceTrust"]').waitFor({ state: "detached" });
  await page.keyboard.press("Escape");
  await code.open("lib/payments/charge.ts");
  shop.write(".vscode/settings.json", '{"whichrules.root": "${workspaceFolder}/lib/payments"}');
  // Two of them lie above that root, where Claude Code looks too.
  await code.status("4 rule documents").waitFor();
  shop.write(".vscode/settings.json", '{"whichrules.root": "no-such-folder"}');
  await code.message("no-such-folder").waitFor();
  await code.status("6 rule documents").waitFor();
});
