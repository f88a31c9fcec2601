// Skills and the user's own files.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createProject } from "../project.mjs";
import { openWorkbench } from "./workbench.mjs";

const project = createProject("shop", "shop");
let code;

const row = (text) =>
  code.page.locator(".pane", { hasText: "Agent Rules" }).locator(".monaco-list-row", { hasText: text }).first();

before(async () => {
  project.write(`${project.home}/.claude/rules/mine.md`, "---\nglobs: lib/**\n---\n# Mine\n\nAnswer in French.\n");
  project.write(".claude/skills/refund/SKILL.md", "---\ndescription: Refunds.\npaths: lib/payments/**\n---\nSteps.\n");
  project.write(".vscode/settings.json", JSON.stringify({ "whichrules.personal": false }));
  code = await openWorkbench(project, "lib/payments/charge.ts");
});
after(() => code?.close());

test("the user's files count whatever the workspace says, and the hover names a scoped skill", async () => {
  await code.lens("(1 yours)").waitFor();
  assert.match(await code.hover("Charges", "Agent rules"), /Skills for this file\W+refund/);
});

test("the side view leads to a skill, and to a personal file with its diagnostic", async () => {
  await code.leaveHover();
  await code.command("Explorer: Focus on Agent Rules View");
  await code.page.locator(".pane-header", { hasText: "shop" }).click();
  await row("Skills and sub-agents").filter({ hasText: "1 skill" }).locator(".monaco-tl-twistie").click();
  await row(/^refund/)
    .filter({ hasText: "with this file" })
    .click();
  await code.isAt("SKILL.md", 1);
  await row("mine.md").filter({ hasText: "only yours" }).click();
  await code.isAt("mine.md", 1);
  await code.page.locator(".squiggly-warning").first().waitFor();
});
