import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { createProject, repository } from "../project.mjs";

const folder = path.join(import.meta.dirname, "neovim");
const scenarios = readdirSync(folder).flatMap((name) => {
  const script = path.join(folder, name);
  const declarations = readFileSync(script, "utf8").matchAll(/^function scenarios\.(\w+)/gm);
  return [...declarations].map(([, scenario]) => ({ script, scenario }));
});

for (const { script, scenario } of scenarios) {
  test(scenario.replaceAll("_", " "), () => {
    const { root, home } = createProject();
    // Installed as the manual says: a link in the built-in package folder.
    const packages = path.join(home, ".local/share/nvim/site/pack/whichrules/start");
    mkdirSync(packages, { recursive: true });
    symlinkSync(path.join(repository, "editors/neovim"), path.join(packages, "whichrules"));
    const env = {
      HOME: home,
      LANG: "C.UTF-8",
      PATH: `${path.dirname(process.env.WHICHRULES)}:/usr/bin:/bin`,
      SCENARIO: scenario,
      SUPPORT: path.join(folder, "support.lua"),
      FIXTURES: path.join(repository, "fixtures"),
    };
    const run = spawnSync(process.env.NEOVIM, ["--headless", "-n", "-S", script], {
      cwd: root,
      env,
      encoding: "utf8",
      timeout: 120_000,
    });
    assert.match(run.stdout, /scenario passed/, run.stderr);
  });
}
