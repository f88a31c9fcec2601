// Renames, `split` and `sync`, as their user sees them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { createProject, eventually } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const MIGRATIONS = ".github/instructions/migrations.instructions.md";
const ORIGINAL = "@AGENTS.md\n\n## Pages\n\nKeep `app/` thin.\n\n## Tables\n\nUse cents.\n";
const project = createProject("shop", "shop");
let code, page;

const holds = (file, pattern) =>
  eventually(() => assert.match(readFileSync(`${project.root}/${file}`, "utf8"), pattern));
const exists = (file) => existsSync(`${project.root}/${file}`);
const allSaved = () => eventually(async () => assert.equal(await page.locator(".tab.dirty").count(), 0));
const line = (text) => page.locator(".view-line", { hasText: text });
const choose = async (command, title) => {
  await code.offer(command, title);
  await page.keyboard.press("Enter");
};

before(async () => {
  project.write("CLAUDE.md", ORIGINAL);
  code = await openWorkbench(project, "CLAUDE.md");
  page = code.page;
  await code.lens("governs").waitFor();
});
after(() => code?.close());

const split = async (heading, scope) => {
  await line(heading).click();
  await choose("Refactor...", "Move this section to a scoped rule");
  const input = page.locator(".quick-input-box input");
  await page.locator(".quick-input-title", { hasText: "Move this section" }).waitFor();
  const proposed = await input.inputValue();
  await input.fill(scope);
  await page.keyboard.press("Enter");
  return proposed;
};
const RULES = [".claude/rules/pages.md", ".cursor/rules/pages.mdc", ".claude/rules/tables.md"];
const bothAreMoved = async () => {
  await holds(RULES[0], /\*\.tsx[^]*Keep `app\/` thin/);
  await holds(RULES[1], /Keep `app\/` thin/);
  await holds(RULES[2], /Use cents/);
  await holds("CLAUDE.md", /^@AGENTS.md\n$/);
  await line("Use cents").waitFor({ state: "detached" });
  await allSaved();
};
const nothingIsMoved = async () => {
  await eventually(() => assert.equal(readFileSync(`${project.root}/CLAUDE.md`, "utf8"), ORIGINAL));
  await eventually(() => assert.deepEqual(RULES.filter(exists), []));
  await line("thin").waitFor();
  await allSaved();
};

test("a section moves to the scope that the user gives", async () => {
  assert.equal(await split("Pages", "**/*.tsx"), "app/**");
  await code.message("No longer loaded for every file").waitFor();
  await line("thin").waitFor({ state: "detached" });
  await split("Tables", "**/*.sql");
  await bothAreMoved();
});

test("two undos in a row reach all files once they are saved, and so do two redos", async () => {
  await line("@AGENTS").click();
  await page.keyboard.press("Control+z");
  await line("Use cents").waitFor();
  await page.keyboard.press("Control+z");
  await line("thin").waitFor();
  assert.deepEqual(RULES.filter(exists), RULES);
  await page.keyboard.press("Control+s");
  await nothingIsMoved();
  await page.keyboard.press("Control+y");
  await page.keyboard.press("Control+y");
  await line("Use cents").waitFor({ state: "detached" });
  await page.keyboard.press("Control+s");
  await bothAreMoved();
});

test("our own command undoes two splits in a row", async () => {
  await code.command("whichrules: Undo Last Split or Sync");
  await line("Use cents").waitFor();
  await code.command("whichrules: Undo Last Split or Sync");
  await nothingIsMoved();
});

test("a draft is neither split nor saved", async () => {
  await line("Use cents").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" A draft.");
  await split("Pages", "**/*.tsx");
  await code.message("has unsaved edits").waitFor();
  await code.command("File: Revert File");
  await nothingIsMoved();
});

test("a split is planned again if the text changed while its question was open", async () => {
  project.write("lib/CLAUDE.md", "Intro.\n\n## Wide\n\nMoved.\n\n## Rest\n\nKept.\n");
  await code.command("Notifications: Clear All Notifications");
  await code.open("lib/CLAUDE.md");
  await line("Intro").waitFor();
  await split("Wide", "**/*.md");
  const dialog = page.locator(".monaco-dialog-box", { hasText: "Nothing has been changed yet" });
  await dialog.getByRole("button", { name: "Cancel" }).waitFor();
  project.write("lib/CLAUDE.md", "Intro.\nTyped one.\nTyped two.\n\n## Wide\n\nMoved.\n\n## Rest\n\nKept.\n");
  await line("Typed two").waitFor();
  await page.getByRole("button", { name: "Move anyway" }).click();
  await holds("lib/CLAUDE.md", /^Intro.\nTyped one.\nTyped two.\n\n## Rest\n\nKept.\n$/);
  await holds(".claude/rules/wide.md", /## Wide\n\nMoved.\n$/);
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
  await isIn("database");
  await code.command("Explorer: Focus on Folders View");
  await page.keyboard.press("Control+z");
  await isIn("db");
  await code.command("Explorer: Focus on Folders View");
  await page.keyboard.press("Control+y");
  await isIn("database");
});

test("a rename leaves a draft alone, and says so", async () => {
  await code.open(MIGRATIONS);
  await line("Use UTC").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" A draft.");
  await line("A draft").waitFor();
  await code.renameInExplorer(/^database$/, "store");
  await code.message("has unsaved edits, and was not updated").waitFor();
  await holds(MIGRATIONS, /^(?![^]*A draft)/);
  await code.command("File: Save All");
  await allSaved();
});
