// Times two builds in turns on the generated monorepo, so that both see the same machine.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { AREA, MODULE, RULE, SOURCE, WRONG_KEY } from "./jobs.mjs";
import { editor, hookEvent, median, repeated, report, walked, whileChanged, withServer } from "./jobs.mjs";
import { monorepo } from "./monorepo.mjs";

const scratch = process.argv[2];
const programs = [process.env.BASELINE, process.env.WHICHRULES];
const root = monorepo(path.join(scratch, "monorepo"), 1);

/** Calls `measure` with 0 for the baseline and 1 for this build, 15 times each. It returns milliseconds. */
async function inTurns(what, measure) {
  const times = [[], []];
  for (let turn = 0; turn < 30; turn++) times[turn % 2].push(await measure(turn % 2));
  const [baseline, current] = times.map(median);
  report(what, current, "ms", baseline, `the baseline's ${baseline.toFixed(2)} ms`);
}

function commandTime(build, args, input) {
  const start = performance.now();
  const env = { ...process.env, XDG_CACHE_HOME: scratch };
  spawnSync(programs[build], args, { cwd: root, env, input, stdio: ["pipe", "ignore", "ignore"] });
  return performance.now() - start;
}

for (const args of [["check"], ["resolve", SOURCE], ["audit"], ["drift"]]) {
  await inTurns(args[0], (build) => commandTime(build, args));
}
const event = readFileSync(hookEvent(scratch, root, SOURCE));
await inTurns("a hook call", (build) => commandTime(build, ["hook", "claude"], event));
await inTurns("diff", (build) => whileChanged(root, () => commandTime(build, ["diff"])));
await inTurns("server start to the first lens", (build) => {
  const start = performance.now();
  return withServer([programs[build], "lsp"], root, async (server) => {
    server.open(SOURCE);
    await server.about("codeLens", SOURCE);
    return performance.now() - start;
  });
});

async function started(build, use) {
  await withServer([programs[build], "lsp"], root, async (server) => {
    const checked = walked(server);
    server.open(SOURCE);
    await checked;
    await use(server);
  });
}

async function compareServers(servers) {
  await setTimeout(2000);
  await inTurns("a first-line hover", (build) => repeated(200, () => servers[build].about("hover", SOURCE, 0)));
  for (const [what, ...edit] of [
    ["an edit to that document's diagnostics", RULE, RULE, WRONG_KEY],
    ["an edit that stops a module from loading", MODULE, MODULE, WRONG_KEY],
    ["an edit to another document's diagnostics", AREA, AREA.replace("42", "43"), ["area42", "area43"]],
  ]) {
    const editors = [await editor(servers[0], ...edit), await editor(servers[1], ...edit)];
    await inTurns(what, async (build) => {
      // The other server first ends the work that follows its last edit.
      await setTimeout(600);
      return repeated(100, editors[build]);
    });
  }
}

await started(0, (baseline) => started(1, (current) => compareServers([baseline, current])));
