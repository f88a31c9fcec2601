import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { addCheckouts } from "./checkouts.mjs";
import { additions } from "./context.mjs";
import * as copilot from "./copilot.mjs";
import { moreOracles } from "./more-oracles.mjs";
import { moreBuilders } from "./more-projects.mjs";
import { oracles } from "./oracles.mjs";
import { Project, builders } from "./projects.mjs";

const [chains, firstSeed] = [Number(process.env.CHAINS ?? 200), Number(process.env.SEED ?? 1)];
const BUILDERS = { ...builders, ...moreBuilders, copilot: copilot.build };
const ORACLES = { ...oracles, ...moreOracles, copilot: copilot.ask };

async function ask(tool, question) {
  const words = ["resolve", question.target, "--from", question.from, "--tool", tool, "--personal", "--format", "json"];
  words.push("--root", ".");
  const env = { HOME: path.join(question.scratch, "home"), PATH: process.env.PATH };
  const [chain] = JSON.parse(execFileSync(process.env.WHICHRULES, words, { cwd: question.root, env })).results[0]
    .chains;
  const { ours, theirs } = await ORACLES[tool](question, chain);
  return { words, chain, ours, theirs, agrees: isDeepStrictEqual(ours, theirs) };
}

const filesBelow = (folder) =>
  readdirSync(folder)
    .filter((name) => name !== ".git")
    .map((name) => path.join(folder, name))
    .flatMap((entry) => (lstatSync(entry).isDirectory() ? filesBelow(entry) : [entry]));

/** Takes away ever smaller runs of files, for as long as the disagreement stays. Gives those that are left. */
async function shrink(tool, question, built) {
  const aside = mkdtempSync(path.join(tmpdir(), "aside-"));
  let files = built.filter((file) => file !== path.join(question.root, question.target));
  for (let size = Math.ceil(files.length / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let start = 0; start < files.length;) {
      const run = files.slice(start, start + size);
      run.forEach((file, number) => renameSync(file, path.join(aside, String(number))));
      const stays = await ask(tool, question).then(
        ({ agrees }) => !agrees,
        () => false,
      );
      if (stays) {
        files = files.toSpliced(start, size);
      } else {
        run.forEach((file, number) => renameSync(path.join(aside, String(number)), file));
        start += size;
      }
    }
  }
  rmSync(aside, { recursive: true });
  return files;
}

function report(question, { words, ours, theirs }) {
  console.log(`${question.root}: ${words.join(" ")}`);
  for (const key of new Set([ours, theirs].flatMap(Object.keys))) {
    const [one, other] = [ours, theirs].map((side) => JSON.stringify(side[key]));
    if (one !== other) console.log(`  ${key}\n    ours   ${one}\n    theirs ${other}`);
  }
}

for (const tool of process.argv.slice(2)) {
  let [disagreements, unrepeatable, documents, listed] = [0, 0, 0, 0];
  for (let seed = firstSeed; seed < firstSeed + chains; seed++) {
    const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), `differential-${tool}-${seed}-`)));
    const home = path.join(scratch, "home");
    mkdirSync(home);
    const project = new Project(path.join(seed % 3 ? scratch : `${home}/work`, "project"), seed, home);
    BUILDERS[tool](project);
    additions[tool]?.(project);
    if (tool !== "copilot") addCheckouts(project);
    const { from, target } = project.question();
    const question = {
      root: project.root,
      scratch,
      target,
      from: tool === "codex" ? path.dirname(target) : from || ".",
    };
    const built = filesBelow(scratch);
    let answer = await ask(tool, question);
    if (!answer.agrees) {
      // On a busy machine, a program may ask the model before it has read everything.
      const first = answer;
      answer = await ask(tool, question);
      if (answer.agrees) report(question, first);
      unrepeatable += Number(answer.agrees);
    }
    documents += answer.chain.documents.length;
    listed += answer.chain.catalog.filter((item) => item.listed).length;
    if (answer.agrees) {
      rmSync(scratch, { recursive: true });
    } else if (++disagreements <= Number(process.env.SHRINK ?? 1)) {
      const files = await shrink(tool, question, built);
      report(question, await ask(tool, question));
      console.log(`  It takes only: ${files.map((file) => path.relative(project.root, file)).join(", ")}`);
    } else {
      report(question, answer);
    }
  }
  console.log(
    `${tool}: ${chains} chains with ${documents} documents and ${listed} listed entries, ${disagreements} disagreements, and ${unrepeatable} that a second run did not repeat`,
  );
  process.exitCode ||= Number(disagreements > 0);
}
