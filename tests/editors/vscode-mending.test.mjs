// Renames, `split` and `sync`, as their user sees them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { createProject, eventually } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const MIGRATIONS = ".github/instructions/migrations.instructions.md";
const project = createProject("shop", "shop");
let code, page;

const holds = (file, pattern) =>
  eventually(() => assert.match(readFileSync(`${project.root}/${file}`, "utf8"), pattern));
const exists = (file) => existsSync(`${project.root}/${file}`);
const allSaved = () => eventually(async () => assert.equal(await page.locator(".tab.dirty").count(), 0));
const extensionHasCaughtUp = async () => {
  await code.command("whichrules: Go to a Governing Document");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "CLAUDE.md" }).first().waitFor();
  await page.keyboard.press("Escape");
};
const choose = async (command, title) => {
  await code.offer(command, title);
  await page.keyboard.press("Enter");
};

before(async () => {
  project.write("CLAUDE.md", "@AGENTS.md\n\n## Pages\n\nKeep `app/` thin.\n");
  code = await openWorkbench(project, "CLAUDE.md");
  page = code.page;
  await code.lens("governs").waitFor();
});
after(() => code?.close());

test("a section moves to the scope that the user gives, and undo and redo reach the disk", async () => {
  await page.locator(".view-line", { hasText: "Pages" }).click();
  await choose("Refactor...", "Move this section to a scoped rule");
  const input = page.locator(".quick-input-box input");
  await eventually(async () => assert.equal(await input.inputValue(), "app/**"));
  await input.fill("**/*.tsx");
  await page.keyboard.press("Enter");
  const isMoved = async () => {
    await holds(".claude/rules/pages.md", /\*\.tsx[^]*Keep `app\/` thin/);
    await holds(".cursor/rules/pages.mdc", /Keep `app\/` thin/);
    await holds("CLAUDE.md", /^@AGENTS.md\n$/);
    await allSaved();
  };
  await isMoved();
  await code.message("Saved at the start").waitFor();

  await page.locator(".view-line", { hasText: "@AGENTS" }).click();
  await page.keyboard.press("Control+z");
  await holds("CLAUDE.md", /Keep `app\/` thin/);
  await eventually(() => assert.ok(!exists(".claude/rules/pages.md") && !exists(".cursor/rules/pages.mdc")));
  await allSaved();
  await page.locator(".view-line", { hasText: "@AGENTS" }).click();
  await page.keyboard.press("Control+y");
  await isMoved();
});

test("an undo of the user's own typing is not saved", async () => {
  await page.locator(".view-line", { hasText: "@AGENTS" }).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("Mine");
  await page.locator(".view-line", { hasText: "Mine" }).waitFor();
  await code.command("Delete Line");
  await page.locator(".view-line", { hasText: "Mine" }).waitFor({ state: "detached" });
  await page.keyboard.press("Control+z");
  await page.locator(".view-line", { hasText: "Mine" }).waitFor();
  await extensionHasCaughtUp();
  await code.command("File: Revert File");
  await page.locator(".view-line", { hasText: "Mine" }).waitFor({ state: "detached" });
  await holds("CLAUDE.md", /^@AGENTS.md\n$/);
});

test("a stale copy has a lens to its source, and a fix", async () => {
  execFileSync(process.env.WHICHRULES, ["sync", "--from", "copilot", "--to", "cursor"], { cwd: project.root });
  project.write(MIGRATIONS, `${readFileSync(`${project.root}/${MIGRATIONS}`, "utf8")}\nUse UTC.\n`);
  await code.open(".cursor/rules/migrations.mdc");
  await page.locator(".squiggly-warning").first().waitFor();
  await page.locator(".view-line", { hasText: "whichrules-sync" }).first().click();
  await choose("Quick Fix...", "Sync the generated files");
  await holds(".cursor/rules/migrations.mdc", /Use UTC/);
  await code.lens("generated from").click();
  await code.isAt("migrations.instructions.md", 1);
});

test("patterns follow a folder that is renamed in the Explorer, and one undo takes all back", async () => {
  const isIn = async (folder) => {
    await holds(MIGRATIONS, new RegExp(`${folder}/migrations`));
    await eventually(() => assert.ok(exists(folder)));
    await page.locator(".explorer-folders-view .label-name", { hasText: new RegExp(`^${folder}$`) }).waitFor();
    await allSaved();
  };
  await code.command("View: Close All Editors");
  await code.command("Explorer: Focus on Folders View");
  await code.renameInExplorer(/^db$/, "database");
  await page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" }).click();
  await isIn("database");
  await code.command("Explorer: Focus on Folders View");
  await page.keyboard.press("Control+z");
  await isIn("db");
  await code.command("Explorer: Focus on Folders View");
  await page.keyboard.press("Control+y");
  await isIn("database");
});

test("after a rename whose edits were skipped, an undo is the user's own", async () => {
  const line = (text) => page.locator(".view-line", { hasText: text });
  await code.open(MIGRATIONS);
  await line("Use UTC").click();
  await code.command("Delete Line");
  await line("Use UTC").waitFor({ state: "detached" });
  await page.keyboard.press("Control+s");
  await holds(MIGRATIONS, /^(?![^]*UTC)/);
  await allSaved();
  await code.renameInExplorer(/^database$/, "store");
  await page.locator(".monaco-dialog-box").getByRole("button", { name: "Skip Changes" }).click();
  await page.locator(".explorer-folders-view .label-name", { hasText: /^store$/ }).waitFor();
  await extensionHasCaughtUp();
  await line("Never drop").click();
  await page.keyboard.press("Control+z");
  await line("Use UTC").waitFor();
  await extensionHasCaughtUp();
  await code.command("File: Revert File");
  await line("Use UTC").waitFor({ state: "detached" });
  await holds(MIGRATIONS, /^(?![^]*UTC)/);
});
