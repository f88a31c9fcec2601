// A project with several tools, as its reader sees it.
import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";
import { createProject, eventually } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const CHARGE = "lib/payments/charge.ts";
const ORDERS = "app/(account)/[customerId]/orders/page.tsx";
const project = createProject("shop", "shop");
let code, page;

const row = (text) =>
  page.locator(".pane", { hasText: "Agent Rules" }).locator(".monaco-list-row", { hasText: text }).first();
const line = (text) => page.locator(".view-line", { hasText: text }).first();
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
const chooseAgent = async (name) => {
  await page.locator('[id="whichrules.whichrules.agent"]').click();
  await code.pick(name);
};
const newServer = (earlier) =>
  eventually(() => {
    const id = code.serverId();
    assert.ok(Number.isInteger(id) && !earlier.includes(id));
    return id;
  });
const showTab = async (name, text) => {
  await page.locator(".tab", { hasText: name }).click();
  await line(text).click();
};

before(async () => {
  project.write(".claude/rules/old.md", "---\npaths: [lib/**, gone/**]\n---\nText.\n");
  project.branchWithout(".claude/rules/old.md");
  project.git("checkout", "without");
  code = await openWorkbench(project, CHARGE);
  page = code.page;
});
afterEach(async () => {
  await page.keyboard.press("Escape");
  await code.command("View: Close All Editors");
});
after(() => code?.close());

test("the hover gives the nearest rules first, and links to the general ones", async () => {
  await code.lens("6 rule documents").waitFor();
  await code.command("Explorer: Focus on Agent Rules View");
  await code.command("Explorer: Focus on Folders View");
  await page.locator(".pane-header", { hasText: "shop" }).click();
  await row("Claude Code").waitFor();
  const hover = await code.hover("Charges", "Agent rules for this file");
  assert.match(hover, /6 rule documents[^]*Always throw RefundError[^]*Every amount is an integer/);
  assert.doesNotMatch(hover, /@AGENTS|CLAUDE\.md|more/);
  await code.screenshot("first-line");
  await code.leaveHover();
});

test("a name that a rule mentions shows the rule, and is in the side view", async () => {
  await code.open(CHARGE);
  await row("RefundError").waitFor();
  assert.match(await code.hover("RefundError", "Agent rule about", 1), /RefundError[^]*lib\/payments\/AGENTS\.md:\d/);
  await code.screenshot("hover");
  await page.locator(".monaco-resizable-hover a:visible", { hasText: "AGENTS.md" }).click();
  await code.isAt("AGENTS.md", 10);
});

test("the side view follows the file, and works by keyboard", async () => {
  await code.open(ORDERS);
  await row("Claude Code").filter({ hasText: "2 documents" }).waitFor();
  await code.open(CHARGE);
  await row("payments/AGENTS.md").filter({ hasText: "tokens · imported by" }).waitFor();
  // Keys that come before the view has the focus are lost.
  await eventually(async () => {
    await code.command("Explorer: Focus on Agent Rules View");
    await page.locator(".pane", { hasText: "Agent Rules" }).locator(".monaco-list:focus").waitFor({ timeout: 5000 });
    await press("Home", ...Array(6).fill("ArrowDown"), "ArrowRight");
    await row("Refunds").waitFor({ timeout: 5000 });
  });
  await press("ArrowDown", "ArrowDown", "Enter");
  await code.isAt("AGENTS.md", 7);
  await press("ArrowDown", "ArrowDown", "ArrowRight");
  await row("tests.md").filter({ hasText: "it is for **/*.test.ts" }).click();
  await code.isAt("tests.md", 3);
  await page.getByRole("button", { name: "Explain Context", exact: true }).click();
  await code.webview("Rules for charge.ts");
});

test("a file that opens in no text editor is followed too", async () => {
  project.write("db/migrations/plan.png", "");
  await code.open(CHARGE);
  await code.status("6 rule documents").waitFor();
  await code.open("plan.png");
  await code.status("3 rule documents").waitFor();
  rmSync(`${project.root}/db/migrations/plan.png`);
});

test("the agent's text is read-only and searchable, and leads to its sources", async () => {
  await code.open(CHARGE);
  await code.command("whichrules: Read What the Agent Reads");
  await code.pick("Claude Code");
  await line("Claude Code is given ≈").waitFor();
  await code.screenshot("text");
  await page.keyboard.type("x");
  await page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
  await press("Escape", "Control+f");
  await page.keyboard.type("idempotency");
  await page.locator(".find-widget.visible .matchesCount", { hasText: "1 of 1" }).waitFor({ state: "attached" });
  await press("Escape", "F12");
  await code.isAt("AGENTS.md", 4);
});

test("a refusal shows on the files that it was meant for, and on no others", async () => {
  project.write(".elowen/rules/money.md", "---\nglobs: [lib/payments/**]\n---\nRound half to even.\n");
  await code.open(CHARGE);
  await code.lens("⚠ 1 not loaded").waitFor();
  await code.status("1 not loaded").waitFor();
  await code.open(ORDERS);
  await code.status(/^\s*3 rule documents\s*$/).waitFor();
  await code.lens("3 rule documents · explain context").waitFor();
  rmSync(`${project.root}/.elowen`, { recursive: true });
});

