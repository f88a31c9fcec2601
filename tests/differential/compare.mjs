import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as copilot from "./copilot.mjs";
import { oracles } from "./oracles.mjs";
import { Project, builders } from "./projects.mjs";

const [chains, firstSeed] = [Number(process.env.CHAINS ?? 200), Number(process.env.SEED ?? 1)];

for (const tool of process.argv.slice(2)) {
  let [disagreements, documents] = [0, 0];
  for (let seed = firstSeed; seed < firstSeed + chains; seed++) {
    const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), `differential-${tool}-${seed}-`)));
    const project = new Project(path.join(scratch, "project"), seed);
    ({ ...builders, copilot: copilot.build })[tool](project);
    const { from, target } = project.question();
    const start = tool === "codex" ? path.dirname(target) : from || ".";
    const command = ["resolve", target, "--from", start, "--tool", tool, "--format", "json"];
    const [chain] = JSON.parse(execFileSync(process.env.WHICHRULES, command, { cwd: project.root })).results[0].chains;
    const { ours, theirs } = await { ...oracles, copilot: copilot.ask }[tool](
      { root: project.root, scratch, from: start, target },
      chain,
    );
    documents += chain.documents.length;
    if (isDeepStrictEqual(ours, theirs)) {
      rmSync(scratch, { recursive: true });
    } else {
      disagreements++;
      console.log(
        `${project.root}: ${command.join(" ")}\n  ours   ${JSON.stringify(ours)}\n  theirs ${JSON.stringify(theirs)}`,
      );
    }
  }
  console.log(`${tool}: ${chains} chains with ${documents} documents, ${disagreements} disagreements`);
  process.exitCode ||= Number(disagreements > 0);
}
