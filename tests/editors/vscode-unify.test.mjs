// `unify`, as its user sees it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { createProject, eventually } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const style = (indent) => `## Layout\n\n- Use ${indent}.\n- Keep each line short.\n- Name things in full.\n`;
const project = createProject("shop", "shop");
const git = (...words) =>
  execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@example.invalid", ...words], { cwd: project.root });
const holds = (file, pattern) =>
  eventually(() => assert.match(readFileSync(`${project.root}/${file}`, "utf8"), pattern));
let code;

before(async () => {
  project.write("AGENTS.md", style("tabs"));
  project.write("CLAUDE.md", style("spaces"));
  git("init", "-q");
  git("add", "-A");
  git("commit", "-qm", "Start");
  code = await openWorkbench(project, "CLAUDE.md");
  await code.lens("governs").waitFor();
});
after(() => code?.close());

test("a drifted copy gives its version to the other", async () => {
  await code.page.locator(".view-line", { hasText: "spaces" }).click();
  await code.offer("Quick Fix...", "Use this version");
  await code.page.getByText("Use this version").click({ force: true });
  await holds("AGENTS.md", /Use spaces/);
});

test("the command leaves one copy of each rule", async () => {
  await code.command("Unify the Rules");
  await holds("CLAUDE.md", /^@AGENTS.md#for-claude\n$/);
  await holds("AGENTS.md", /Use spaces/);
  await eventually(() => assert.ok(!existsSync(`${project.root}/.github/instructions/migrations.instructions.md`)));
});