test("a chosen agent is remembered outside the repository, and hides no diagnostic", async () => {
  project.write(
    ".cursor/rules/errors.mdc",
    '---\nglobs: ["lib/**", "app/**"]\n---\n\n# Errors\n\n- Never swallow an error.\n',
  );
  await code.open(CHARGE);
  await chooseAgent("Codex");
  await code.lens("1 rule document for Codex").waitFor();
  await row("Claude Code").waitFor({ state: "detached" });
  await page.reload();
  await code.lens("1 rule document for Codex").waitFor();
  await code.open(".cursor/rules/errors.mdc");
  await page.locator(".squiggly-warning").first().waitFor();
  assert.equal(project.git("status", "--porcelain"), "?? .cursor/rules/errors.mdc\n");
  await chooseAgent("All agents");
  await row("Claude Code").filter({ hasText: "2 documents" }).waitFor();
  await code.hover("lib/**", "Quick Fix");
  await code.screenshot("diagnostic");
  await code.leaveHover();
  rmSync(`${project.root}/.cursor/rules/errors.mdc`);
});

test("the text past a cut is dimmed", async () => {
  project.write(".codex/config.toml", "project_doc_max_bytes = 190\n");
  await code.open(`${project.root}/AGENTS.md`);
  const opacity = (text) =>
    line(text)
      .locator("span span")
      .last()
      .evaluate((span) => span.ownerDocument.defaultView.getComputedStyle(span).opacity);
  await eventually(async () => assert.equal(await opacity("Pull requests"), "0.5"));
  assert.equal(await opacity("Commands"), "1");
  rmSync(`${project.root}/.codex`, { recursive: true });
  await eventually(async () => assert.equal(await opacity("Pull requests"), "1"));
});

test("an open rule whose file has gone counts only if it was edited", async () => {
  const problems = (count) => page.locator('[id="status.problems"]', { hasText: new RegExp(`0\\s+${count}`) });
  project.git("checkout", "main");
  await code.open(".claude/rules/old.md");
  await code.command("View: Keep Editor");
  await problems(1).waitFor();
  await code.open(CHARGE);
  await code.status("7 rule documents").waitFor();
  project.git("checkout", "without");
  await code.status("6 rule documents").waitFor();
  await problems(0).waitFor();
  const first = code.serverId();
  await code.command("whichrules: Restart the Server");
  await newServer([first]);
  await code.open(ORDERS);
  await code.status("3 rule documents").waitFor();
  await code.open(CHARGE);
  await code.status("6 rule documents").waitFor();
  await showTab("old.md", "Text.");
  await press("Control+End", "x");
  await code.open(CHARGE);
  await code.status("7 rule documents").waitFor();
  await showTab("old.md", "Text.");
  await press("Control+z");
  await code.open(CHARGE);
  await code.status("6 rule documents").waitFor();
  await showTab("old.md", "Text.");
  await code.command("View: Revert and Close Editor");
});

test("the explanation fits 320 pixels, in readable colours, and commands work from it", async () => {
  project.write(".elowen/rules/pages.md", "---\nglobs: [app/**]\n---\nText.\n");
  await code.open(ORDERS);
  await code.lens("1 not loaded").click();
  const explanation = await code.webview("Which agent gets what");
  assert.doesNotMatch(await explanation.locator("main").innerText(), /--(all|tool|personal)/);
  await code.screenshot("explanation");
  await page.setViewportSize({ width: 900, height: 620 });
  const html = explanation.locator("html");
  await eventually(async () => assert.ok((await html.evaluate((box) => box.clientWidth)) <= 320));
  assert.equal(await html.evaluate((box) => box.scrollWidth - box.clientWidth), 0);
  assert.ok((await code.contrastOnWhite(explanation.locator("strong").first())) >= 4.5);
  await page.setViewportSize({ width: 1180, height: 620 });

  await explanation.locator("h1").click();
  await code.command("whichrules: Go to a Governing Document");
  await code.pick("components.mdc");
  await code.isAt("components.mdc", 2);
  rmSync(`${project.root}/.elowen`, { recursive: true });
});

test("a drifted copy names its twin, and opens beside it", async () => {
  await code.open(".claude/rules/typescript.md");
  await line("return type").click();
  await press("End");
  await page.keyboard.insertText("\n- Always use `const`.");
  await page.locator(".squiggly-info").waitFor();
  assert.match(await code.hover("Always use", "has drifted"), /typescript\.mdc.*The other copy/);
  await code.leaveHover();
  await code.offer("Quick Fix...", "Compare side by side");
  await press("Enter");
  await page.locator(".monaco-diff-editor .char-insert").first().waitFor();
  await code.command("View: Close Editor");
  await code.command("View: Revert and Close Editor");
});

