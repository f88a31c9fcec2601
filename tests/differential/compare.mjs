import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { additions } from "./context.mjs";
import * as copilot from "./copilot.mjs";
import { oracles } from "./oracles.mjs";
import { Project, builders } from "./projects.mjs";

const [chains, firstSeed] = [Number(process.env.CHAINS ?? 200), Number(process.env.SEED ?? 1)];

for (const tool of process.argv.slice(2)) {
  let [disagreements, documents, listed] = [0, 0, 0];
  for (let seed = firstSeed; seed < firstSeed + chains; seed++) {
    const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), `differential-${tool}-${seed}-`)));
    const home = path.join(scratch, "home");
    const project = new Project(path.join(seed % 3 ? scratch : `${home}/work`, "project"), seed, home);
    ({ ...builders, copilot: copilot.build })[tool](project);
    additions[tool]?.(project);
    const { from, target } = project.question();
    const start = tool === "codex" ? path.dirname(target) : from || ".";
    const command = ["resolve", target, "--from", start, "--tool", tool, "--personal", "--format", "json"];
    const env = { HOME: home, PATH: process.env.PATH };
    const [chain] = JSON.parse(execFileSync(process.env.WHICHRULES, command, { cwd: project.root, env })).results[0]
      .chains;
    const { ours, theirs } = await { ...oracles, copilot: copilot.ask }[tool](
      { root: project.root, scratch, from: start, target },
      chain,
    );
    documents += chain.documents.length;
    listed += chain.catalog.filter((item) => item.listed).length;
    if (isDeepStrictEqual(ours, theirs)) {
      rmSync(scratch, { recursive: true });
    } else {
      disagreements++;
      console.log(`${project.root}: ${command.join(" ")}`);
      for (const key of new Set([ours, theirs].flatMap(Object.keys))) {
        const [one, other] = [ours, theirs].map((side) => JSON.stringify(side[key]));
        if (one !== other) console.log(`  ${key}\n    ours   ${one}\n    theirs ${other}`);
      }
    }
  }
  console.log(
    `${tool}: ${chains} chains with ${documents} documents and ${listed} listed entries, ${disagreements} disagreements`,
  );
  process.exitCode ||= Number(disagreements > 0);
}
