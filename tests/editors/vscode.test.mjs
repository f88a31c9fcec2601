import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { after, before, test } from "node:test";
import { createProject, eventually } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const project = createProject();
let code, page;

before(async () => {
  code = await openWorkbench(project, "src/api/users.ts");
  page = code.page;
});
after(() => code?.close());

test("the lens, the status bar, and a hover below the language's own", async () => {
  await code.lens("4 rule documents · explain context").waitFor();
  await code.status("4 rule documents").waitFor();
  await code.command("View: Toggle Primary Side Bar Visibility");
  await code.hover("User", /interface User[^]*Agent rules[^]*api\.md/);
  await code.leaveHover();
});

test("the lens opens a page that follows the disk, and whose links jump", async () => {
  await code.lens("explain context").click();
  await code.webview("no agent loads here");
  project.write(".elowen/rules/db.md", "---\nglobs: [src/api/**]\n---\nText.\n");
  const explanation = await code.webview("is not a key it knows");
  await code.lens("1 not loaded").waitFor();
  await explanation.locator("a", { hasText: "rules/api.md" }).first().click();
  await code.isAt("api.md", 3);
  await code.command("View: Close Editors in Other Groups");
});

test("the status bar warns, and lists the documents to jump to", async () => {
  await code.open("src/api/users.ts");
  await code.status("1 not loaded").click();
  await code.pick("db.md");
  await code.isAt("db.md", 2);
  await code.command("View: Close All Editors");
  rmSync(`${project.root}/.elowen/rules/db.md`);
});

test("a diagnostic appears while typing, and clears when fixed", async () => {
  const retypeKey = async (key) => {
    await page.locator(".view-line", { hasText: /^(paths|globs):/ }).dblclick({ position: { x: 15, y: 8 } });
    await page.keyboard.insertText(key);
  };
  await code.open(".elowen/rules/api.md");
  await code.lens("governs").waitFor();
  await retypeKey("globs");
  await page.locator(".squiggly-error").waitFor();
  await code.lens("governs").waitFor({ state: "detached" });
  await code.command("Problems: Focus on Problems View");
  await page.locator(".markers-panel .monaco-list-row", { hasText: "Rename it to `paths`" }).waitFor();
  await retypeKey("paths");
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
  await code.lens("governs").waitFor();
  await code.command("View: Toggle Panel Visibility");
  await code.command("View: Revert and Close Editor");
});

test("completion, a quick fix, and the lens that lists what a document governs", async () => {
  project.write(".elowen/rules/new.md", "---\nglobs: [src/]\n---\nText.\n");
  project.write("src/ui/parts/button.ts", "");
  await code.open(".elowen/rules/new.md");
  await page.locator(".squiggly-error").waitFor();
  await page.locator(".view-line", { hasText: "globs" }).click({ position: { x: 15, y: 8 } });
  await code.command("Auto Fix");
  await page.locator(".view-line", { hasText: "paths" }).click();
  for (const key of ["End", "ArrowLeft", "Control+Space"]) await page.keyboard.press(key);
  await page.locator(".suggest-widget .monaco-list-row", { hasText: "ui/" }).click();
  await page.locator(".suggest-widget:visible .monaco-list-row", { hasText: "parts/" }).waitFor();
  await page.keyboard.press("Escape");
  await page.locator(".view-line", { hasText: 'paths: ["src/ui/**"]' }).waitFor();
  await code.lens("governs 2 files").click();
  await code.webview("src/ui/cart.ts");
  await code.command("View: Close Editors in Other Groups");
});

test("twenty documents still fit one hover, in a file of no known type", async () => {
  for (let number = 1; number <= 18; number++) {
    project.write(`.elowen/rules/topic-${number}.md`, `---\npaths: [NOTES]\n---\nMind topic ${number}.\n`);
  }
  project.write("NOTES", "remember\n");
  await code.open("NOTES");
  await code.lens("20 rule documents").waitFor();
  await code.hover("remember", "Mind topic");
  const overflow = await page
    .locator(".monaco-resizable-hover .monaco-hover-content:visible")
    .evaluate((box) => box.scrollHeight - box.clientHeight);
  assert.ok(overflow <= 1, `the hover scrolls by ${overflow}px`);
  await code.leaveHover();
});

test("a fix that would scope a rule to nothing says so, and the log follows the editor's level", async () => {
  await code.command("Developer: Set Log Level...");
  await code.pick("Debug");
  project.write(".claude/rules/style.md", "---\npath: /docs/style\n---\nText.\n");
  await code.open(".claude/rules/style.md");
  await page.locator(".squiggly-warning").waitFor();
  await page.locator(".view-line", { hasText: "path:" }).click({ position: { x: 15, y: 8 } });
  await code.offer("Quick Fix...", "(but Claude Code would load it");
  await page.keyboard.press("Escape");
  await code.command("whichrules: Show the Log");
  // The level reaches the server after a delay, so keep making changes for it to log. Only the last lines are drawn.
  await eventually(async () => {
    project.write(".claude/rules/other.md", `Text at ${Date.now()}.\n`);
    const debugLines = page.locator(".view-line", { hasText: /\[debug\]\swhichrules::/ });
    await debugLines.first().waitFor({ timeout: 5000 });
  });
  await code.command("View: Toggle Panel Visibility");
  await code.command("View: Revert and Close Editor");
  rmSync(`${project.root}/.claude`, { recursive: true });
  await code.open("NOTES");
});

test("a missing server gives one message with the remedy, and settings apply live", async () => {
  const messages = page.locator(".notification-list-item-message", { hasText: "whichrules" });
  project.write(".vscode/settings.json", '{"whichrules.path": "no-such-server"}');
  await eventually(async () =>
    assert.match(
      (await messages.allInnerTexts()).join("\n"),
      /^[^\n]*"no-such-server" was not found\. Set whichrules\.path[^\n]*$/,
    ),
  );
  project.write(".vscode/settings.json", "{}");
  await code.status("20 rule documents").waitFor();
  project.write(".vscode/settings.json", '{"whichrules.tools": ["agents-md"]}');
  await code.lens("1 rule document ·").waitFor();
  await code.command("Notifications: Show Notifications");
  const kept = page.locator(".notifications-center .notification-list-item-message", { hasText: "whichrules" });
  await kept.first().waitFor();
  assert.equal(await kept.count(), 1);
});
