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
after(() => code.close());

test("a section moves to the scope that the user gives", async () => {
  await page.locator(".view-line", { hasText: "Pages" }).click();
  await choose("Refactor...", "Move this section to a scoped rule");
  const input = page.locator(".quick-input-box input");
  await eventually(async () => assert.equal(await input.inputValue(), "app/**"));
  await input.fill("**/*.tsx");
  await page.keyboard.press("Enter");
  await holds(".claude/rules/pages.md", /\*\.tsx[^]*Keep `app\/` thin/);
  await holds(".cursor/rules/pages.mdc", /Keep `app\/` thin/);
  await holds("CLAUDE.md", /^@AGENTS.md\n$/);
  await code.message("Saved at the start").waitFor();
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
  await code.command("Explorer: Focus on Folders View");
  await page.locator(".explorer-folders-view .label-name", { hasText: /^db$/ }).first().click();
  await page.keyboard.press("F2");
  await page.locator(".explorer-folders-view input").fill("database");
  await page.keyboard.press("Enter");
  await page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" }).click();
  await holds(MIGRATIONS, /database\/migrations/);
  await eventually(() => assert.ok(existsSync(`${project.root}/database`)));
  await code.command("Explorer: Focus on Folders View");
  await page.keyboard.press("Control+z");
  await eventually(() => assert.ok(existsSync(`${project.root}/db`)));
  await page.locator(".view-line", { hasText: /applyTo.*db\/migrations/ }).waitFor();
});