test("the audit and the diff are live pages with links, with no file open", async () => {
  await code.command("whichrules: Audit This Project");
  await code.webview("How much each agent loads");
  await code.command("whichrules: Show What My Changes Do to the Agents");
  await code.webview("as they were");
  renameSync(`${project.root}/db`, `${project.root}/database`);
  const diff = await code.webview("db moved to database");
  await diff.locator("a", { hasText: "migrations.instructions.md" }).click();
  await code.isAt("migrations.instructions.md", 5);
  project.git("add", "--all");
  project.git("commit", "--message=Move");
  await code.webview("as they were");
});

test("a page keeps its open details, starts at the top when it is new, and survives a reload", async () => {
  await code.open("lib/money.ts");
  await code.command("whichrules: Explain Context");
  const explanation = await code.webview("About this answer");
  await explanation.locator("summary", { hasText: "About this answer" }).click();
  project.write("lib/AGENTS.md", "Keep it small.\n");
  await code.webview("lib/AGENTS.md");
  assert.equal(await explanation.locator("details[open]").count(), 1);
  const scrolled = () => explanation.locator("html").evaluate((box) => box.scrollTop);
  assert.ok((await scrolled()) > 0);
  rmSync(`${project.root}/lib/AGENTS.md`);
  await code.command("whichrules: Audit This Project");
  await code.webview("How much each agent loads");
  assert.equal(await scrolled(), 0);
  // VS Code stores its layout every few seconds.
  await page.waitForTimeout(6000);
  // A window that is told to open a file does not bring back its editors.
  await page.goto(page.url().replace(/&payload=.*/, ""));
  await (await code.webview("How much each agent loads")).locator(".treemap .tile").first().waitFor();
});

test("the drift page opens two copies side by side", async () => {
  const copy = ".claude/rules/typescript.md";
  project.write(copy, `${readFileSync(`${project.root}/${copy}`, "utf8")}- Always use tabs.\n`);
  await code.command("whichrules: Show Where the Agents Differ");
  await (await code.webview("Always use tabs")).getByText("Open side by side").click();
  await page.locator(".monaco-diff-editor").first().waitFor();
  project.git("checkout", copy);
});

test("two commands show what a transcript records", async () => {
  const change = { type: "FileChange", changes: { [`${project.root}/${CHARGE}`]: {} } };
  const records = [
    ["session_meta", { cwd: project.root }],
    ["world_state", { state: { agents_md: { text: readFileSync(`${project.root}/AGENTS.md`, "utf8") } } }],
    ["event_msg", { type: "item_completed", item: change }],
  ].map(([type, payload]) => `${JSON.stringify({ timestamp: "2026-12-30T10:00:00Z", type, payload })}\n`);
  project.write(`${project.home}/.codex/sessions/rollout-1.jsonl`, records.join(""));
  await code.open(CHARGE);
  await code.status("6 rule documents").waitFor();
  await code.command("whichrules: Show What Really Loaded for This File");
  await code.webview("Predicted today");
  await code.command("whichrules: Show What the Agents Really Loaded");
  await code.webview("was missing in 1 conversation");
});

test("a hung server does not leave the last file's status showing", async () => {
  await code.open(CHARGE);
  await code.status("6 rule documents").waitFor();
  process.kill(code.serverId(), "SIGSTOP");
  await code.open(ORDERS);
  await code
    .status("6 rule documents")
    .waitFor({ state: "hidden" })
    .finally(() => process.kill(code.serverId(), "SIGCONT"));
  await code.status("3 rule documents").waitFor();
});

test("a page follows its file through a rename of the file or its folder", async () => {
  await code.open(CHARGE);
  await code.command("File: Reveal Active File in Explorer View");
  await code.command("whichrules: Explain Context");
  await code.webview(CHARGE);
  await code.renameInExplorer("payments", "billing");
  await code.webview("lib/billing/charge.ts");
  await code.open(".claude/rules/tests.md");
  await code.lens("governs 1 file").click();
  await code.webview("charge.test.ts");
  await code.renameInExplorer("tests.md", "specs.md");
  await code.webview("specs.md");
});

test("a server that keeps being killed does not pass for a clean project", async () => {
  await code.open("lib/money.ts");
  await code.command("whichrules: Explain Context");
  await code.webview("Which agent gets what");
  const killed = [];
  while (killed.length < 4) {
    const id = await newServer(killed);
    // Only a server that has started can change the count.
    await code.open(ORDERS);
    await code.status("3 rule documents").waitFor();
    await code.open("lib/money.ts");
    await code.status("4 rule documents").waitFor();
    killed.push(id);
    process.kill(id, "SIGKILL");
  }
  await code.status("whichrules is not running").waitFor();
  await code.webview("not running");
  await page.locator(".pane", { hasText: "Agent Rules" }).getByText("server is not running").waitFor();
  await code.command("whichrules: Go to a Governing Document");
  await code.message("is not running").waitFor();
  await code.status("whichrules is not running").click();
  await code.status("4 rule documents").waitFor();
  await code.webview("Which agent gets what");
});
